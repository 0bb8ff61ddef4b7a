//! The documents, as of the last batch applied.

use bm25_core::raw::{self, Pace, Prepared, SegmentInfo};
use bm25_core::{Change, Settings};
use bytes::Bytes;

use super::analysis;
use crate::format::entry::change_size_bytes;
use crate::format::manifest::Manifest;
use crate::{Options, Result, Snapshot};

/// Replaying and holding an entry costs about as much as this much text, however short it is.
const ENTRY_COST_BYTES: u64 = 32;
const SMALL_BATCH_BYTES: u64 = 8 << 10;
const TELLING_BYTES: u64 = 128 << 10;

/// The batches that only the log holds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tail {
    pub(crate) size_bytes: u64,
    pub(crate) entries: u64,
}

impl Tail {
    /// What is compared with [`Options::checkpoint_bytes`].
    pub(crate) fn cost_bytes(self) -> u64 {
        self.size_bytes + self.entries * ENTRY_COST_BYTES
    }

    /// Small batches spend their time on syncs, beside which eager merging costs little. None if
    /// the tail is too short to tell.
    pub(crate) fn pace(self, batches: u64) -> Option<Pace> {
        let is_trickle = self.size_bytes < batches * SMALL_BATCH_BYTES;
        (self.size_bytes >= TELLING_BYTES).then_some(if is_trickle {
            Pace::Eager
        } else {
            Pace::Lazy
        })
    }
}

pub(crate) struct Contents {
    pub(crate) writer: raw::Writer,
    pub(crate) settings: Settings,
    pub(crate) index_id: u64,
    pub(crate) sequence: u64,
    pub(crate) checkpoint_sequence: u64,
    pub(crate) metadata: Option<Bytes>,
    pub(crate) tail: Tail,
}

impl Contents {
    pub(crate) fn new(writer: raw::Writer, settings: Settings, manifest: &Manifest) -> Self {
        Self {
            writer,
            settings,
            index_id: manifest.identity.index_id,
            sequence: manifest.sequence,
            checkpoint_sequence: manifest.sequence,
            metadata: manifest.metadata.clone(),
            tail: Tail::default(),
        }
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        Snapshot {
            core: self.writer.snapshot(),
            sequence: self.sequence,
            metadata: self.metadata.clone(),
        }
    }

    /// A snapshot whose every document is in one of its segments.
    pub(crate) fn freeze(&mut self) -> Result<Snapshot> {
        self.writer.freeze()?;
        Ok(self.snapshot())
    }

    pub(crate) fn apply(&mut self, parts: Vec<Prepared>) -> Result<()> {
        Ok(parts
            .into_iter()
            .try_for_each(|part| self.writer.apply(part))?)
    }

    pub(crate) fn analyse_and_apply(
        &mut self,
        changes: &[Change],
        options: &Options,
    ) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let size_bytes = changes.iter().map(change_size_bytes).sum();
        let parts = analysis::prepare(&self.settings, options, changes, size_bytes)?;
        self.writer.ensure_writable()?;
        self.apply(parts)
    }

    /// Counts a batch of `changes` and a token.
    pub(crate) fn advance(
        &mut self,
        sequence: u64,
        size_bytes: usize,
        changes: usize,
        metadata: Option<Bytes>,
    ) {
        self.sequence = sequence;
        self.tail.size_bytes += size_bytes as u64;
        self.tail.entries += changes as u64 + 1;
        if metadata.is_some() {
            self.metadata = metadata;
        }
    }

    /// Notes a durable checkpoint, made when the index was at `sequence` and had this `tail`.
    pub(crate) fn mark_checkpoint(&mut self, sequence: u64, tail: Tail) {
        self.checkpoint_sequence = sequence;
        self.tail.size_bytes -= tail.size_bytes;
        self.tail.entries -= tail.entries;
    }
}

/// The merge that the tiered policy wants among `candidates`.
pub(crate) fn choose_merge(
    mut candidates: Vec<SegmentInfo>,
    pace: Pace,
) -> Option<Vec<SegmentInfo>> {
    let keys = raw::choose_merge(&candidates, pace)?;
    candidates.retain(|info| keys.contains(&info.key));
    Some(candidates)
}

/// A merge of in-memory segments. Under a load, larger ones are left for the checkpoint, which
/// comes soon and merges them all anyway.
pub(crate) fn choose_memory_merge(
    snapshot: &bm25_core::Snapshot,
    pace: Pace,
) -> Option<raw::Merge> {
    let small_bytes = match pace {
        Pace::Lazy => 2 << 20,
        Pace::Eager => 8 << 20,
    };
    let mut candidates = snapshot.segments();
    candidates.retain(|info| info.in_memory && info.segment.size_bytes() < small_bytes);
    choose_merge(candidates, pace).map(raw::Merge::new)
}
