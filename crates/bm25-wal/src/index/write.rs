//! Writing, and finding out what became of a write.

use std::sync::Arc;

use bm25_core::{DocId, Document};
use refresh::Invalidate;

use super::Index;
use crate::outcome::{Failure, settle};
use crate::{Batch, Commit, Invalidation, MutationError, Resolution, Result, Token};

impl Index {
    /// Adds a document, replacing any with the same id. It is a [write](Self::write) of its own.
    pub fn add_document(
        &self,
        id: impl Into<DocId>,
        document: impl Into<Document>,
    ) -> Result<Commit, MutationError> {
        self.write(Batch::new().add(id, document))
    }

    /// Removes a document, if it exists. It is a [write](Self::write) of its own either way.
    pub fn remove_document(&self, id: impl Into<DocId>) -> Result<Commit, MutationError> {
        self.write(Batch::new().remove(id))
    }

    /// Commits a batch, whole or not at all, and returns once it is durable and searchable.
    ///
    /// Each write costs a sync, so load many documents in batches of some thousands.
    ///
    /// # Errors
    ///
    /// The error says whether the batch is absent, committed, or either.
    ///
    /// ```
    /// use bm25_wal::{Batch, MutationError};
    ///
    /// # let directory = tempfile::tempdir()?;
    /// # let index = bm25_wal::Index::open(directory.path())?;
    /// match index.write(Batch::new().add(1, "red fox").remove(2)) {
    ///     Ok(commit) | Err(MutationError::RefreshIncomplete { commit, .. }) => {
    ///         println!("committed as {}", commit.sequence);
    ///     }
    ///     Err(MutationError::ConfirmedFailure { cause, .. }) => println!("not committed: {cause}"),
    ///     Err(MutationError::Indeterminate { token, .. }) => {
    ///         index.recover()?;
    ///         println!("{}", index.resolve(&token)?.as_str());
    ///     }
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write(&self, batch: &Batch) -> Result<Commit, MutationError> {
        match self.writer() {
            Ok(writer) => writer.write(batch),
            Err(cause) => settle(&self.new_token(), Err(Failure::Absent(cause)), || Ok(())),
        }
    }

    /// A fresh token, to keep before a write so that it can be resolved even after a crash.
    pub fn new_token(&self) -> Token {
        self.view.new_token()
    }

    /// What became of the writes with this token. It never guesses, and never waits for the disk.
    ///
    /// Only a writer whose log is sound can answer [`Resolution::NotCommitted`].
    pub fn resolve(&self, token: &Token) -> Result<Resolution> {
        let sequence = self.sequence();
        self.view.ledger().resolve(token, sequence)
    }

    /// Forgets the callers' own tokens that committed at or before a sequence number, and
    /// checkpoints.
    ///
    /// This is a promise never to repeat those writes: a forgotten token looks new, so its batch
    /// would be applied again. From then on such a token that is not found resolves as unknown.
    pub fn prune_tokens(&self, through_sequence: u64) -> Result<()> {
        self.writer()?.prune_tokens(through_sequence)
    }

    /// Registers something to be told of each commit, once searches see it.
    ///
    /// It runs on the writing thread, outside all locks, and may call the index. If it still fails
    /// after [its attempts](crate::Options::refresh_retry), the write ends in
    /// [`MutationError::RefreshIncomplete`]. It also runs after a conflict, for a write that lands
    /// after its deadline or by [recovery](Self::recover), and when a read-only handle catches up.
    ///
    /// An invalidator that owns a clone of the index keeps it open until [`close`](Self::close).
    ///
    /// ```
    /// use bm25_wal::Invalidation;
    ///
    /// # let directory = tempfile::tempdir()?;
    /// # let index = bm25_wal::Index::open(directory.path())?;
    /// index.add_invalidator(|change: &Invalidation| {
    ///     println!("{:?} changed at {}", change.ids(), change.sequence());
    ///     Ok(())
    /// });
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn add_invalidator(
        &self,
        invalidator: impl Invalidate<Invalidation> + Send + Sync + 'static,
    ) {
        self.view.invalidators.add(Arc::new(invalidator));
    }
}
