//! Tantivy.

mod reader;
mod schema;
mod tokens;
mod translate;
mod writer;

pub use reader::{Prepared, Reader, search_shards};
pub use writer::{Tuning, Writer, build};
