//! Turns text into terms.

mod analyzer;
mod cache;
mod chars;
mod custom;
mod fold;
mod language;
mod runs;
mod split;
mod stop_words;
#[cfg(test)]
mod tests;
mod tokens;

pub use analyzer::Analyzer;
pub use custom::Tokenize;
pub use language::{Language, UnknownLanguage};
pub use tokens::Word;
pub(crate) use tokens::{Span, Tokens};
