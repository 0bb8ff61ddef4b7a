//! Tests of the public interface, one scenario to a module.
#![allow(clippy::unwrap_used, clippy::expect_used)]

mod filter_syntax;
mod query_syntax;
