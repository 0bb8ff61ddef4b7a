//! Work on an index's files that needs no open index.

mod check;
mod listing;
mod loss;
mod repair;

pub use check::{CheckReport, check};
pub use listing::{LogRecord, LogRecords, read_log};
pub use loss::{Loss, RepairReport};
pub use repair::repair;
