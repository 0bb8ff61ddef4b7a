//! Listing the log's entries.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::vec;

use wal_framing::frame::HEADER_BYTES;
use wal_framing::storage::Storage;

use crate::format::entry::decode_batch;
use crate::store::directory::{Directory, expected_log};
use crate::{Entry, Error, Result};

/// An entry, and where it is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LogRecord {
    /// The log file.
    pub path: PathBuf,
    /// Where in that file the entry begins.
    pub offset: u64,
    /// The sequence number of the entry's batch.
    pub sequence: u64,
    /// The entry.
    pub entry: Entry,
}

/// The entries that no checkpoint holds yet, in order. It ends after its first error.
///
/// Beside a writer, it passes over those that a checkpoint takes before they are read.
pub struct LogRecords {
    directory: Directory,
    /// The sequence number of the last batch read.
    listed_through: u64,
    log: Option<wal_framing::Reader>,
    batch: vec::IntoIter<LogRecord>,
}

/// Reads the entries that the next open would replay. It changes nothing and takes no lock.
pub fn read_log(path: impl AsRef<Path>) -> Result<LogRecords> {
    LogRecords::open(&Directory::real(path.as_ref())?)
}

impl LogRecords {
    /// As [`read_log`], on other storage than the file system.
    pub fn on(storage: Arc<dyn Storage>, path: impl AsRef<Path>) -> Result<Self> {
        Self::open(&Directory::on(storage, path.as_ref()))
    }

    fn open(directory: &Directory) -> Result<Self> {
        directory.require_index()?;
        let mut records = Self {
            directory: directory.clone(),
            listed_through: 0,
            log: None,
            batch: Vec::new().into_iter(),
        };
        records.log = Some(directory.read_consistently(|| records.open_log())?);
        Ok(records)
    }

    fn open_log(&self) -> Result<wal_framing::Reader> {
        let expected = expected_log(&self.directory.read_manifest()?);
        Ok(self.directory.log.read(expected)?)
    }

    /// Moves to the next batch. After the last one, or an error, there is no `log` any more.
    fn advance(&mut self, mut log: wal_framing::Reader) -> Result<()> {
        let batch = match self.next_batch(&mut log) {
            // A file is only missing if the newest manifest still needs it.
            Err(Error::Log(error)) if error.is_stale() => self.directory.read_consistently(|| {
                log = self.open_log()?;
                self.next_batch(&mut log)
            }),
            batch => batch,
        };
        if let Some((sequence, records)) = batch? {
            (self.listed_through, self.batch, self.log) =
                (sequence, records.into_iter(), Some(log));
        }
        Ok(())
    }

    fn next_batch(&self, log: &mut wal_framing::Reader) -> Result<Option<(u64, Vec<LogRecord>)>> {
        while let Some(frame) = log.next_frame()? {
            if frame.sequence <= self.listed_through {
                continue;
            }
            let records = decode_batch(frame.sequence, frame.payload).map(|decoded| {
                decoded.map(|(offset, entry)| LogRecord {
                    path: frame.path.into(),
                    offset: frame.offset + HEADER_BYTES as u64 + offset,
                    sequence: frame.sequence,
                    entry,
                })
            });
            return Ok(Some((frame.sequence, records.collect::<Result<_>>()?)));
        }
        Ok(None)
    }
}

impl Iterator for LogRecords {
    type Item = Result<LogRecord>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.batch.len() == 0 {
            let log = self.log.take()?;
            if let Err(error) = self.advance(log) {
                return Some(Err(error));
            }
        }
        self.batch.next().map(Ok)
    }
}

impl fmt::Debug for LogRecords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LogRecords").finish_non_exhaustive()
    }
}
