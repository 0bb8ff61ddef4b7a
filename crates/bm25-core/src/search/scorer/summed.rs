//! Scores a union of very many clauses, by adding up one whole clause after another.
//!
//! That prunes nothing, but costs only their postings. Looking each candidate up in each clause would
//! cost the product of the two.

use super::{BoxedScorer, Found, Matches, Scorer};
use crate::postings::BLOCK;

pub(crate) struct Summed<'a> {
    documents: u32,
    /// Empty once they have been added up.
    clauses: Vec<BoxedScorer<'a>>,
    needed: u32,
    bound: f64,
    cost: u64,
    /// Ascending.
    matches: Vec<(u32, f64)>,
    given: usize,
}

impl<'a> Summed<'a> {
    /// A match is in at least `needed` of the clauses, and in at least one.
    pub(crate) fn new(documents: u32, clauses: Vec<BoxedScorer<'a>>, needed: u32) -> Self {
        Self {
            documents,
            needed: needed.max(1),
            bound: clauses.iter().map(|clause| clause.bound()).sum(),
            cost: clauses.iter().map(|clause| clause.cost()).sum(),
            clauses,
            matches: Vec::new(),
            given: 0,
        }
    }

    fn add_up(&mut self) {
        if self.clauses.is_empty() {
            return;
        }
        let (mut sums, mut block) = (vec![(0, 0.0); self.documents as usize], Matches::new());
        for mut clause in self.clauses.drain(..) {
            while clause.next(f64::NEG_INFINITY, &mut block) {
                for (doc, score) in block.docs().iter().zip(&block.scores) {
                    if let Some((count, sum)) = sums.get_mut(*doc as usize) {
                        (*count, *sum) = (u32::saturating_add(*count, 1), *sum + score);
                    }
                }
            }
        }
        let matches = (0..)
            .zip(sums)
            .filter(|(_, (count, _))| *count >= self.needed);
        self.matches = matches.map(|(doc, (_, sum))| (doc, sum)).collect();
    }
}

impl Scorer for Summed<'_> {
    fn bound(&self) -> f64 {
        self.bound
    }

    fn cost(&self) -> u64 {
        self.cost
    }

    fn next(&mut self, floor: f64, out: &mut Matches) -> bool {
        self.add_up();
        out.len = 0;
        while out.len < BLOCK
            && let Some(&(doc, score)) = self.matches.get(self.given)
        {
            (out.docs[out.len], out.scores[out.len]) = (doc, score);
            out.len += usize::from(score >= floor);
            self.given += 1;
        }
        out.len > 0
    }

    fn probe(&mut self, docs: &[u32], _floor: f64, out: &mut Found) {
        self.add_up();
        out.collect(docs, |doc| {
            let at = self
                .matches
                .binary_search_by_key(&doc, |(doc, _)| *doc)
                .ok()?;
            Some(self.matches[at].1)
        });
    }
}
