//! One point in an index's history.

use std::fmt;
use std::ops::Deref;

use bytes::Bytes;

/// An index as it was after one batch. Later writes, checkpoints and merges do not change it.
///
/// It dereferences to a [`CoreSnapshot`](crate::CoreSnapshot), which has the searches, the
/// documents and the statistics. Holding one keeps its memory and its files' space in use.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) core: bm25_core::Snapshot,
    pub(crate) sequence: u64,
    pub(crate) metadata: Option<Bytes>,
}

impl Snapshot {
    /// The sequence number of the last batch in it, or 0 if there is none.
    pub fn sequence(&self) -> u64 {
        self.sequence
    }

    /// The last [commit metadata](crate::Batch::metadata) set at or before that batch.
    pub fn metadata(&self) -> Option<Bytes> {
        self.metadata.clone()
    }
}

impl Deref for Snapshot {
    type Target = bm25_core::Snapshot;

    fn deref(&self) -> &Self::Target {
        &self.core
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("sequence", &self.sequence)
            .field("documents", &self.core.len())
            .finish_non_exhaustive()
    }
}
