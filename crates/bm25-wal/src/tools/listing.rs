//! Listing the log's entries.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::vec;

use wal_framing::frame::HEADER_BYTES;
use wal_framing::storage::Storage;

use crate::format::entry::decode_batch;
use crate::store::directory::{Directory, expected_log};
use crate::{Entry, Result};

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
pub struct LogRecords {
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
        let open_log = || {
            Ok(directory
                .log
                .read(expected_log(&directory.read_manifest()?))?)
        };
        Ok(Self {
            log: Some(directory.read_consistently(open_log)?),
            batch: Vec::new().into_iter(),
        })
    }
}

fn next_batch(log: &mut wal_framing::Reader) -> Result<Option<Vec<LogRecord>>> {
    let Some(frame) = log.next_frame()? else {
        return Ok(None);
    };
    let records = decode_batch(frame.sequence, frame.payload).map(|decoded| {
        decoded.map(|(offset, entry)| LogRecord {
            path: frame.path.into(),
            offset: frame.offset + HEADER_BYTES as u64 + offset,
            sequence: frame.sequence,
            entry,
        })
    });
    records.collect::<Result<_>>().map(Some)
}

impl Iterator for LogRecords {
    type Item = Result<LogRecord>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.batch.len() == 0 {
            let mut log = self.log.take()?;
            match next_batch(&mut log).transpose()? {
                Ok(batch) => (self.log, self.batch) = (Some(log), batch.into_iter()),
                Err(error) => return Some(Err(error)),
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
