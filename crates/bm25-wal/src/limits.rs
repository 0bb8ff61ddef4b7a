//! The sizes past which input is refused.

pub use bm25_core::limits::*;

/// The largest batch, as [`Batch::size_bytes`](crate::Batch::size_bytes) counts it, together with
/// the removals that its filters stand for.
pub const BATCH_BYTES: usize = 1 << 30;
/// The most commit metadata in one batch.
pub const METADATA_BYTES: usize = 64 << 10;
/// The longest token.
pub const TOKEN_BYTES: usize = 1 << 10;
