//! The crate's error type.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::limits;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

const WAY_OUT: &str = "restore the index from a backup, or repair it";

/// Why an operation failed. No variant holds document text.
///
/// A write fails with a [`MutationError`](crate::MutationError), which has one of these as its cause.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Input was refused, or a segment is damaged.
    #[error(transparent)]
    Index(#[from] bm25_core::Error),
    /// The log is damaged, or could not be read or written.
    #[error(transparent)]
    Log(wal_framing::Error),
    /// The operating system reported an error.
    #[error("cannot {operation} {}: {cause}", path.display())]
    Io {
        /// What was being done.
        operation: &'static str,
        /// The file or directory.
        path: PathBuf,
        /// The error.
        cause: Arc<io::Error>,
    },
    /// There is no index to open.
    #[error("there is no index at {}", path.display())]
    NoIndex {
        /// The directory.
        path: PathBuf,
    },
    /// A new index or a backup needs a directory of its own.
    #[error("{} already holds {file:?}: choose a new or empty directory", path.display())]
    NotEmpty {
        /// The directory.
        path: PathBuf,
        /// One of the files in it.
        file: String,
    },
    /// Another writer has the index open.
    #[error("{} is locked by another writer: wait for it, or open read-only", path.display())]
    Locked {
        /// The directory.
        path: PathBuf,
    },
    /// One of the index's files is missing or damaged.
    #[error("{} is damaged ({problem}): {WAY_OUT}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// A logged batch passes its checksum but does not parse.
    #[error("batch {sequence} in the log is damaged at byte {offset} ({flaw}): {WAY_OUT}")]
    MalformedBatch {
        /// The batch's sequence number.
        sequence: u64,
        /// Where in the batch the entry begins.
        offset: u64,
        /// What is wrong with the entry.
        flaw: Flaw,
    },
    /// The manifest was written in a format that this build does not know.
    #[error("{} has format version {version}, which needs a newer release", path.display())]
    NewerFormat {
        /// The file.
        path: PathBuf,
        /// The version found.
        version: u32,
    },
    /// An option contradicts what was fixed when the index was created.
    #[error(
        "the index was created with {setting} {stored:?}, not {requested:?}: \
         open it with that, or make a new index"
    )]
    SettingsMismatch {
        /// The option.
        setting: &'static str,
        /// What the index has.
        stored: String,
        /// What was asked for.
        requested: String,
    },
    /// The index uses an analyser that is not built in, and none was given.
    #[error(
        "the index uses the analyser {identity:?}, which is not built in: pass it as an option"
    )]
    AnalyzerNeeded {
        /// The analyser's identity.
        identity: String,
    },
    /// Each time that the files were read, the writer replaced some of them meanwhile.
    #[error("the writer's checkpoints overtook {attempts} attempts to read the index: try again")]
    Overtaken {
        /// How many attempts were made.
        attempts: u32,
    },
    /// The handle was opened read-only.
    #[error("the index is open read-only")]
    ReadOnly,
    /// The index has been closed.
    #[error("the index is closed")]
    Closed,
    /// An earlier failure stopped the log.
    #[error("the log has failed ({cause}): mend the cause, then recover or reopen the index")]
    LogFailed {
        /// That failure.
        cause: Box<wal_framing::Error>,
    },
    /// A thread panicked while it was changing the index.
    #[error("a thread panicked inside the index: drop every handle, then open it again")]
    Poisoned,
    /// A thread was needed, and the operating system would not start it.
    #[error("cannot start a thread")]
    NoThread,
    /// The batch is past [`limits::BATCH_BYTES`].
    #[error(
        "the batch is {size_bytes} bytes, over the limit of {}: split it",
        limits::BATCH_BYTES
    )]
    BatchTooLarge {
        /// Its size.
        size_bytes: u64,
    },
    /// The commit metadata is past [`limits::METADATA_BYTES`].
    #[error(
        "the metadata is {size_bytes} bytes, over the limit of {}",
        limits::METADATA_BYTES
    )]
    MetadataTooLarge {
        /// Its size.
        size_bytes: u64,
    },
    /// A token is empty, or past [`limits::TOKEN_BYTES`].
    #[error("a token must be 1 to {} bytes, not {size_bytes}", limits::TOKEN_BYTES)]
    InvalidToken {
        /// Its size.
        size_bytes: u64,
    },
    /// A conditional batch found that another write came first.
    #[error("the index is at sequence {actual}, not {expected}: read it again, then decide anew")]
    Conflict {
        /// The sequence number that the batch required.
        expected: u64,
        /// The index's sequence number.
        actual: u64,
    },
    /// The batch's deadline passed.
    #[error("the deadline passed")]
    DeadlinePassed,
    /// The batch was cancelled.
    #[error("the write was cancelled")]
    Cancelled,
    /// Too many writes were waiting.
    #[error("{limit} writes are already waiting: slow down, or raise the queue limit")]
    QueueFull {
        /// The [limit](crate::Options::queue_limit).
        limit: usize,
    },
    /// The log is at its size limit, and the checkpoint that would shorten it failed.
    #[error("the log is full, because a checkpoint failed: {cause}")]
    Backlog {
        /// The checkpoint's error.
        cause: Box<Error>,
    },
    /// The token has already committed a batch with other content.
    #[error("the token already committed other content, at sequence {sequence}: use a new token")]
    TokenReused {
        /// That batch's sequence number.
        sequence: u64,
    },
    /// The index cannot tell whether this generated token has committed.
    #[error("the token is too old to tell whether it has committed: look at the documents")]
    TokenTooOld,
    /// The token was generated by another index.
    #[error("the token was generated by another index: use a new token")]
    ForeignToken,
    /// An earlier write with the same token has not been settled.
    #[error("an earlier write with this token may yet prove committed")]
    TokenInDoubt,
    /// A read-only handle caught up, or an index recovered, and then an invalidator failed.
    #[error("the index is at sequence {sequence}, but a cache may be stale: {cause}")]
    RefreshIncomplete {
        /// The sequence number reached.
        sequence: u64,
        /// The invalidators that failed.
        cause: refresh::Incomplete,
    },
    /// A bare log has an entry that can be neither applied nor safely skipped.
    #[error("{} is damaged at byte {offset} ({flaw}): restore it from a backup", path.display())]
    MalformedBareLog {
        /// The file.
        path: PathBuf,
        /// Where the entry begins.
        offset: u64,
        /// What is wrong with the entry.
        flaw: Flaw,
    },
    /// The file to import is something other than a bare log.
    #[error(
        "{} is not a VelesDB log, since it holds no addition or removal: name a bm25.wal file",
        path.display()
    )]
    NotBareLog {
        /// The file.
        path: PathBuf,
    },
    /// A bare log holds only the writes made after the snapshot that lies beside it.
    #[error(
        "{} lies beside the log, so the log lacks the documents written before it, and a snapshot \
         has no text: add the documents from their source, or ignore the snapshot to import the rest",
        path.display()
    )]
    SnapshotBesideLog {
        /// The snapshot.
        path: PathBuf,
    },
}

impl Error {
    /// Whether stored bytes are missing or wrong, so that the way out is a backup or
    /// [`repair`](crate::repair).
    pub fn is_damage(&self) -> bool {
        match self {
            Self::Index(error) => matches!(error, bm25_core::Error::Corrupt { .. }),
            Self::Log(error) => error.is_damage(),
            Self::Backlog { cause } => cause.is_damage(),
            Self::Damaged { .. } | Self::MalformedBatch { .. } | Self::MalformedBareLog { .. } => {
                true
            }
            _ => false,
        }
    }

    /// The kind of the operating system's error behind this one, if there is one.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        match self {
            Self::Io { cause, .. } => Some(cause.kind()),
            Self::Log(error) => error.io_kind(),
            Self::LogFailed { cause } => cause.io_kind(),
            Self::Backlog { cause } => cause.io_kind(),
            _ => None,
        }
    }

    pub(crate) fn io(operation: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io {
            operation,
            path: path.into(),
            cause: Arc::new(cause),
        }
    }

    pub(crate) fn damaged(path: &Path, problem: &'static str) -> Self {
        Self::Damaged {
            path: path.into(),
            problem,
        }
    }
}

impl From<wal_framing::Error> for Error {
    fn from(error: wal_framing::Error) -> Self {
        Self::Log(error)
    }
}

/// What is wrong with an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Flaw {
    /// This build does not know the opcode.
    #[error("unknown opcode {0:#04x}")]
    UnknownOpcode(u8),
    /// The entry is too short for its header.
    #[error("the entry is too short for its header")]
    ShortHeader,
    /// A length inside the entry reaches past its end.
    #[error("the text runs past the entry's end")]
    TextPastEnd,
    /// The log ends inside the entry.
    #[error("the entry runs past the end, so nothing from there on is read")]
    CutOff,
    /// The entry has bytes after its last field.
    #[error("the entry has surplus bytes")]
    Surplus,
    /// Text is not UTF-8.
    #[error("the text is not UTF-8")]
    InvalidUtf8,
    /// A field holds something that no writer accepts.
    #[error("the entry holds an invalid value")]
    InvalidValue,
}
