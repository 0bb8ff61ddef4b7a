//! The one handle that may change an index's files.

mod checkpoint;
mod commit;
mod engine;
mod filters;
mod handle;
mod merge;
mod request;
mod scheduler;
mod startup;

pub(crate) use handle::Writer;
