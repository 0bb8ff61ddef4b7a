//! Finds frames in one file, through a window whose size is bounded by the largest frame.

use std::io::ErrorKind;
use std::ops::RangeBounds;
use std::path::Path;

use super::report::Entry;
use crate::error::{Context, Result};
use crate::files::{Files, OpenFile};
use crate::frame::{Codec, HEADER_BYTES, Header};
use crate::header::{FileHeader, NUMBER_LIMIT};

/// Reads start small, so that finding nothing new is cheap, and double up to a size that still
/// fits the processor's cache.
const FIRST_READ_BYTES: usize = 4 << 10;
const LARGEST_READ_BYTES: usize = 128 << 10;

/// No file holds this many frames, so most bytes are ruled out as a header without a checksum.
const SEARCH_SPAN: u64 = 1 << 40;

pub(crate) struct Scanner {
    file: OpenFile,
    codec: Codec,
    buffer: Vec<u8>,
    /// The first `window_bytes` of the buffer mirror the file from `window_offset`.
    window_offset: u64,
    window_bytes: usize,
    read_bytes: usize,
}

impl Scanner {
    pub(crate) fn new(file: OpenFile) -> Self {
        let codec = Codec::new(file.header.salt);
        Self {
            file,
            codec,
            buffer: Vec::new(),
            window_offset: 0,
            window_bytes: 0,
            read_bytes: FIRST_READ_BYTES,
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.file.path
    }

    pub(crate) fn file_header(&self) -> &FileHeader {
        &self.file.header
    }

    pub(crate) fn size_bytes(&self) -> Result<u64> {
        self.file
            .handle
            .size_bytes()
            .context("measure", self.path())
    }

    /// Goes on with whatever file has this one's name now.
    pub(crate) fn reopen(&mut self, files: &Files) -> Result<()> {
        self.file.handle = files.handle(self.file.header.number)?;
        Ok(())
    }

    /// Drops what has been read, since a writer may have changed it.
    pub(crate) fn forget(&mut self) {
        (self.buffer, self.window_bytes, self.read_bytes) = (Vec::new(), 0, FIRST_READ_BYTES);
    }

    /// What the window holds from `offset` on.
    #[inline]
    fn window(&self, offset: u64) -> &[u8] {
        let start = usize::try_from(offset.wrapping_sub(self.window_offset)).unwrap_or(usize::MAX);
        self.buffer
            .get(start..self.window_bytes)
            .unwrap_or_default()
    }

    /// Brings `size_bytes` from `offset` into the window, and says whether the file has that many.
    #[inline]
    fn load(&mut self, offset: u64, size_bytes: u64) -> Result<bool> {
        if self.window(offset).len() as u64 >= size_bytes {
            return Ok(true);
        }
        self.read(offset, size_bytes)
    }

    #[cold]
    fn read(&mut self, offset: u64, size_bytes: u64) -> Result<bool> {
        // No length is believed, and allocated for, beyond what the file holds.
        if size_bytes > LARGEST_READ_BYTES as u64 && offset + size_bytes > self.size_bytes()? {
            return Ok(false);
        }
        let wanted = usize::try_from(size_bytes)
            .unwrap_or(usize::MAX)
            .max(self.read_bytes);
        self.read_bytes = (2 * self.read_bytes).min(LARGEST_READ_BYTES);
        (self.window_offset, self.window_bytes) = (offset, 0);
        if self.buffer.len() < wanted {
            self.buffer = Vec::new();
            let reserved = self.buffer.try_reserve_exact(wanted);
            reserved
                .map_err(|_| ErrorKind::OutOfMemory.into())
                .context("read", self.path())?;
            self.buffer.resize(wanted, 0);
        }
        let (window, _) = self.buffer.split_at_mut(wanted);
        self.window_bytes = self
            .file
            .handle
            .read_up_to(window, offset)
            .context("read", &self.file.path)?;
        Ok(self.window_bytes as u64 >= size_bytes)
    }

    /// The intact header at `offset`, whatever its payload is like.
    #[inline]
    pub(crate) fn header_at(&mut self, offset: u64) -> Result<Option<Header>> {
        self.load(offset, HEADER_BYTES as u64)?;
        Ok(self
            .window(offset)
            .first_chunk()
            .and_then(|bytes| self.codec.parse(bytes)))
    }

    /// The header of the intact frame at `offset`, if its sequence number is one of `sequences`.
    #[inline]
    pub(crate) fn frame_at(
        &mut self,
        offset: u64,
        sequences: impl RangeBounds<u64>,
    ) -> Result<Option<Header>> {
        let Some(header) = self.header_at(offset)? else {
            return Ok(None);
        };
        let is_intact = sequences.contains(&header.sequence)
            && self.load(offset, header.frame_bytes())?
            && self
                .codec
                .is_intact(&header, self.entry(offset, &header).payload);
        Ok(is_intact.then_some(header))
    }

    /// The frame that the last call found at `offset`.
    #[inline]
    pub(crate) fn entry(&self, offset: u64, header: &Header) -> Entry<'_> {
        let body = self.window(offset).get(HEADER_BYTES..);
        let payload = body
            .and_then(|body| body.get(..header.payload_bytes()))
            .unwrap_or_default();
        Entry {
            sequence: header.sequence,
            payload,
            path: self.path(),
            offset,
        }
    }

    /// The first intact frame at or after `offset` that is numbered `least_sequence` or later.
    pub(crate) fn search(
        &mut self,
        mut offset: u64,
        least_sequence: u64,
    ) -> Result<Option<(u64, Header)>> {
        let sequences =
            least_sequence..least_sequence.saturating_add(SEARCH_SPAN).min(NUMBER_LIMIT);
        while self.load(offset, HEADER_BYTES as u64)? {
            let window = self.window(offset);
            let candidate = window.array_windows().position(|bytes| {
                sequences.contains(&Header::peek_sequence(bytes))
                    && self.codec.parse(bytes).is_some()
            });
            let Some(distance) = candidate else {
                offset += (window.len() + 1 - HEADER_BYTES) as u64;
                continue;
            };
            offset += distance as u64;
            match self.frame_at(offset, sequences.clone())? {
                Some(header) => return Ok(Some((offset, header))),
                None => offset += 1,
            }
        }
        Ok(None)
    }

    /// How far from `offset` the last byte that is not zero ends, looking at about `limit_bytes`.
    pub(crate) fn written_bytes(&mut self, offset: u64, limit_bytes: u64) -> Result<u64> {
        let (mut seen, mut written) = (0, 0);
        while seen < limit_bytes && self.load(offset + seen, 1)? {
            let window = self.window(offset + seen);
            // The fold vectorises and the search does not, so zeros take the fold alone.
            if window.iter().fold(0, |any, byte| any | byte) != 0 {
                written = seen
                    + window
                        .iter()
                        .rposition(|&byte| byte != 0)
                        .map_or(0, |last| last as u64 + 1);
            }
            seen += window.len() as u64;
        }
        Ok(written)
    }
}
