//! A buffer that holds one record at a time, and counts lines.

use std::io::{ErrorKind, Read};

use bm25_wal::limits;
use memchr::{memchr_iter, memchr2, memchr2_iter};

use super::Problem;
use super::decode::{Source, Stream};

const READ_BYTES: usize = 128 << 10;

/// The longest record without escapes: a document, with room for its id and punctuation.
const RECORD_BYTES: usize = limits::DOCUMENT_BYTES + (1 << 20);

/// The most bytes that JSON spends on one byte of text, as in `\u0000`.
const ESCAPE_BYTES: usize = 6;

/// Offsets count from the first byte not yet taken. Nothing is read until an offset asks for it,
/// so a record on a pipe is delivered without waiting for the next.
pub(super) struct Window {
    stream: Stream,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    at_end: bool,
    limit_bytes: usize,
    lines: Lines,
}

/// Counts LF, CRLF and CR as one line end each.
#[derive(Default)]
pub(super) struct Lines {
    ended: u64,
    after_cr: bool,
}

impl Lines {
    pub(super) fn pass(&mut self, bytes: &[u8]) -> &Self {
        for at in memchr2_iter(b'\n', b'\r', bytes) {
            let before = at.checked_sub(1).and_then(|before| bytes.get(before));
            let after_cr = before.map_or(self.after_cr, |&byte| byte == b'\r');
            self.ended += u64::from(!(after_cr && bytes.get(at) == Some(&b'\n')));
        }
        self.after_cr = bytes.last().map_or(self.after_cr, |&byte| byte == b'\r');
        self
    }

    pub(super) fn current(&self) -> u64 {
        self.ended + 1
    }
}

impl Window {
    pub(super) fn new(stream: Stream) -> Self {
        Self {
            stream,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            at_end: false,
            limit_bytes: RECORD_BYTES,
            lines: Lines::default(),
        }
    }

    pub(super) fn line(&self) -> u64 {
        self.lines.current()
    }

    pub(super) fn pending(&self) -> &[u8] {
        self.buffer.get(self.start..self.end).unwrap_or_default()
    }

    pub(super) fn byte(&mut self, at: usize) -> Result<Option<u8>, Problem> {
        while at >= self.pending().len() && self.fill()? {}
        Ok(self.pending().get(at).copied())
    }

    /// The first offset from `from` on that `search` finds, or `None` at the end of the input.
    pub(super) fn find(
        &mut self,
        mut from: usize,
        search: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<Option<usize>, Problem> {
        loop {
            if let Some(found) = self.pending().get(from..).and_then(&search) {
                return Ok(Some(from + found));
            }
            from = from.max(self.pending().len());
            if !self.fill()? {
                return Ok(None);
            }
        }
    }

    /// The length of the current line, without its end.
    pub(super) fn line_bytes(&mut self) -> Result<usize, Problem> {
        let end = self.find(0, |bytes| memchr2(b'\n', b'\r', bytes))?;
        Ok(end.unwrap_or(self.pending().len()))
    }

    /// Drops bytes up to the first that `search` finds, however far that is, and gives it.
    pub(super) fn skip_to(
        &mut self,
        search: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<Option<u8>, Problem> {
        loop {
            let found = search(self.pending());
            self.take(found.unwrap_or(self.pending().len()));
            if found.is_some() || !self.fill()? {
                return Ok(self.pending().first().copied());
            }
        }
    }

    pub(super) fn take(&mut self, count: usize) -> &[u8] {
        let taken = self.start..self.end.min(self.start + count);
        self.start = taken.end;
        self.limit_bytes = RECORD_BYTES;
        let taken = self.buffer.get(taken).unwrap_or_default();
        self.lines.pass(taken);
        taken
    }

    pub(super) fn take_text(&mut self, count: usize) -> Result<&str, Problem> {
        let source: Source = self.stream.source;
        source
            .text(self.take(count))
            .map_err(|_| source.malformed())
    }

    /// Reads once more. False at the end of the input.
    fn fill(&mut self) -> Result<bool, Problem> {
        if self.at_end {
            return Ok(false);
        }
        self.check_limit()?;
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if self.buffer.len() < self.end + READ_BYTES {
            self.buffer.resize(self.end + READ_BYTES, 0);
        }
        let free = self.buffer.get_mut(self.end..self.end + READ_BYTES);
        match self.stream.reader.read(free.unwrap_or_default()) {
            Ok(0) => self.at_end = true,
            Ok(count) => self.end += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
        Ok(!self.at_end)
    }

    /// Escapes earn a record more room, so that any document that was exported can be added.
    fn check_limit(&mut self) -> Result<(), Problem> {
        let pending = self.pending();
        let length = pending.len();
        if length > self.limit_bytes {
            let escapes = memchr_iter(b'\\', pending).count() * (ESCAPE_BYTES - 1);
            let room = RECORD_BYTES + escapes + memchr_iter(b'"', pending).count() / 2;
            self.limit_bytes = room.min(RECORD_BYTES * ESCAPE_BYTES);
        }
        if length > self.limit_bytes {
            return Err(Problem::Endless);
        }
        Ok(())
    }
}
