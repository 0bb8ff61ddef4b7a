//! The written forms of queries and filters.
#![deny(clippy::indexing_slicing)]

mod cursor;
mod parse_filter;
mod parse_query;
mod write_filter;
mod write_query;
