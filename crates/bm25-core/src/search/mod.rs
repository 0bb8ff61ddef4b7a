//! The query engine.
//!
//! A search is lowered to analysed terms, whose lists are opened in every part of the index. Their
//! live counts weigh the terms. Then each part in turn gets a tree of scorers, which feeds one
//! collector, and the collector's threshold prunes the rest of the work.

mod admission;
mod collect;
mod condition;
mod explain;
pub(crate) mod lower;
mod nesting;
pub(crate) mod node;
mod opened;
mod plan;
mod podium;
mod request;
mod scorer;
mod searcher;
mod statistics;

pub(crate) use admission::matching_ids;
pub use collect::Hit;
pub use explain::Explanation;
pub use request::{Bm25, Search};
pub(crate) use searcher::Searcher;
pub use statistics::Statistics;
