//! Moving a bare log's history into a durable index.

use std::io;

use wal_framing::storage::StorageFile;

use super::{BareLog, Replay};
use crate::format::entry::may_begin_bare_entry;
use crate::store::directory::unless_absent;
use crate::{Batch, Error, Flaw, Index, MutationError, Result};

const SNAPSHOT_NAME: &str = "bm25.snapshot";
/// More than the header of any entry.
const TORN_START_BYTES: usize = 32;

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
    /// Checks that the file exists and is a log, that all of it can be read, and that `policy`
    /// allows it.
    ///
    /// The format has no signature. A file with no addition or removal is [`Error::NotBareLog`],
    /// unless it holds nothing but whole entries of unknown opcodes and the start of a known one.
    pub fn check_importable(&self, policy: SnapshotPolicy) -> Result<()> {
        let failed = || Error::io("read", &self.path);
        let file = self.storage.open(&self.path).map_err(failed())?;
        let replay = self.read_in_runs(|_| Ok::<_, Error>(()))?;
        if replay.applied == 0 && !skips_fit_a_log(&replay, &*file).map_err(failed())? {
            let path = self.path.clone();
            return Err(Error::NotBareLog { path });
        }
        let path = self.directory().join(SNAPSHOT_NAME);
        if policy == SnapshotPolicy::Refuse
            && unless_absent(self.storage.open(&path))
                .map_err(Error::io("read", &path))?
                .is_some()
        {
            return Err(Error::SnapshotBesideLog { path });
        }
        Ok(())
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

/// Whether a writer of logs could have left each entry that was skipped.
fn skips_fit_a_log(replay: &Replay, file: &dyn StorageFile) -> io::Result<bool> {
    for skipped in &replay.skipped {
        let fits = match skipped.reason {
            Flaw::UnknownOpcode(_) => true,
            Flaw::CutOff => {
                let mut start = [0; TORN_START_BYTES];
                let length = file.read_up_to(&mut start, skipped.offset)?;
                may_begin_bare_entry(&start[..length])
            }
            _ => false,
        };
        if !fits {
            return Ok(false);
        }
    }
    Ok(true)
}
