//! Tantivy, with a tokeniser that gives our tokens on all but rare characters.

mod reader;
mod schema;
mod translate;
mod writer;

pub use reader::{Prepared, Reader, search_shards};
pub use writer::{Tuning, Writer, build};
