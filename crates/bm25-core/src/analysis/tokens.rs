//! The two forms that analysed text takes: packed for indexing, and owned for queries.

use std::ops::Range;

const TERM_BYTES: usize = u8::MAX as usize;

/// The longest start of `term` that fits in a term.
pub(super) fn cut(term: &str) -> &str {
    &term[..term.floor_char_boundary(TERM_BYTES)]
}

/// One term of a text, as [`Analyzer::words`](super::Analyzer::words) reports it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Word {
    /// What the index holds: folded, stemmed if there is a language, and 1 to 255 bytes long.
    pub term: String,
    /// The bytes of the original text that it came from.
    pub range: Range<usize>,
    /// Its place in the text, counting from 0.
    pub position: u32,
    /// Whether it shares the position of the word before it, as a pair of characters does with
    /// its first one. A stacked word does not count towards the text's length.
    pub stacked: bool,
    /// Whether it is a stop word of the analyser's language.
    pub stop: bool,
}

/// The terms of a document, in buffers that are reused for the next one.
///
/// Offsets are 32 bits wide, so the buffers must be cleared between documents.
#[derive(Default)]
pub(crate) struct Tokens {
    /// The terms, with gaps between them.
    pub bytes: Vec<u8>,
    pub spans: Vec<Span>,
}

/// Where a term lies in [`Tokens::bytes`]. It is valid UTF-8, and never empty.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u8,
    /// See [`Word::stacked`].
    pub stacked: bool,
}

impl Tokens {
    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
    }

    #[inline]
    pub(crate) fn term(&self, span: Span) -> &[u8] {
        &self.bytes[span.start as usize..][..usize::from(span.len)]
    }

    /// Adds an ASCII term that is already in the buffer.
    #[inline]
    pub(super) fn push_in_place(&mut self, start: usize, len: usize) {
        self.spans.push(Span {
            start: start as u32,
            len: len.min(TERM_BYTES) as u8,
            stacked: false,
        });
    }
}

/// A term on its way to a [`Sink`]. Its fields are those of [`Word`].
pub(super) struct Token<'a> {
    pub term: &'a [u8],
    pub range: Range<usize>,
    pub stacked: bool,
    pub stop: bool,
}

impl<'a> Token<'a> {
    pub(super) fn to_term(&self) -> String {
        // Analysis gives only UTF-8.
        str::from_utf8(self.term).unwrap_or_default().into()
    }

    /// The ASCII word at `range` of a lower-case text.
    #[inline]
    pub(super) fn ascii(lower: &'a str, range: Range<usize>) -> Self {
        Self {
            term: &lower.as_bytes()[range.start..range.end.min(range.start + TERM_BYTES)],
            range,
            stacked: false,
            stop: false,
        }
    }
}

/// Collects terms.
pub(super) trait Sink {
    fn accept(&mut self, token: Token<'_>);
}

impl Sink for Tokens {
    #[inline]
    fn accept(&mut self, token: Token<'_>) {
        self.spans.push(Span {
            start: self.bytes.len() as u32,
            len: token.term.len() as u8,
            stacked: token.stacked,
        });
        self.bytes.extend_from_slice(token.term);
    }
}

impl Sink for Vec<Word> {
    fn accept(&mut self, token: Token<'_>) {
        let step = u32::from(!token.stacked);
        self.push(Word {
            term: token.to_term(),
            range: token.range,
            position: self.last().map_or(0, |last| last.position + step),
            stacked: token.stacked,
            stop: token.stop,
        });
    }
}

impl<F: FnMut(Token<'_>)> Sink for F {
    #[inline]
    fn accept(&mut self, token: Token<'_>) {
        self(token);
    }
}
