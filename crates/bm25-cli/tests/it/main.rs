//! Drives the real `bm25` binary.
#![allow(
    clippy::unwrap_used,
    reason = "a helper that fails should fail its test"
)]

mod bad_records;
mod batches;
mod exit_status;
mod folders;
mod help;
mod json_files;
mod kill;
mod maintenance;
mod queries;
mod random_input;
mod round_trip;
mod sandbox;
mod search;
mod tables;
mod terminal;
mod text_encodings;
mod tokens;
