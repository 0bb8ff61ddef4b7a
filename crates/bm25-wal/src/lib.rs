#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

pub mod bare;
mod batch;
mod error;
mod follower;
mod format;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod index;
mod invalidation;
pub mod limits;
mod options;
mod outcome;
mod report;
mod resolution;
#[cfg(test)]
mod schedule_tests;
mod snapshot;
mod store;
mod sync;
mod token;
mod tools;
mod writer;

pub use batch::{Batch, Cancellation};
pub use error::{Error, Flaw, Result};
pub use format::entry::Entry;
pub use index::Index;
pub use invalidation::Invalidation;
pub use options::{Maintenance, Options};
pub use outcome::{Commit, MutationError};
pub use report::{Recovery, Skipped, Stats};
pub use resolution::{Resolution, Uncertainty};
pub use snapshot::Snapshot;
pub use token::Token;
pub use tools::{CheckReport, LogRecord, LogRecords, Loss, RepairReport, check, read_log, repair};

pub use bm25_core::{
    Analyzer, Bm25, Change, DocId, Document, Explanation, Filter, Highlighter, Hit, Language,
    Member, Query, Search, Settings, Snippet, Statistics, Tokenize, UnknownLanguage, Value, Word,
};
pub use bm25_core::{Error as IndexError, Index as MemoryIndex, Snapshot as CoreSnapshot};
pub use bytes::Bytes;
pub use mutation_outcome::Outcome;
pub use {bm25_core, mutation_outcome, refresh, wal_framing};
