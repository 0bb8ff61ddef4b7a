//! Atomic batches of changes.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use bm25_core::{Change, DocId, Document, Filter};
use bytes::Bytes;

use crate::Token;
use crate::format::entry::change_size_bytes;

/// Changes that [commit](crate::Index::write) together or not at all, in the order given.
///
/// ```
/// use bm25_wal::{Batch, Document, Filter};
///
/// // Replaces all the chunks of one file, however many there were.
/// let mut batch = Batch::new();
/// batch.remove_matching(Filter::equals("file", "a.md"));
/// batch.add("a.md#1", Document::from("a lazy dog").attribute("file", "a.md"));
/// batch.token("a.md@revision-12".parse()?);
/// # Ok::<(), bm25_wal::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub(crate) changes: Vec<Change>,
    size_bytes: usize,
    /// These remove what the index held before the batch, so they come before every change.
    pub(crate) filters: Vec<Filter>,
    pub(crate) token: Option<Token>,
    pub(crate) metadata: Option<Bytes>,
    pub(crate) expected_sequence: Option<u64>,
    pub(crate) deadline: Option<Instant>,
    pub(crate) cancellation: Option<Cancellation>,
}

impl Batch {
    /// An empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a document, replacing any with the same id.
    pub fn add(&mut self, id: impl Into<DocId>, document: impl Into<Document>) -> &mut Self {
        self.push(Change::Add(id.into(), document.into()))
    }

    /// Removes a document, if it exists.
    pub fn remove(&mut self, id: impl Into<DocId>) -> &mut Self {
        self.push(Change::Remove(id.into()))
    }

    /// Adds a change of either kind.
    pub fn push(&mut self, change: Change) -> &mut Self {
        self.size_bytes += change_size_bytes(&change);
        self.changes.push(change);
        self
    }

    /// Removes every document that passes the filter at this point of the batch: those in the
    /// index when the batch commits, and those added earlier in the batch. Later ones stay.
    pub fn remove_matching(&mut self, filter: Filter) -> &mut Self {
        let mut seen = HashSet::new();
        let latest = self
            .changes
            .iter()
            .rev()
            .filter(|change| seen.insert(change.id()));
        let matching: Vec<Change> = latest
            .filter(|change| matches!(change, Change::Add(id, added) if filter.matches(id, added)))
            .map(|change| Change::Remove(change.id().clone()))
            .collect();
        self.extend(matching);
        self.filters.push(filter);
        self
    }

    /// Names the write. A batch whose token has already committed is not applied again: the write
    /// returns the first commit. Without this, a token is generated.
    pub fn token(&mut self, token: Token) -> &mut Self {
        self.token = Some(token);
        self
    }

    /// Commits a few bytes with the batch, such as a position in a queue. They are the index's
    /// [metadata](crate::Index::metadata) until a later batch sets others.
    pub fn metadata(&mut self, metadata: impl Into<Bytes>) -> &mut Self {
        self.metadata = Some(metadata.into());
        self
    }

    /// Commits only if the index is still at this [sequence number](crate::Index::sequence).
    pub fn only_at_sequence(&mut self, sequence: u64) -> &mut Self {
        self.expected_sequence = Some(sequence);
        self
    }

    /// Stops waiting at this time, even if the disk hangs. The outcome is then a confirmed failure
    /// if the append had not begun, and indeterminate if it had.
    pub fn deadline(&mut self, deadline: Instant) -> &mut Self {
        self.deadline = Some(deadline);
        self
    }

    /// Lets another thread call the write off, up to the moment that its append begins.
    pub fn cancellation(&mut self, cancellation: Cancellation) -> &mut Self {
        self.cancellation = Some(cancellation);
        self
    }

    /// The number of additions and removals by id.
    pub fn len(&self) -> usize {
        self.changes.len()
    }

    /// Whether there is no change and no filter.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.filters.is_empty()
    }

    /// The size that counts against [`BATCH_BYTES`](crate::limits::BATCH_BYTES): the ids and
    /// documents, and a few bytes for each.
    pub fn size_bytes(&self) -> usize {
        self.size_bytes
    }

    /// Makes the batch as new, token and conditions included, but keeps its allocation.
    pub fn clear(&mut self) {
        let mut changes = std::mem::take(self).changes;
        changes.clear();
        self.changes = changes;
    }
}

impl Extend<Change> for Batch {
    fn extend<I: IntoIterator<Item = Change>>(&mut self, changes: I) {
        for change in changes {
            self.push(change);
        }
    }
}

impl FromIterator<Change> for Batch {
    fn from_iter<I: IntoIterator<Item = Change>>(changes: I) -> Self {
        let mut batch = Self::new();
        batch.extend(changes);
        batch
    }
}

/// A switch, shared by its clones, that calls off the writes of the batches that hold it.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// A switch that has not been thrown.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes each write whose append has not begun end in a confirmed failure.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}
