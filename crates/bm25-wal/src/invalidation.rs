//! Telling caches what changed.

use std::sync::Arc;

use arc_swap::ArcSwap;
use bm25_core::DocId;
use refresh::{Incomplete, Invalidate, Retry};

use crate::{Error, Result};

/// What an [invalidator](crate::Index::add_invalidator) is told.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalidation {
    sequence: u64,
    ids: Option<Vec<DocId>>,
}

impl Invalidation {
    /// A sequence number that searches already see, at which the change is complete. Concurrent
    /// writes may be reported out of order.
    pub fn sequence(&self) -> u64 {
        self.sequence
    }

    /// The ids added, replaced or removed, ascending. `None` means that any may have changed, as
    /// when a read-only handle catches up across a checkpoint.
    pub fn ids(&self) -> Option<&[DocId]> {
        self.ids.as_deref()
    }

    /// Whether this document may have changed.
    pub fn affects(&self, id: &DocId) -> bool {
        self.ids().is_none_or(|ids| ids.binary_search(id).is_ok())
    }
}

type Target = Arc<dyn Invalidate<Invalidation> + Send + Sync>;

pub(crate) struct Invalidators {
    targets: ArcSwap<Vec<Target>>,
    retry: Retry,
}

impl Invalidators {
    pub(crate) fn new(retry: Retry) -> Self {
        Self {
            targets: ArcSwap::default(),
            retry,
        }
    }

    pub(crate) fn add(&self, target: Target) {
        let with_target = |old: &[Target]| [old, std::slice::from_ref(&target)].concat();
        self.targets.rcu(|old| with_target(old));
    }

    /// Must be called with no lock held. `ids` is only worked out if someone is listening.
    pub(crate) fn run(
        &self,
        sequence: u64,
        ids: impl FnOnce() -> Option<Vec<DocId>>,
    ) -> Result<(), Incomplete> {
        let targets = self.targets.load();
        if targets.is_empty() {
            return Ok(());
        }
        let mut ids = ids();
        if let Some(ids) = &mut ids {
            ids.sort_unstable();
            ids.dedup();
        }
        self.retry
            .refresh_all(targets.iter(), &Invalidation { sequence, ids })
    }

    /// Runs for batches that were read from the log, not written by the caller.
    pub(crate) fn run_for(&self, advance: Advance) -> Result<()> {
        let Advance { sequence, ids } = advance;
        if ids.as_ref().is_some_and(Vec::is_empty) {
            return Ok(());
        }
        let refreshed = self.run(sequence, || ids);
        refreshed.map_err(|cause| Error::RefreshIncomplete { sequence, cause })
    }
}

/// What reading the log changed.
pub(crate) struct Advance {
    pub(crate) sequence: u64,
    /// `None` if they are not all known.
    pub(crate) ids: Option<Vec<DocId>>,
}
