//! The right to change a log.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use crate::error::{Context, Error, Result};
use crate::files::{Files, LOCK_NAME};

/// No platform offers a file lock with a timeout, so waiting is polling.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Proof of being a directory's one writer, from [`LogDir::lock`](crate::LogDir::lock).
///
/// The lock ends when the last clone is dropped or the process dies, so it is never stale. Keep
/// a clone to reopen a failed log without letting another writer in.
#[derive(Clone)]
pub struct WriterLock {
    directory: Arc<Path>,
    _held: Arc<dyn Send + Sync>,
}

impl WriterLock {
    pub(crate) fn take(files: &Files, wait: Duration) -> Result<Self> {
        let path = files.directory.join(LOCK_NAME);
        let started = Instant::now();
        loop {
            if let Some(held) = files.storage.try_lock(&path).context("lock", &path)? {
                return Ok(Self {
                    directory: files.directory.clone(),
                    _held: held.into(),
                });
            }
            let left = wait.saturating_sub(started.elapsed());
            if left.is_zero() {
                return Err(Error::Locked { path });
            }
            thread::sleep(left.min(POLL_INTERVAL));
        }
    }

    pub(crate) fn require_for(&self, files: &Files) -> Result<()> {
        if self.directory != files.directory {
            return Err(Error::WrongLock {
                path: files.directory.to_path_buf(),
            });
        }
        Ok(())
    }
}

impl fmt::Debug for WriterLock {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("WriterLock")
            .field(&self.directory)
            .finish()
    }
}
