//! Tests of the public interface, one scenario to a module.
#![allow(clippy::unwrap_used, clippy::expect_used)]

mod against_model;
mod bad_searches;
mod filter_syntax;
mod history;
mod query_syntax;
mod scores;
mod snippets;
mod words;
