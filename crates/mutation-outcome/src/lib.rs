#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod cause;
mod error;
mod evidence;
mod message;
mod outcome;
mod verdict;

pub use cause::Cause;
pub use error::MutationError;
pub use evidence::{Evidence, Interruption, NotSent, Status};
pub use message::Message;
pub use outcome::{ErrorKind, Outcome};
pub use verdict::{Obligation, Verdict, classify};
