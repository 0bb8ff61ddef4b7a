//! Reading a log: strictly ([`Reader`]), or for whatever is left of it ([`Salvage`]).
#![deny(clippy::indexing_slicing)]

mod chain;
mod decision;
mod reader;
mod report;
mod salvage;
mod scanner;

pub use reader::Reader;
pub(crate) use reader::{Place, Tail};
pub use report::{Entry, Expected, Report, TornTail};
pub use salvage::{Loss, Salvage};
