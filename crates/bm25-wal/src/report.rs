//! What an index says about itself.

use std::fmt;

use crate::Flaw;

/// A damaged file can have millions of flaws, and the first few tell the story.
const MOST_LISTED: usize = 1000;

/// What opening or recovering an index found in its log.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Recovery {
    /// The batches that no checkpoint held yet.
    pub replayed_batches: u64,
    /// The additions and removals in them.
    pub replayed_entries: u64,
    /// The first 1,000 entries that were skipped, because this build does not know them.
    pub skipped: Vec<Skipped>,
    /// How many were skipped in all.
    pub skipped_entries: u64,
    /// The size of what was cut from the log's end: a write that a crash interrupted, or that looks so.
    pub cut_bytes: u64,
    /// False for a read-only handle, and when there was no space to make the log safe to append to.
    pub writable: bool,
}

/// An entry that replay did not apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Skipped {
    /// Where in its file the entry begins.
    pub offset: u64,
    /// Why it was skipped.
    pub reason: Flaw,
}

impl Skipped {
    /// Warns of the entry, counts it, and lists it if the list is still short.
    pub(crate) fn report(self, list: &mut Vec<Self>, count: &mut u64) {
        *count += 1;
        if list.len() < MOST_LISTED {
            tracing::warn!(offset = self.offset, reason = %self.reason, "skipped a log entry");
            list.push(self);
        }
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "byte {}: {}", self.offset, self.reason)
    }
}

/// An index's size and settings, at one point in its history.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Stats {
    /// Live documents.
    pub documents: u64,
    /// Removed and replaced documents that take space in segments until a merge.
    pub deleted_documents: u64,
    /// The summed length of the live documents.
    pub tokens: u64,
    /// The last batch's sequence number.
    pub sequence: u64,
    /// The last batch that a checkpoint holds.
    pub checkpoint_sequence: u64,
    /// Segment files.
    pub segments: u64,
    /// Their summed size.
    pub segment_bytes: u64,
    /// The size of the batches that only the log holds.
    pub log_bytes: u64,
    /// The heap that those batches take, indexed.
    pub memory_bytes: u64,
    /// The analyser's identity.
    pub analyzer: String,
    /// Whether text is stored.
    pub store_text: bool,
}
