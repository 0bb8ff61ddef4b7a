//! The decision table: what it means that the next frame is not there.
//!
//! | Something says that it was synced | What follows | Verdict |
//! |---|---|---|
//! | a later file, the file's header, the owner or a later frame | anything | corrupt |
//! | nothing | zeros, or the end of the file | the end of the log |
//! | nothing | anything else | a torn tail |
//!
//! A read error is none of these, and is passed on. Missing files are decided in `chain`, and
//! newer versions in `header`.

use super::scanner::Scanner;
use crate::error::Result;
use crate::frame::HEADER_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    End,
    Torn { size_bytes: u64 },
    Corrupt,
}

/// A place where frame `sequence` would start, and does not.
pub(super) struct Gap {
    pub(super) offset: u64,
    pub(super) sequence: u64,
    pub(super) has_close_mark: bool,
    pub(super) synced_through: u64,
    /// After this many zeros, take the rest for zeros too.
    pub(super) horizon_bytes: u64,
}

pub(super) fn decide(scanner: &mut Scanner, gap: &Gap) -> Result<Verdict> {
    if gap.sequence <= gap.synced_through {
        return Ok(Verdict::Corrupt);
    }
    let mark_bytes = if gap.has_close_mark {
        HEADER_BYTES as u64
    } else {
        0
    };
    let written_bytes = scanner.written_bytes(gap.offset + mark_bytes, gap.horizon_bytes)?;
    if written_bytes == 0 {
        return Ok(Verdict::End);
    }
    // An unsynced group reaches the disk in any order, so a later frame proves nothing by being
    // there. It must say that this one was synced.
    let mut offset = gap.offset;
    while let Some((found_at, header)) = scanner.search(offset, gap.sequence)? {
        if header.synced_through() >= gap.sequence {
            return Ok(Verdict::Corrupt);
        }
        offset = found_at + header.frame_bytes();
    }
    Ok(Verdict::Torn {
        size_bytes: mark_bytes + written_bytes,
    })
}
