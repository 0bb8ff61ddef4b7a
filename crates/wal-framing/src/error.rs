//! What can go wrong, and what a failed append left behind.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A result whose error is, by default, this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation on a log failed. It never holds payload bytes.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The storage refused a call.
    #[error("cannot {operation} {path:?}: {cause}")]
    Io {
        /// What was being done, as a verb.
        operation: &'static str,
        /// The file or directory.
        path: PathBuf,
        /// What the storage said.
        cause: Arc<io::Error>,
    },
    /// Another writer holds the lock.
    #[error("another writer holds {path:?}; wait for it to finish, or open read-only")]
    Locked {
        /// The lock file.
        path: PathBuf,
    },
    /// The lock that was passed guards another directory.
    #[error("the lock is not that of {path:?}; take it from the same `LogDir`")]
    WrongLock {
        /// The directory that was to be changed.
        path: PathBuf,
    },
    /// A log file that should exist is absent.
    #[error("log file {path:?} is missing; restore it from a backup, or repair to keep the rest")]
    MissingFile {
        /// Where it should be.
        path: PathBuf,
    },
    /// A log file's header is damaged, or belongs to another file.
    #[error(
        "log file {path:?} has a damaged header; restore it from a backup, or repair to keep the rest"
    )]
    BadHeader {
        /// The file.
        path: PathBuf,
    },
    /// A frame that is known to have been synced is damaged or cut off.
    #[error(
        "log file {path:?} is damaged or cut short at byte {offset}, where synced frame {sequence} \
         should be; restore it from a backup, or repair to keep the rest"
    )]
    Corrupt {
        /// The file.
        path: PathBuf,
        /// Where the frame should start.
        offset: u64,
        /// The first frame that cannot be read.
        sequence: u64,
    },
    /// A newer build wrote the file.
    #[error(
        "log file {path:?} has format version {found}, newer than {supported}; upgrade to read it"
    )]
    NewerVersion {
        /// The file.
        path: PathBuf,
        /// The file's version.
        found: u32,
        /// The newest version that this build reads.
        supported: u32,
    },
    /// Frames changed after they were read: a recovery rewrote unsynced ones, or a copy was restored.
    #[error("frames already read from {path:?} were superseded; read the log again")]
    Superseded {
        /// The file that held them.
        path: PathBuf,
    },
    /// Recovery read the log but could not make its tail durable.
    #[error("the log's tail could not be sealed ({cause}); free some space, then reopen")]
    Unsealed {
        /// The refusal that stopped it.
        cause: Arc<Error>,
    },
    /// A payload is too long for a frame.
    #[error("a payload of {size_bytes} bytes is over the limit of {limit_bytes}; split it")]
    PayloadTooLarge {
        /// Its length.
        size_bytes: u64,
        /// The most that a frame holds.
        limit_bytes: u64,
    },
    /// The sequence numbers or file numbers are out of range.
    #[error("sequence numbers and file numbers must lie between 1 and 2^62; start a new log")]
    OutOfNumbers,
    /// The log was closed.
    #[error("the log is closed; open it again")]
    Closed,
    /// A thread panicked while it was writing the log.
    #[error("a thread panicked while writing the log; open it again")]
    Panicked,
}

impl Error {
    /// The kind of the I/O error behind this one, if there is any.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        match self {
            Self::Io { cause, .. } => Some(cause.kind()),
            Self::Unsealed { cause } => cause.io_kind(),
            _ => None,
        }
    }

    /// Whether stored data is damaged or lost, so that only a backup or a salvage helps.
    pub fn is_damage(&self) -> bool {
        matches!(
            self,
            Self::MissingFile { .. } | Self::BadHeader { .. } | Self::Corrupt { .. }
        )
    }

    /// Whether a writer's truncation or recovery could explain this to a [`Reader`](crate::Reader),
    /// which should then be made again, from fresh expectations, before damage is reported.
    pub fn is_stale(&self) -> bool {
        matches!(self, Self::MissingFile { .. } | Self::Superseded { .. })
    }

    pub(crate) fn is_out_of_space(&self) -> bool {
        self.io_kind().is_some_and(is_out_of_space)
    }
}

pub(crate) fn is_out_of_space(kind: io::ErrorKind) -> bool {
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    matches!(kind, StorageFull | QuotaExceeded | FileTooLarge)
}

/// Why an append failed, as evidence of what it left behind.
///
/// The three cases are all there are, so that a caller can match on them without a fallback.
#[derive(Clone, Debug, thiserror::Error)]
pub enum AppendError {
    /// No byte of any frame was written. The log still works, and trying again is safe.
    #[error("nothing was appended: {0}")]
    NotWritten(Error),
    /// The frames may be on disk. The next open shows some first few of them, or none, and its
    /// answer is final. Until then the log refuses appends.
    #[error("the append may or may not be on disk, and reopening the log will tell: {0}")]
    Indeterminate(Error),
    /// The log had already failed or been closed, for the reason given. Nothing was written.
    #[error("nothing was appended, because the log must be reopened first: {0}")]
    Unavailable(Error),
}

impl AppendError {
    /// The fault behind the failure.
    pub fn reason(&self) -> &Error {
        let (Self::NotWritten(reason) | Self::Indeterminate(reason) | Self::Unavailable(reason)) =
            self;
        reason
    }
}

/// Adds the operation and the place to an I/O error.
pub(crate) trait Context<T> {
    fn context(self, operation: &'static str, path: &Path) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn context(self, operation: &'static str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io {
            operation,
            path: path.to_owned(),
            cause: Arc::new(cause),
        })
    }
}
