//! A simulated disk, for testing what code does when a real one misbehaves.
//!
//! It keeps written and durable state apart, and is as hostile as a disk is allowed to be:
//!
//! - At a power cut, each unsynced 512-byte sector is kept, dropped or garbled. Garbling touches
//!   only the bytes that were being written. An unsynced size is kept, dropped or left between.
//! - Each unsynced create, rename or removal is kept or lost, in any combination.
//! - A failed sync leaves its sectors readable, yet no later sync writes them.
//! - Any call can fail, writes can be short, the disk can fill up and a sync can hang.
//!
//! The same seed and the same calls give the same run.
//!
//! ```
//! use std::sync::Arc;
//! use wal_framing::sim::{SimDisk, Survival};
//! use wal_framing::{Expected, Log, LogDir};
//!
//! let disk = SimDisk::new(7);
//! let directory = LogDir::on(Arc::new(disk.clone()), "/log");
//! let log = Log::open_in(directory, Expected::default(), |_| {})?;
//! log.append("acknowledged")?;
//! disk.cut_power_at(disk.calls() + 1); // after the next write, during its sync
//! assert!(log.append("in flight").is_err());
//!
//! for seed in 0..20 {
//!     let directory = LogDir::on(Arc::new(disk.after_power_cut(Survival::Random(seed))), "/log");
//!     assert!((1..=2).contains(&directory.verify(Expected::default())?.frames));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod calls;
mod content;
mod disk;
mod faults;
mod names;
mod state;
mod survival;

pub use disk::SimDisk;
pub use faults::{Hang, Operation};
pub use survival::{Survival, Unsynced};
