//! Builds the fuzz targets, gives them seeds, and runs each for a while.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::workspace;

/// Below this, compiling takes longer than fuzzing, so the build is optimised less.
const BRIEF_SECONDS: u32 = 30;

const SEEDS: u64 = 48;
const SEED_SIZES_BYTES: [usize; 4] = [16, 64, 256, 1024];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The targets to run [default: all]
    targets: Vec<String>,
    /// How long to run each
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// A sanitizer to build with, such as `address`
    #[arg(long, value_name = "NAME", default_value = "none")]
    sanitizer: String,
}

pub(crate) fn run(
    Args {
        targets,
        seconds,
        sanitizer,
    }: &Args,
) -> Result<()> {
    let shell = workspace::shell()?;
    let known = cmd!(shell, "cargo fuzz list")
        .read()
        .context("this needs `cargo install cargo-fuzz`")?;
    let mut chosen: Vec<&str> = known.lines().collect();
    for target in targets {
        ensure!(
            chosen.contains(&target.as_str()),
            "there is no target {target:?}, only {}",
            chosen.join(", ")
        );
    }
    chosen.retain(|name| targets.is_empty() || targets.iter().any(|target| target == name));

    if *seconds < BRIEF_SECONDS {
        shell.set_var("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1");
    }
    let build = &["--sanitizer", sanitizer, "--codegen-units", "16"];
    if targets.is_empty() {
        cmd!(shell, "cargo fuzz build {build...}").run()?;
    }
    // A brief run is a check that should repeat. With 0, libFuzzer picks a seed of its own.
    let seed = format!("-seed={}", u8::from(*seconds < BRIEF_SECONDS));
    let time_limit = format!("-max_total_time={seconds}");
    for target in chosen {
        write_seeds(&shell, &Path::new("fuzz/corpus").join(target))?;
        cmd!(
            shell,
            "cargo fuzz run {build...} {target} -- {time_limit} {seed}"
        )
        .args([
            "-timeout=60",
            "-malloc_limit_mb=256",
            "-verbosity=0",
            "-print_funcs=0",
            "-print_final_stats=1",
        ])
        .run()
        .with_context(|| {
            format!("{target} failed, on an input that is now in fuzz/artifacts/{target}")
        })?;
    }
    Ok(())
}

/// Each target builds valid data from its input and then damages it, so random bytes make good seeds.
fn write_seeds(shell: &Shell, corpus: &Path) -> Result<()> {
    for (seed, size_bytes) in (0..SEEDS).zip(SEED_SIZES_BYTES.into_iter().cycle()) {
        let mut bytes = vec![0; size_bytes];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        shell.write_file(corpus.join(format!("seed-{seed}")), bytes)?;
    }
    Ok(())
}
