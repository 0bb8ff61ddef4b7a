//! The front door: a log that many threads append to.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use crate::directory::LogDir;
use crate::error::{AppendError, Error, Result};
use crate::group::{Combiner, Committer, Guard, SubmitError};
use crate::lock::WriterLock;
use crate::read::{Entry, Expected, Report};
use crate::write::{Writer, require_framable};

/// A durable log. Clones share it, and appends that overlap in time share one sync.
///
/// Dropping the last clone closes the log too, but cannot report an error.
#[derive(Clone)]
pub struct Log {
    directory: LogDir,
    combiner: Combiner<Appender>,
    report: Report,
}

struct Appender {
    writer: Writer,
    /// `None` once closed.
    lock: Option<WriterLock>,
}

impl Log {
    /// Opens the log in a directory, creating both if absent, and gives each frame to `replay`.
    ///
    /// If this fails, discard what was replayed. If another writer has the log, it fails at once.
    pub fn open(path: impl AsRef<Path>, replay: impl FnMut(Entry<'_>)) -> Result<Self> {
        Self::open_in(LogDir::new(path), Expected::default(), replay)
    }

    /// Like [`open`](Self::open), on any storage, and with what you know of the log.
    pub fn open_in(
        directory: LogDir,
        expected: Expected,
        mut replay: impl FnMut(Entry<'_>),
    ) -> Result<Self> {
        directory.create()?;
        let lock = directory.lock(Duration::ZERO)?;
        let mut recovery = directory.recover(&lock, expected)?;
        while let Some(entry) = recovery.next_frame()? {
            replay(entry);
        }
        let (writer, report) = recovery.finish()?;
        // Every queued append has a thread blocked on it, which is bound enough.
        let combiner = Combiner::new(
            Appender {
                writer,
                lock: Some(lock),
            },
            usize::MAX,
        );
        Ok(Self {
            directory,
            combiner,
            report,
        })
    }

    /// What opening the log replayed, copied and cut.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Appends a payload, and gives its sequence number once it is on disk.
    pub fn append(&self, payload: impl Into<Vec<u8>>) -> Result<u64, AppendError> {
        let payload = payload.into();
        require_framable(&payload).map_err(AppendError::NotWritten)?;
        self.combiner
            .submit(payload)
            .unwrap_or_else(|error| match error {
                SubmitError::Poisoned => Err(AppendError::Unavailable(Error::Panicked)),
                _ => Err(AppendError::Indeterminate(Error::Panicked)),
            })
    }

    /// Starts a new file, and gives the last sequence number before it. Once your own state is
    /// saved up to that number, pass it to [`remove_through`](Self::remove_through).
    pub fn rotate(&self) -> Result<u64> {
        let mut appender = self.appender()?;
        appender.writer.rotate()?;
        Ok(appender.writer.next_sequence() - 1)
    }

    /// Removes the files that hold no frame after `sequence`, while appends go on. Earlier frames
    /// that share a file with a later one stay, and are replayed.
    pub fn remove_through(&self, sequence: u64) -> Result<()> {
        let lock = self.appender()?.lock.clone().ok_or(Error::Closed)?;
        self.directory.remove_through(&lock, sequence).map(drop)
    }

    /// Closes the log for every clone, and lets another writer in. See [`Writer::close`].
    pub fn close(&self) -> Result<()> {
        let mut appender = self.appender()?;
        appender.lock = None;
        appender.writer.close()
    }

    fn appender(&self) -> Result<Guard<'_, Appender>> {
        self.combiner.lock().map_err(|_| Error::Panicked)
    }
}

impl Committer for Appender {
    type Request = Vec<u8>;
    type Response = Result<u64, AppendError>;

    fn commit(&mut self, group: Vec<Vec<u8>>) -> Vec<Self::Response> {
        match self.writer.append(&group) {
            Ok(sequences) => sequences.map(Ok).collect(),
            Err(error) => vec![Err(error); group.len()],
        }
    }
}

impl Drop for Appender {
    fn drop(&mut self) {
        // A panic may have struck between a write and its sync, and a close mark would follow it.
        if !std::thread::panicking()
            && let Err(error) = self.writer.close()
        {
            tracing::warn!(%error, "the log did not close cleanly");
        }
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Log")
            .field("directory", &self.directory)
            .finish_non_exhaustive()
    }
}
