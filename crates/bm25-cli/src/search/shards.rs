//! One index, or several that are searched as one.

use std::path::{Path, PathBuf};

use bm25_wal::{Hit, Index, Search, Snapshot, Statistics};

use crate::failure::{Failure, Result};
use crate::input::{self, Place};

pub(super) struct Shard {
    pub(super) snapshot: Snapshot,
    /// Its path, when there are several.
    pub(super) name: Option<String>,
}

pub(super) struct Shards {
    shards: Vec<Shard>,
    /// The sum over shards elsewhere and these.
    given: Option<Statistics>,
}

impl Shards {
    pub(super) fn open(
        first: &Path,
        others: &[PathBuf],
        statistics: Option<&Path>,
    ) -> Result<Self> {
        let mut shards: Vec<Shard> = Vec::new();
        let mut opened = Vec::new();
        for dir in std::iter::once(first).chain(others.iter().map(PathBuf::as_path)) {
            // A shell's `*` may name the first again, and it must not count twice.
            if !others.is_empty()
                && let Ok(absolute) = dir.canonicalize()
            {
                if opened.contains(&absolute) {
                    continue;
                }
                opened.push(absolute);
            }
            let snapshot = Index::open_read_only(dir)?.snapshot();
            let analysis = |snapshot: &Snapshot| snapshot.settings().analyzer.identity();
            if shards
                .first()
                .is_some_and(|first| analysis(&first.snapshot) != analysis(&snapshot))
            {
                return Err(Failure::UnlikeShards(dir.into()));
            }
            let name = (!others.is_empty()).then(|| dir.display().to_string());
            shards.push(Shard { snapshot, name });
        }
        let given = statistics.map(read_statistics).transpose()?;
        Ok(Self { shards, given })
    }

    fn snapshots(&self) -> impl Iterator<Item = &Snapshot> {
        self.shards.iter().map(|shard| &shard.snapshot)
    }

    pub(super) fn store_text(&self) -> bool {
        self.snapshots()
            .all(|snapshot| snapshot.settings().store_text)
    }

    /// The first name that no document has as a text field, and so is probably mistyped.
    pub(super) fn unknown_field<'a>(
        &self,
        names: impl Iterator<Item = &'a String>,
    ) -> Result<Option<&'a String>> {
        for name in names {
            let mut is_known = self.snapshots().all(|snapshot| snapshot.is_empty());
            for snapshot in self.snapshots() {
                is_known = is_known || snapshot.field_names()?.contains(name);
            }
            if !is_known {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    pub(super) fn statistics(&self, search: &Search) -> Result<Statistics> {
        self.snapshots()
            .map(|snapshot| Ok(snapshot.statistics(search)?))
            .sum()
    }

    /// Gives the search the statistics that make every shard score alike.
    pub(super) fn agree_on(&self, search: Search) -> Result<Search> {
        let sum = match &self.given {
            Some(given) => given.clone(),
            None if self.shards.len() == 1 => return Ok(search),
            None => self.statistics(&search)?,
        };
        Ok(search.statistics(sum))
    }

    pub(super) fn count(&self, search: &Search) -> Result<u64> {
        self.snapshots()
            .map(|snapshot| Ok(snapshot.count(search)?))
            .sum()
    }

    pub(super) fn search(
        &self,
        search: &Search,
        k: usize,
        offset: usize,
    ) -> Result<Vec<(&Shard, Hit)>> {
        let mut hits = Vec::new();
        for shard in &self.shards {
            let best = shard.snapshot.search(search, k.saturating_add(offset))?;
            hits.extend(best.into_iter().map(|hit| (shard, hit)));
        }
        hits.sort_by(|(_, a), (_, b)| a.rank_order(b));
        Ok(hits.into_iter().skip(offset).take(k).collect())
    }
}

fn read_statistics(path: &Path) -> Result<Statistics> {
    let parse = |line: &str| serde_json::from_str::<Statistics>(line);
    let lines =
        input::open(path).and_then(|file| input::lines(input::decode(file, None, false)?, parse));
    let lines = lines.map_err(|problem| Failure::Input {
        place: Place::whole(path),
        problem,
    })?;
    let sum: serde_json::Result<Statistics> = lines.into_iter().sum();
    sum.map_err(|cause| Failure::Statistics {
        path: path.into(),
        cause,
    })
}
