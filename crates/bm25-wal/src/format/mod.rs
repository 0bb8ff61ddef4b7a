//! Encoders and decoders of what this crate stores. No I/O.
#![deny(clippy::indexing_slicing)]

pub(crate) mod entry;
pub(crate) mod manifest;
pub(crate) mod record;
pub(crate) mod wire;
