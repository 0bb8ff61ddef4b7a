//! Splits a run of text into words, or into characters and pairs where a script has no spaces.

use std::ops::Range;

use super::cache::Folder;
use super::chars::{Class, classify, is_folded_spaceless};
use super::fold::Folding;
use super::tokens::{Sink, Token, cut};

/// The built-in analysis of one text.
pub(super) struct Splitter<'a> {
    text: &'a str,
    words: Folder,
    /// The terms of the last spaceless character and then of the current one.
    pair: String,
}

impl<'a> Splitter<'a> {
    pub(super) fn new(text: &'a str, folding: Folding) -> Self {
        Self {
            text,
            words: Folder::new(folding),
            pair: String::new(),
        }
    }

    /// Emits a range that is known to be one word.
    #[inline]
    pub(super) fn word(&mut self, range: Range<usize>, sink: &mut impl Sink) {
        let (term, stop) = self.words.fold(self.text, range.clone());
        if !term.is_empty() {
            sink.accept(Token {
                term,
                range,
                stacked: false,
                stop,
            });
        }
    }

    /// Emits the terms of a range that may hold any characters.
    #[inline(never)]
    pub(super) fn mixed(&mut self, run: Range<usize>, sink: &mut impl Sink) {
        let mut piece = (run.start, Class::Separator);
        let mut pair_start = None;
        // The space ends the last piece.
        let characters = self.text[run.clone()].char_indices();
        for (offset, c) in characters.chain([(run.len(), ' ')]) {
            let class = classify(c);
            let (start, current) = piece;
            if class == Class::Extender || (class == current && class != Class::Spaceless) {
                continue;
            }
            let end = run.start + offset;
            if current == Class::Spaced {
                self.word(start..end, sink);
            }
            pair_start = (current == Class::Spaceless
                && self.character(start..end, pair_start, sink))
            .then_some(start);
            piece = (end, class);
        }
    }

    /// Emits the pair that ends with this character, if one starts before it, and then the
    /// character. Returns whether the character has a term.
    fn character(
        &mut self,
        range: Range<usize>,
        pair_start: Option<usize>,
        sink: &mut impl Sink,
    ) -> bool {
        if pair_start.is_none() {
            self.pair.clear();
        }
        let first_bytes = self.pair.len();
        let original = &self.text[range.clone()];
        if original.chars().all(is_folded_spaceless) {
            self.pair.push_str(original);
        } else {
            let term = self.words.fold(self.text, range.clone()).0;
            self.pair.push_str(&String::from_utf8_lossy(term));
        }
        if self.pair.len() == first_bytes {
            return false;
        }
        if let Some(start) = pair_start {
            sink.accept(Token {
                term: cut(&self.pair).as_bytes(),
                range: start..range.end,
                stacked: true,
                stop: false,
            });
            self.pair.drain(..first_bytes);
        }
        sink.accept(Token {
            term: self.pair.as_bytes(),
            range,
            stacked: false,
            stop: false,
        });
        true
    }
}
