//! The two tokenisers that Tantivy is given.

use bm25_wal::{Analyzer, Language};
use tantivy::tokenizer::{
    AsciiFoldingFilter, LowerCaser, PreTokenizedStream, PreTokenizedString, SimpleTokenizer,
    TextAnalyzer, Token, Tokenizer,
};

use crate::engine::Layout;

/// Tantivy's own, for wherever tokenising is timed. It differs from ours on rare characters.
pub fn native() -> TextAnalyzer {
    TextAnalyzer::builder(SimpleTokenizer::default())
        .filter(LowerCaser)
        .filter(AsciiFoldingFilter)
        .build()
}

/// Ours, for the indexes that are searched, so that hit counts must be equal.
pub fn identical(layout: Layout) -> TextAnalyzer {
    TextAnalyzer::from(Ours(match layout {
        Layout::Stemmed => Analyzer::for_language(Language::English),
        _ => Analyzer::default(),
    }))
}

#[derive(Clone)]
struct Ours(Analyzer);

impl Tokenizer for Ours {
    type TokenStream<'a> = PreTokenizedStream;

    fn token_stream(&mut self, text: &str) -> PreTokenizedStream {
        let tokens = self.0.words(text).into_iter().map(|word| Token {
            offset_from: word.range.start,
            offset_to: word.range.end,
            position: word.position as usize,
            text: word.term,
            position_length: 1,
        });
        PreTokenizedString {
            text: String::new(),
            tokens: tokens.collect(),
        }
        .into()
    }
}
