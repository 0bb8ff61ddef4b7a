//! Reading a bare log, one entry at a time.
#![deny(clippy::indexing_slicing)]

use std::io::{self, Read};
use std::path::Path;

use bm25_core::Change;

use crate::format::entry::{Dialect, Entry, LENGTH_BYTES, decode_body};
use crate::{Error, Flaw, Result, Skipped, limits};

/// The largest document and its header. The rest of a longer entry can only be surplus.
const MOST_BODY_BYTES: u64 = limits::DOCUMENT_BYTES as u64 + 64;

/// What replaying a bare log did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Replay {
    /// The additions and removals applied.
    pub applied: u64,
    /// The first 1,000 entries that were skipped.
    pub skipped: Vec<Skipped>,
    /// How many were skipped in all.
    pub skipped_entries: u64,
}

pub(crate) struct Scan<'a, R> {
    input: R,
    path: &'a Path,
    size_bytes: u64,
    /// The end of the last whole entry.
    pub(crate) offset: u64,
    body: Vec<u8>,
    pub(crate) report: Replay,
}

impl<'a, R: Read> Scan<'a, R> {
    pub(crate) fn new(input: R, size_bytes: u64, path: &'a Path) -> Self {
        Self {
            input,
            path,
            size_bytes,
            offset: 0,
            body: Vec::new(),
            report: Replay::default(),
        }
    }

    /// Reads the next whole entry's body, and gives the body's full length.
    pub(crate) fn next_body(&mut self) -> Result<Option<u64>> {
        self.read_body().map_err(Error::io("read", self.path))
    }

    fn read_body(&mut self) -> io::Result<Option<u64>> {
        let Some(left_bytes) = (self.size_bytes - self.offset).checked_sub(LENGTH_BYTES as u64)
        else {
            return Ok(None);
        };
        let mut length = [0; LENGTH_BYTES];
        self.input.read_exact(&mut length)?;
        let length = u64::from(u32::from_le_bytes(length));
        if length > left_bytes {
            return Ok(None);
        }
        self.body.resize(length.min(MOST_BODY_BYTES) as usize, 0);
        self.input.read_exact(&mut self.body)?;
        let surplus_bytes = length.saturating_sub(MOST_BODY_BYTES);
        io::copy(
            &mut self.input.by_ref().take(surplus_bytes),
            &mut io::sink(),
        )?;
        self.offset += LENGTH_BYTES as u64 + length;
        Ok(Some(length))
    }

    /// Call it until it gives `None`, and no further.
    pub(crate) fn next_change(&mut self) -> Result<Option<Change>> {
        loop {
            let offset = self.offset;
            let Some(length) = self.next_body()? else {
                if offset < self.size_bytes {
                    self.skip(offset, Flaw::CutOff);
                }
                return Ok(None);
            };
            let flaw = match decode_body(&self.body, Dialect::Bare) {
                Ok(Entry::Change(change)) => {
                    change.validate()?;
                    self.report.applied += 1;
                    return Ok(Some(change));
                }
                Ok(Entry::Unknown { opcode }) => Flaw::UnknownOpcode(opcode),
                Err(Flaw::TextPastEnd) if length > MOST_BODY_BYTES => Flaw::InvalidValue,
                Err(flaw) => flaw,
                Ok(_) => Flaw::InvalidValue,
            };
            if let Flaw::InvalidUtf8 | Flaw::InvalidValue = flaw {
                let path = self.path.into();
                return Err(Error::MalformedBareLog { path, offset, flaw });
            }
            self.skip(offset, flaw);
        }
    }

    fn skip(&mut self, offset: u64, reason: Flaw) {
        let Replay {
            skipped,
            skipped_entries,
            ..
        } = &mut self.report;
        Skipped { offset, reason }.report(skipped, skipped_entries);
    }
}
