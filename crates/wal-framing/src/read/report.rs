//! What a read is told beforehand, and what it tells.

use std::path::{Path, PathBuf};

/// What the log's owner has recorded about it elsewhere, so that losses at either end are noticed.
///
/// The default expects nothing, and reads from the oldest file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Expected {
    /// The first frame wanted. Files that end before it are not even opened.
    pub first_sequence: Option<u64>,
    /// A file that once was the newest. It, or a later one, must exist.
    pub newest_file: Option<u64>,
    /// A frame that is known to have been synced, such as the last at a clean close.
    pub synced_through: u64,
}

impl Expected {
    /// No frame is numbered 0, so asking for that is asking for the first.
    pub(crate) fn first_wanted(&self) -> Option<u64> {
        self.first_sequence.map(|sequence| sequence.max(1))
    }

    /// A frame that the owner no longer wants was synced too.
    pub(crate) fn vouches_through(&self) -> u64 {
        self.synced_through
            .max(self.first_sequence.unwrap_or(0).saturating_sub(1))
    }
}

/// A verified frame of a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// Its number. The first frame of a new log is 1.
    pub sequence: u64,
    /// The bytes that were appended.
    pub payload: &'a [u8],
    /// The file that holds it.
    pub path: &'a Path,
    /// Where in the file its header starts.
    pub offset: u64,
}

/// What reading a log has found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many frames were read, not counting those before the first one wanted.
    pub frames: u64,
    /// The number of the last frame, even if it has been truncated away; 0 for a new log.
    pub last_sequence: u64,
    /// The last frame that something vouches for as synced.
    pub synced_through: u64,
    /// The remains of an unfinished write at the end of the log.
    pub torn_tail: Option<TornTail>,
    /// How many frames recovery copied to a new file because nothing vouched for them.
    pub copied_frames: u64,
}

/// Bytes after the last good frame that nothing says were ever synced.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TornTail {
    /// The file.
    pub path: PathBuf,
    /// Where the last good frame ends.
    pub offset: u64,
    /// From there to the last byte that is not zero.
    pub size_bytes: u64,
}
