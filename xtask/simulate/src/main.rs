//! `cargo xtask simulate`.
#![forbid(unsafe_code)]
#![allow(clippy::print_stderr, clippy::print_stdout, reason = "a command")]

use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use simulate::{Plan, Totals};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(10);

/// Crash the index at every I/O step of random workloads, and check it against a model
#[derive(Parser)]
#[command(bin_name = "cargo xtask simulate")]
struct Args {
    /// Run whole workloads until this many crashes have been checked
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    crashes: u64,
    /// The seed of the first workload. Each later one takes the next
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (started, mut reported) = (Instant::now(), Instant::now());
    let (mut totals, mut seed) = (Totals::default(), args.seed);
    while totals.crashes < args.crashes {
        let plan = Plan::from_seed(seed)?;
        panic::catch_unwind(AssertUnwindSafe(|| simulate::run(&plan, &mut totals)))
            .unwrap_or_else(|_| Err(anyhow!("a panic, printed above")))
            .with_context(|| {
                let crashes = totals.crashes;
                format!(
                    "failed after {crashes} crashes; repeat it with `--seed {seed} --crashes 1`"
                )
            })?;
        seed = seed.wrapping_add(1);
        if reported.elapsed() >= PROGRESS_INTERVAL {
            eprintln!("{} of {} crashes", totals.crashes, args.crashes);
            reported = Instant::now();
        }
    }
    println!("{totals}");
    println!(
        "Every check passed, in {} s. The next seed is {seed}.",
        started.elapsed().as_secs()
    );
    Ok(())
}
