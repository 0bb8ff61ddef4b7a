#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod analysis;
mod bitmap;
mod build;
mod change;
mod deletions;
mod document;
mod error;
mod expansion;
mod fields;
mod filter;
mod id;
mod index;
mod lengths;
pub mod limits;
mod memtable;
mod merge;
mod occurrences;
mod part;
mod picks;
mod postings;
mod prepared;
mod query;
pub mod raw;
mod search;
mod segment;
mod settings;
mod simd;
mod snapshot;
mod snippet;
mod source;
mod syntax;
mod varint;
mod writer;

pub use analysis::{Analyzer, Language, Tokenize, UnknownLanguage, Word};
pub use change::Change;
pub use document::{Document, Member, Value};
pub use error::{Error, Result};
pub use filter::Filter;
pub use id::DocId;
pub use index::Index;
pub use query::Query;
pub use search::{Bm25, Explanation, Hit, Search, Statistics};
pub use settings::Settings;
pub use snapshot::Snapshot;
pub use snippet::{Highlighter, Snippet};
