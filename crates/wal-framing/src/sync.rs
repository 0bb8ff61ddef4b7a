//! The threads, locks and clock that group commit stands on. Its schedule-exploring test builds
//! the same source over its own version of this module.

pub(crate) use std::sync::{Mutex, MutexGuard};
pub(crate) use std::thread;
pub(crate) use std::time::Instant;
