//! Group commit for any kind of work: threads queue requests, and one of them commits them all.
//!
//! ```
//! use wal_framing::group::{Combiner, Committer};
//!
//! struct Total(u64);
//!
//! impl Committer for Total {
//!     type Request = u64;
//!     type Response = u64;
//!
//!     fn commit(&mut self, group: Vec<u64>) -> Vec<u64> {
//!         // One `Writer::append` for the whole group would go here.
//!         group.iter().map(|amount| { self.0 += amount; self.0 }).collect()
//!     }
//! }
//!
//! let total = Combiner::new(Total(0), 1024);
//! assert_eq!(total.submit(5)?, 5);
//! assert_eq!(total.lock()?.0, 5);
//! # Ok::<(), wal_framing::group::SubmitError>(())
//! ```

mod combiner;
mod contract;
mod queue;
mod slot;
mod turn;

pub use combiner::Combiner;
pub use contract::{Committer, SubmitError};
pub use turn::Guard;
