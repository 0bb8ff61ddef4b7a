//! Moving a bare log's history into a durable index.

use super::{BareLog, Replay};
use crate::store::directory::unless_absent;
use crate::{Batch, Error, Index, MutationError, Result};

const SNAPSHOT_NAME: &str = "bm25.snapshot";

/// What to do when a `bm25.snapshot` lies beside the log. The log then holds only what was written
/// after that snapshot, and the snapshot has no text to import.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SnapshotPolicy {
    /// Import nothing, since the result would lack documents.
    #[default]
    Refuse,
    /// Import the log all the same.
    Ignore,
}

/// An import that stopped. Running it again from the start is safe.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the import stopped with {committed_entries} entries committed: {cause}")]
#[non_exhaustive]
pub struct ImportError {
    /// How many entries are known to be committed.
    pub committed_entries: u64,
    /// Why it stopped.
    pub cause: ImportCause,
}

/// Why an import stopped.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ImportCause {
    /// The log was refused, or could not be read.
    #[error(transparent)]
    Read(#[from] Error),
    /// A batch did not end in success.
    #[error(transparent)]
    Write(#[from] MutationError),
}

impl BareLog {
    /// Checks that the log exists, that `policy` allows it, and that all of it can be read.
    pub fn check_importable(&self, policy: SnapshotPolicy) -> Result<()> {
        self.storage
            .open(&self.path)
            .map_err(Error::io("read", &self.path))?;
        let path = self.directory().join(SNAPSHOT_NAME);
        if policy == SnapshotPolicy::Refuse
            && unless_absent(self.storage.open(&path))
                .map_err(Error::io("read", &path))?
                .is_some()
        {
            return Err(Error::SnapshotBesideLog { path });
        }
        self.read_in_runs(|_| Ok::<_, Error>(())).map(drop)
    }

    /// Writes the entries to an index, in batches of a few megabytes. Nothing is written unless the
    /// log [is importable](Self::check_importable).
    pub fn import(&self, index: &Index, policy: SnapshotPolicy) -> Result<Replay, ImportError> {
        let mut committed_entries = 0;
        let imported = self
            .check_importable(policy)
            .map_err(ImportCause::from)
            .and_then(|()| {
                self.read_in_runs(|changes| {
                    let batch = Batch::from_iter(changes);
                    let written = index.write(&batch);
                    if let Ok(_) | Err(MutationError::RefreshIncomplete { .. }) = written {
                        committed_entries += batch.len() as u64;
                    }
                    Ok(written.map(drop)?)
                })
            });
        imported.map_err(|cause| ImportError {
            committed_entries,
            cause,
        })
    }
}
