//! Splits a table into rows and cells.
//!
//! The `csv` crate reads an unclosed quote as one cell that runs to the end of the file, without a
//! word, and reads `a, "b, c"` as three cells. Both would be silent misreads here.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2, memchr3};

use crate::input::window::Window;
use crate::input::{Problem, Stream};

/// No header is this wide, and a row of nothing but separators must not take a cell's memory each.
const MOST_CELLS: usize = 1 << 20;

pub(super) type Row<'a> = Vec<Cow<'a, str>>;

pub(super) struct Splitter {
    window: Window,
    delimiter: u8,
    /// The header's line, which files that were joined with `cat` have in front of each part.
    header: Vec<u8>,
    /// Where it last came again, until that is reported.
    pub(super) repeated_header: Option<u64>,
}

struct Span {
    bytes: Range<usize>,
    is_quoted: bool,
}

/// How many cells there are up to the last that is not empty.
pub(super) fn extent(row: &Row<'_>) -> usize {
    row.iter()
        .rposition(|cell| !cell.is_empty())
        .map_or(0, |last| last + 1)
}

impl Splitter {
    pub(super) fn new(stream: Stream, delimiter: u8) -> Self {
        let window = Window::new(stream);
        Self {
            window,
            delimiter,
            header: Vec::new(),
            repeated_header: None,
        }
    }

    /// The next row that is not blank, and its line.
    pub(super) fn next(&mut self) -> Option<(u64, Result<Row<'_>, Problem>)> {
        let found = self.skip_to_record().transpose()?;
        let line = self.window.line();
        Some((line, found.and_then(|()| self.row())))
    }

    /// Drops the rows that begin on or before the header's line. They must be readable all the same.
    pub(super) fn pass_through(&mut self, line: u64) -> Result<(), Problem> {
        while self.skip_blank_rows()?.is_some() && self.window.line() <= line {
            let length = self.window.line_bytes()?;
            let first_line = self
                .window
                .pending()
                .get(..length)
                .unwrap_or_default()
                .to_vec();
            // A lone name may well be a value too.
            let is_distinctive = extent(&self.row()?) > 1 && self.window.line() == line;
            self.header = if is_distinctive {
                first_line
            } else {
                Vec::new()
            };
        }
        Ok(())
    }

    fn skip_to_record(&mut self) -> Result<Option<()>, Problem> {
        while self.skip_blank_rows()?.is_some() {
            let length = self.window.line_bytes()?;
            if self.window.pending().get(..length) != Some(&self.header) {
                return Ok(Some(()));
            }
            self.repeated_header = Some(self.window.line());
            self.window.take(length);
        }
        Ok(None)
    }

    /// Drops lines of nothing but separators, spaces and quotes. `None` at the end of the input.
    fn skip_blank_rows(&mut self) -> Result<Option<()>, Problem> {
        let filler = [self.delimiter, b' ', b'\t'];
        let mut at = 0;
        loop {
            match self.window.byte(at)? {
                None => return Ok(None),
                Some(b'\n' | b'\r') => {
                    self.window.take(at + 1);
                    at = 0;
                }
                Some(b'"') if self.window.byte(at + 1)? == Some(b'"') => at += 2,
                Some(byte) if filler.contains(&byte) => at += 1,
                Some(_) => return Ok(Some(())),
            }
        }
    }

    fn row(&mut self) -> Result<Row<'_>, Problem> {
        let mut spans = Vec::new();
        let mut start = 0;
        let length = loop {
            let Some((span, end)) = self.cell(start)? else {
                let length = self.window.line_bytes()?;
                self.window.take(length);
                return Err(Problem::OpenQuote);
            };
            spans.push(span);
            if spans.len() > MOST_CELLS {
                return Err(Problem::Endless);
            }
            if self.window.byte(end)? != Some(self.delimiter) {
                break end;
            }
            start = end + 1;
        };
        let text = self.window.take_text(length)?;
        let cells = spans.into_iter().map(|Span { bytes, is_quoted }| {
            match text.get(bytes).unwrap_or_default() {
                cell if !is_quoted => cell.trim_ascii().into(),
                cell if cell.contains('"') => cell.replace("\"\"", "\"").into(),
                cell => cell.into(),
            }
        });
        Ok(cells.collect())
    }

    /// The cell at an offset, and the offset past it. `None` if its quote is left open.
    ///
    /// A cell such as `"Yes," she said` is not quoted, but begins with a quote. Many programs write
    /// tab-separated files with no quoting at all, so there a stray quote is always plain text.
    fn cell(&mut self, start: usize) -> Result<Option<(Span, usize)>, Problem> {
        let delimiter = self.delimiter;
        let first = self.past_spaces(start)?;
        if self.window.byte(first)? == Some(b'"') {
            let closing = self.closing_quote(first + 1)?;
            let bytes = first + 1..closing.unwrap_or(self.window.pending().len());
            let inside = self.window.pending().get(bytes.clone()).unwrap_or_default();
            let line_end = memchr2(b'\n', b'\r', inside);
            let later_lines = line_end.and_then(|at| inside.get(at..));
            let swallows_row =
                delimiter == b'\t' && later_lines.is_some_and(|lines| lines.contains(&b'\t'));
            if closing.is_some() && !swallows_row {
                let end = self.past_spaces(bytes.end + 1)?;
                let next = self.window.byte(end)?;
                if next.is_none_or(|byte| [delimiter, b'\n', b'\r'].contains(&byte)) {
                    let is_quoted = true;
                    return Ok(Some((Span { bytes, is_quoted }, end)));
                }
            }
            if delimiter != b'\t' && (closing.is_none() || line_end.is_some()) {
                return Ok(None);
            }
        }
        let end = self
            .window
            .find(start, |bytes| memchr3(delimiter, b'\n', b'\r', bytes))?;
        let end = end.unwrap_or(self.window.pending().len());
        let (bytes, is_quoted) = (start..end, false);
        Ok(Some((Span { bytes, is_quoted }, end)))
    }

    fn past_spaces(&mut self, mut at: usize) -> Result<usize, Problem> {
        while self.delimiter != b' ' && self.window.byte(at)? == Some(b' ') {
            at += 1;
        }
        Ok(at)
    }

    /// The first quote that is not doubled, if one comes within the longest record.
    fn closing_quote(&mut self, mut from: usize) -> Result<Option<usize>, Problem> {
        loop {
            match self.window.find(from, |bytes| memchr(b'"', bytes)) {
                Ok(Some(at)) if self.window.byte(at + 1)? == Some(b'"') => from = at + 2,
                Err(Problem::Endless) => return Ok(None),
                found => return found,
            }
        }
    }
}
