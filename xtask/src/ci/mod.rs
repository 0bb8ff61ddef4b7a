//! The checks that a change must pass.

mod layering;

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::workspace::{self, Metadata};

const FUZZ_SECONDS: &str = "3";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The steps to run [default: all]
    steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Step {
    /// rustfmt, in all three workspaces
    Format,
    /// Each crate knows only what it may
    Layering,
    /// clippy on every target, with warnings denied
    Clippy,
    /// rustdoc, with warnings denied
    Docs,
    /// `cargo test --workspace`
    Test,
    /// Each feature builds alone, and the tests that need a feature pass
    Features,
    /// The workspace builds with the `rust-version` that it declares
    Msrv,
    /// clippy on benches/
    Benches,
    /// clippy on fuzz/, and a brief run of each target
    Fuzz,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let shell = workspace::shell()?;
    let steps = if args.steps.is_empty() {
        Step::value_variants()
    } else {
        &args.steps
    };
    for &step in steps {
        let start = Instant::now();
        run_step(&shell, step).with_context(|| format!("the {step:?} step failed"))?;
        eprintln!("{step:?} passed in {} s", start.elapsed().as_secs());
    }
    Ok(())
}

fn run_step(shell: &Shell, step: Step) -> Result<()> {
    match step {
        Step::Format => {
            for manifest in ["Cargo.toml", "benches/Cargo.toml", "fuzz/Cargo.toml"] {
                cmd!(shell, "cargo fmt --all --check --manifest-path {manifest}").run()?;
            }
        }
        Step::Layering => layering::check(shell)?,
        Step::Clippy => clippy(shell, "Cargo.toml")?,
        Step::Docs => cmd!(shell, "cargo doc --workspace --all-features --no-deps")
            .env("RUSTDOCFLAGS", "-D warnings")
            .run()?,
        Step::Test => cmd!(shell, "cargo test --workspace").run()?,
        Step::Features => {
            each_feature_alone(shell)?;
            tests_behind_features(shell)?;
        }
        Step::Msrv => minimum_rust(shell)?,
        Step::Benches => clippy(shell, "benches/Cargo.toml")?,
        Step::Fuzz => {
            clippy(shell, "fuzz/Cargo.toml")?;
            let xtask = std::env::current_exe()?;
            cmd!(shell, "{xtask} fuzz --seconds {FUZZ_SECONDS}").run()?;
        }
    }
    Ok(())
}

fn clippy(shell: &Shell, manifest: &str) -> Result<()> {
    // One target folder for the three workspaces, so that what they share is checked once.
    let target = Metadata::read(shell)?.target_directory;
    cmd!(
        shell,
        "cargo clippy --manifest-path {manifest} --target-dir {target}"
    )
    .args([
        "--workspace",
        "--all-targets",
        "--all-features",
        "--",
        "-D",
        "warnings",
    ])
    .run()?;
    Ok(())
}

fn each_feature_alone(shell: &Shell) -> Result<()> {
    for package in Metadata::read(shell)?.published() {
        let name = &package.name;
        for feature in [""]
            .into_iter()
            .chain(package.features.keys().map(String::as_str))
        {
            cmd!(
                shell,
                "cargo clippy -p {name} --no-default-features --features={feature}"
            )
            .args(["--", "-D", "warnings"])
            .run()?;
        }
    }
    Ok(())
}

/// Runs the tests that `cargo test --workspace` leaves out.
fn tests_behind_features(shell: &Shell) -> Result<()> {
    let test = || cmd!(shell, "cargo test --workspace --tests");
    let list = |features: &[&str]| -> Result<BTreeSet<String>> {
        let listing = test().args(features).args(["--", "--list"]).read()?;
        Ok(listing
            .lines()
            .filter_map(|line| line.strip_suffix(": test"))
            .map(From::from)
            .collect())
    };
    let left_out = &list(&["--all-features"])? - &list(&[])?;
    if !left_out.is_empty() {
        test()
            .args(["--all-features", "--", "--exact"])
            .args(left_out)
            .run()?;
    }
    Ok(())
}

fn minimum_rust(shell: &Shell) -> Result<()> {
    let metadata = Metadata::read(shell)?;
    let declared: BTreeSet<_> = metadata
        .published()
        .map(|it| it.rust_version.as_deref())
        .collect();
    let [Some(minimum)] = Vec::from_iter(declared)[..] else {
        bail!("every published crate must inherit the workspace's rust-version");
    };
    let toolchain = format!("{minimum}.0");
    let active = cmd!(shell, "rustc --version").read()?;
    let cargo = if active.split(' ').nth(1) == Some(&toolchain) {
        cmd!(shell, "cargo")
    } else {
        cmd!(shell, "rustup run {toolchain} cargo")
    };
    cargo
        .args(["check", "--workspace", "--all-features"])
        .env("RUSTC_BOOTSTRAP", "-1")
        .run()
        .with_context(|| format!("it must build after `rustup toolchain install {toolchain}`"))
}
