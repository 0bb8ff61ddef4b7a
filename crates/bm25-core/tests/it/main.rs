//! Tests of the public interface, one scenario to a module.
#![allow(clippy::unwrap_used, clippy::expect_used)]

mod against_model;
mod bad_searches;
mod fields;
mod filter_syntax;
mod history;
mod large_input;
mod merging;
mod pruning;
mod query_syntax;
mod raw_misuse;
mod scores;
mod sealing;
mod snippets;
mod words;
