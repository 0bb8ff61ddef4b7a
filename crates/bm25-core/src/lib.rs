//! An in-memory BM25 full-text index with exact scores.
#![forbid(unsafe_code)]

mod analysis;
mod change;
mod document;
mod error;
mod filter;
mod id;
pub mod limits;
mod query;
mod syntax;
mod varint;

pub use analysis::{Analyzer, Language, Tokenize, UnknownLanguage, Word};
pub use change::Change;
pub use document::{Document, Member, Value};
pub use error::{Error, Result};
pub use filter::Filter;
pub use id::DocId;
pub use query::Query;
