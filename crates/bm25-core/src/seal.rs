//! Turns a full memtable into a segment, on whichever thread gets to it first.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crate::deletions::Deletions;
use crate::memtable::Memtable;
use crate::part::MemtablePart;
use crate::segment::Segment;
use crate::{Result, Snapshot};

/// The work of turning a full memtable into a segment.
///
/// Running it, on any thread, spares the [`Writer`](crate::raw::Writer) that work. Otherwise the
/// writer does it when the next memtable fills.
#[derive(Clone)]
pub struct Seal(Arc<Work>);

struct Work {
    memtable: Memtable,
    /// The documents that the segment leaves out.
    deletions: Deletions,
    is_begun: AtomicBool,
    segment: OnceLock<Result<Option<Segment>>>,
}

impl Seal {
    /// The seal that nobody has begun, if there is one.
    pub fn due(snapshot: &Snapshot) -> Option<Self> {
        let seal = &snapshot.full.as_ref()?.seal;
        (!seal.0.is_begun.load(Relaxed)).then(|| seal.clone())
    }

    /// Builds the segment, which the writer installs with its next change.
    pub fn run(self) {
        self.segment();
    }

    fn segment(&self) -> &Result<Option<Segment>> {
        let work = &self.0;
        work.is_begun.store(true, Relaxed);
        (work.segment).get_or_init(|| work.memtable.seal(&work.deletions))
    }
}

impl std::fmt::Debug for Seal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Seal").finish_non_exhaustive()
    }
}

/// A memtable that gains no more documents. Searches and removals go on meanwhile.
#[derive(Clone)]
pub(crate) struct FullMemtable {
    pub(crate) part: MemtablePart,
    seal: Seal,
}

impl FullMemtable {
    pub(crate) fn new(part: MemtablePart) -> Self {
        let seal = Seal(Arc::new(Work {
            memtable: part.memtable.clone(),
            deletions: part.deletions.clone(),
            is_begun: AtomicBool::new(false),
            segment: OnceLock::new(),
        }));
        Self { part, seal }
    }

    pub(crate) fn is_sealed(&self) -> bool {
        self.seal.0.segment.get().is_some()
    }

    /// The segment, if it has documents, and what has been removed from it since it filled. Waits
    /// for a thread that is building it.
    pub(crate) fn sealed(&self) -> Result<Option<(Segment, Deletions)>> {
        let Some(segment) = self.seal.segment().clone()? else {
            return Ok(None);
        };
        let mut deletions = Deletions::default();
        for (doc, moved) in self.part.deletions.since(&self.seal.0.deletions) {
            deletions.insert(moved, self.part.memtable.length(doc));
        }
        Ok(Some((segment, deletions)))
    }
}
