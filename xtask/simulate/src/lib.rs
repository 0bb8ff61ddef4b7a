//! Runs a workload on the real index over a simulated disk, and crashes it at every I/O step.
//!
//! The disk remembers its state before each call that could change it. Each of those moments gets
//! a power cut or a kill, is recovered, and is compared with what the caller had been told by
//! then. Checkpoints and merges run inline, or on a thread that takes turns with the workload, so
//! a seed decides everything.
#![forbid(unsafe_code)]

mod background;
mod crash;
mod knowledge;
mod plan;
mod totals;
mod workload;

pub use plan::Plan;
pub use totals::Totals;
pub use workload::run;
