//! A source together with its removals: one part of an index at one point in time.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Result;
use crate::deletions::Deletions;
use crate::id::IdRef;
use crate::memtable::Memtable;
use crate::postings::{BLOCK, Cursor, List, Postings};
use crate::segment::Segment;
use crate::simd::dispatch;
use crate::source::Source;

/// Names a segment within one [`Writer`](crate::raw::Writer) and its snapshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SegmentKey(pub(crate) u64);

/// One segment of a snapshot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SegmentInfo {
    /// Its name within the writer.
    pub key: SegmentKey,
    /// The segment.
    pub segment: Segment,
    /// Its removed documents, as of the snapshot.
    pub deletions: Deletions,
    /// Whether it was built in memory, rather than opened by [`Segment::open`].
    pub in_memory: bool,
}

impl SegmentInfo {
    pub(crate) fn live_documents(&self) -> u64 {
        self.segment
            .documents()
            .saturating_sub(self.deletions.len())
            .into()
    }
}

#[derive(Clone)]
pub(crate) struct SegmentPart {
    pub(crate) info: SegmentInfo,
    removals: Arc<Mutex<Removals>>,
}

/// Spares a search from reading whole lists to learn how many of their documents are removed.
///
/// Removals only ever grow, so their number is a version. A count made at an earlier version is
/// brought up to date by looking for the few documents removed since.
#[derive(Default)]
struct Removals {
    /// The version at which `log` begins.
    first_version: u32,
    log: Vec<u32>,
    /// For each list: a version, and its removed documents at that version.
    counts: HashMap<u64, (u32, u32), foldhash::fast::RandomState>,
}

/// Looking for one document in a list costs about as much as reading this many of its postings.
const LOOKUP_POSTINGS: u32 = 12;

impl SegmentPart {
    pub(crate) fn new(key: SegmentKey, segment: Segment, deletions: Deletions) -> Self {
        let removals = Removals {
            first_version: deletions.len(),
            ..Removals::default()
        };
        let in_memory = segment.is_in_memory();
        Self {
            info: SegmentInfo {
                key,
                segment,
                deletions,
                in_memory,
            },
            removals: Arc::new(Mutex::new(removals)),
        }
    }

    pub(crate) fn remove(&mut self, doc: u32, length: u32) {
        self.removals().log.push(doc);
        self.info.deletions.insert(doc, length);
    }

    pub(crate) fn view(&self) -> Part<'_> {
        Part {
            source: &self.info.segment,
            deletions: &self.info.deletions,
            cache: Some(self),
        }
    }

    fn removals(&self) -> MutexGuard<'_, Removals> {
        self.removals.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn count_deleted(&self, key: u64, list: List<'_>) -> u32 {
        let version = self.info.deletions.len();
        let removals = self.removals();
        let known = removals.counts.get(&key).copied();
        let catch_up = match known {
            Some((then, count)) if then == version => return count,
            Some((then, count))
                if then < version && version - then <= (list.len() / LOOKUP_POSTINGS).min(1024) =>
            {
                let since = (then - removals.first_version) as usize
                    ..(version - removals.first_version) as usize;
                Some((count, removals.log[since].to_vec()))
            }
            _ => None,
        };
        drop(removals);
        let count = match catch_up {
            Some((count, mut docs)) => {
                docs.sort_unstable();
                count + count_among(list, &docs)
            }
            None => list.count_deleted(&self.info.deletions),
        };
        if known.is_none_or(|(then, _)| then < version) {
            self.removals().counts.insert(key, (version, count));
        }
        count
    }
}

fn count_among(list: List<'_>, docs: &[u32]) -> u32 {
    let mut cursor = Cursor::new(list);
    let counts = docs
        .chunks(BLOCK)
        .map(|docs| dispatch!(simd => cursor.find(simd, docs)).len() as u32);
    counts.sum()
}

#[derive(Clone)]
pub(crate) struct MemtablePart {
    pub(crate) memtable: Memtable,
    pub(crate) deletions: Deletions,
}

impl MemtablePart {
    pub(crate) fn view(&self) -> Part<'_> {
        Part {
            source: &self.memtable,
            deletions: &self.deletions,
            cache: None,
        }
    }
}

/// Either kind of part, as a search reads it.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub(crate) source: &'a dyn Source,
    pub(crate) deletions: &'a Deletions,
    cache: Option<&'a SegmentPart>,
}

impl Part<'_> {
    pub(crate) fn live_documents(&self) -> u64 {
        self.source
            .documents()
            .saturating_sub(self.deletions.len())
            .into()
    }

    pub(crate) fn live_tokens(&self) -> u64 {
        self.source.tokens().saturating_sub(self.deletions.tokens())
    }

    pub(crate) fn find_live(&self, id: IdRef<'_>) -> Result<Option<u32>> {
        Ok(self
            .source
            .find(id)?
            .filter(|doc| !self.deletions.contains(*doc)))
    }

    /// How many live documents a list has.
    pub(crate) fn live_len(&self, postings: &Postings<'_>) -> u32 {
        if self.deletions.is_empty() {
            return postings.len;
        }
        let list = List::new(postings, self.source.documents());
        let deleted = match self.cache {
            Some(cache) if list.len() as usize > BLOCK => cache.count_deleted(postings.key, list),
            _ => list.count_deleted(self.deletions),
        };
        postings.len.saturating_sub(deleted)
    }
}
