//! A row's requests, translated for each engine.

use anyhow::{Result, ensure};
use bm25_wal::{Index, Search};

use crate::bench::{Bench, Pair};
use crate::engine::ours;
use crate::engine::tantivy::{Prepared, Reader};
use crate::measure::Contender;
use crate::queries::Request;
use crate::report::Line;

#[derive(Clone, Copy)]
pub enum Answer {
    Hits,
    Count,
}

pub struct Workload<'a> {
    pub pair: &'a Pair,
    pub requests: &'a [Request],
    pub searches: Vec<Search>,
    /// Empty when the peers are left out.
    pub prepared: Vec<Prepared>,
}

impl<'a> Workload<'a> {
    pub fn new(pair: &'a Pair, requests: &'a [Request]) -> Result<Self> {
        let prepared = pair
            .tantivy
            .iter()
            .flat_map(|peer| requests.iter().map(|it| peer.prepare(it)));
        Ok(Self {
            pair,
            requests,
            searches: requests.iter().map(ours::search).collect(),
            prepared: prepared.collect::<Result<_>>()?,
        })
    }

    /// Our way to answer, on any index of the same documents.
    pub fn ours<'b>(
        &'b self,
        name: &'static str,
        index: &'b Index,
        answer: Answer,
    ) -> Contender<'b> {
        match answer {
            Answer::Hits => Contender::new(name, |n| {
                Ok(index.search(&self.searches[n], self.requests[n].k)?)
            }),
            Answer::Count => Contender::new(name, |n| Ok(index.count(&self.searches[n])?)),
        }
    }

    /// Ours, and then Tantivy's way unless the peers are left out.
    pub fn against<'b, T>(
        &'b self,
        ours: Contender<'b>,
        theirs: impl Fn(&Reader, &Prepared, usize) -> Result<T> + 'b,
    ) -> Vec<Contender<'b>> {
        let peer = self.pair.tantivy.as_ref();
        let theirs =
            peer.map(|peer| Contender::new("Tantivy", move |n| theirs(peer, &self.prepared[n], n)));
        [ours].into_iter().chain(theirs).collect()
    }

    pub fn contenders(&self, answer: Answer) -> Vec<Contender<'_>> {
        let ours = self.ours("ours", &self.pair.ours, answer);
        match answer {
            Answer::Hits => self.against(ours, |peer, prepared, _| peer.search(prepared)),
            Answer::Count => self.against(ours, |peer, prepared, _| peer.count(prepared)),
        }
    }

    /// Times the contenders, and checks the engines' hit counts against each other.
    pub fn race(
        &self,
        bench: &Bench,
        row: &str,
        work: &str,
        contenders: &[Contender],
    ) -> Result<Line> {
        let line = bench.race(row, work, self.requests.len(), contenders)?;
        Ok(line.hit_counts(&self.hit_counts()?))
    }

    pub fn hit_counts(&self) -> Result<Vec<(u64, u64)>> {
        let Some(peer) = &self.pair.tantivy else {
            return Ok(Vec::new());
        };
        let both = |((request, search), prepared): ((&Request, &Search), _)| {
            let count = self.pair.ours.count(search)?;
            let hits = self.pair.ours.search(search, request.k)?.len();
            let expected = (count as usize)
                .saturating_sub(request.offset)
                .min(request.k);
            ensure!(
                hits == expected,
                "{hits} hits of {count} matches for {:?}",
                request.query
            );
            let theirs = peer.count(prepared)?;
            if theirs != count {
                eprintln!("{:?}: {count} matches, and Tantivy {theirs}", request.query);
            }
            Ok((count, theirs))
        };
        self.requests
            .iter()
            .zip(&self.searches)
            .zip(&self.prepared)
            .map(both)
            .collect()
    }
}
