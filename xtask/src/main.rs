//! Development tasks of the workspace. Run `cargo xtask --help`.
#![forbid(unsafe_code)]
#![allow(clippy::print_stderr, clippy::print_stdout, reason = "a command")]

mod ci;
mod corpus;
mod forward;
mod fuzz;
mod release;
mod workspace;

use clap::Parser;

/// Development tasks of the workspace
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Time the index beside Tantivy, SQLite FTS5 and okaywal
    Bench(forward::Args),
    /// Run the checks that a change must pass
    Ci(ci::Args),
    /// Make a benchmark corpus from Debian's dict-gcide and dict-wn
    Corpus(corpus::Args),
    /// Build the fuzz targets and run each for a while
    Fuzz(fuzz::Args),
    /// Print nDCG@10 for judged collections in BEIR layout
    Relevance(forward::Args),
    /// Check, version, package and tag a release (a dry run unless told otherwise)
    Release(release::Args),
    /// Crash the index at every I/O step of random workloads
    Simulate(forward::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => forward::run("benches/compare", &args),
        Task::Ci(args) => ci::run(&args),
        Task::Corpus(args) => corpus::run(&args),
        Task::Fuzz(args) => fuzz::run(&args),
        Task::Relevance(args) => forward::run("xtask/relevance", &args),
        Task::Release(args) => release::run(&args),
        Task::Simulate(args) => forward::run("xtask/simulate", &args),
    }
}
