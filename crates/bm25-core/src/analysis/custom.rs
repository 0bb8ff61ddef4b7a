//! A user's own analysis.

use std::ops::Range;

use super::tokens::{Sink, Token, cut};

/// Splits text into terms, in place of the built-in analysis.
///
/// It is applied to documents and queries alike, and must always give the same terms for the
/// same text. See [`Analyzer::custom`](super::Analyzer::custom) for an example.
pub trait Tokenize: Send + Sync + 'static {
    /// Calls `emit` with each term in order, and the bytes of `text` that it came from.
    ///
    /// Each term takes the next position. An empty term is skipped, and a long one is cut at
    /// 255 bytes. Ranges serve only to highlight, and are moved to the nearest characters of
    /// `text` if they lie outside it or inside a character.
    fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str, Range<usize>));
}

pub(super) fn tokenize(tokenizer: &dyn Tokenize, text: &str, sink: &mut impl Sink) {
    tokenizer.tokenize(text, &mut |term, range| {
        if term.is_empty() {
            return;
        }
        let start = text.floor_char_boundary(range.start);
        sink.accept(Token {
            term: cut(term).as_bytes(),
            range: start..text.ceil_char_boundary(range.end.max(start)),
            stacked: false,
            stop: false,
        });
    });
}
