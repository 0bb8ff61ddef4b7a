//! Documents as runs of term numbers: the cheapest form to append to.

use std::borrow::Cow;
use std::ops::Range;

use super::analysed::Analysed;
use super::vocabulary::Vocabulary;
use crate::fields::{self, FieldNames, FieldSpan};
use crate::{DocId, Document};

/// A term's number, and in the top bit whether it shares the position of the token before it.
#[derive(Clone, Copy)]
pub(crate) struct Token(u32);

impl Token {
    #[inline(always)]
    fn term(self) -> usize {
        (self.0 & (u32::MAX >> 1)) as usize
    }

    /// Each token's term number and position.
    #[inline(always)]
    pub(crate) fn positioned(tokens: &[Token]) -> impl Iterator<Item = (usize, u32)> {
        let mut length = 0u32;
        tokens.iter().map(move |token| {
            length += !token.0 >> 31;
            (token.term(), length.saturating_sub(1))
        })
    }
}

pub(crate) struct Draft {
    pub(crate) vocabulary: Vocabulary,
    pub(crate) tokens: Vec<Token>,
    pub(crate) fields: FieldNames,
    spans: Vec<FieldSpan>,
}

/// One document of a draft.
pub(crate) struct Row<'a> {
    pub(crate) id: Cow<'a, DocId>,
    pub(crate) stored: Cow<'a, Document>,
    pub(crate) tokens: Range<usize>,
    pub(crate) length: u32,
    pub(crate) field_spans: Vec<u8>,
    /// Sorted and distinct.
    pub(crate) keys: Vec<Vec<u8>>,
}

impl Draft {
    pub(crate) fn new(expected_tokens: usize) -> Self {
        Self {
            // Heaps' law, with the constants of English prose.
            vocabulary: Vocabulary::new(
                (32 * expected_tokens.isqrt()).min(expected_tokens).max(16),
            ),
            tokens: Vec::with_capacity(expected_tokens),
            fields: FieldNames::default(),
            spans: Vec::new(),
        }
    }

    pub(crate) fn add<'a>(
        &mut self,
        id: Cow<'a, DocId>,
        stored: Cow<'a, Document>,
        analysed: &mut Analysed,
    ) -> Row<'a> {
        let first = self.tokens.len();
        self.tokens.extend(analysed.tokens.spans.iter().map(|span| {
            Token(self.vocabulary.intern(&analysed.tokens, *span) | u32::from(span.stacked) << 31)
        }));
        self.spans.clear();
        self.spans
            .extend(analysed.fields().map(|(name, length)| FieldSpan {
                field: self.fields.number(name),
                length,
            }));
        let mut field_spans = Vec::new();
        fields::encode_spans(&self.spans, &mut field_spans);
        Row {
            id,
            stored,
            tokens: first..self.tokens.len(),
            length: self.spans.iter().map(|span| span.length).sum(),
            field_spans,
            keys: std::mem::take(&mut analysed.keys),
        }
    }
}
