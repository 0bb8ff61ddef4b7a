#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod error;
mod invalidate;
mod retry;

pub use error::{BoxError, Cause, Incomplete, RefreshError};
pub use invalidate::{Invalidate, NoOp};
pub use retry::Retry;
