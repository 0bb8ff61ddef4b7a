//! The log's promises, one scenario a module.
#![allow(clippy::expect_used, clippy::unwrap_used)]

mod codec;
mod combiner;
mod crashes;
mod damage;
mod failed_writes;
mod format;
mod readers;
mod real_disk;
mod salvage;
mod schedules;
mod simulated_disk;
mod support;
mod torn_tails;
mod truncation;

// Group commit's own source, built again over threads whose schedule the test chooses.
#[allow(dead_code, unreachable_pub, unused_imports)]
#[path = "../../src/group/mod.rs"]
mod group;
mod sync;
