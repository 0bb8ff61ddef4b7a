#![doc = include_str!("../README.md")]

mod directory;
mod error;
mod files;
pub mod frame;
pub mod group;
mod header;
mod lock;
mod log;
mod read;
#[cfg(feature = "simulation")]
pub mod sim;
pub mod storage;
mod sync;
mod write;

pub use directory::LogDir;
pub use error::{AppendError, Error, Result};
pub use lock::WriterLock;
pub use log::Log;
pub use read::{Entry, Expected, Loss, Reader, Report, Salvage, TornTail};
pub use write::{Recovery, Writer};
