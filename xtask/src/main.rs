//! Development tasks of the workspace. Run `cargo xtask --help`.
#![forbid(unsafe_code)]
#![allow(clippy::print_stderr, clippy::print_stdout, reason = "a command")]

mod ci;
mod corpus;
mod forward;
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
    /// Print nDCG@10 for judged collections in BEIR layout
    Relevance(forward::Args),
    /// Check, version, package and tag a release (a dry run unless told otherwise)
    Release(release::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => forward::run("benches/compare", &args),
        Task::Ci(args) => ci::run(&args),
        Task::Corpus(args) => corpus::run(&args),
        Task::Relevance(args) => forward::run("xtask/relevance", &args),
        Task::Release(args) => release::run(&args),
    }
}
