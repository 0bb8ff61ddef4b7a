//! Checks, versions, packages and tags a release.
//!
//! Everything up to the commit happens in a clone under the target folder. So a dry run does all
//! the work of a real one, and a failure leaves the checkout as it was.

mod archive;
mod version;

use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use semver::Version;
use xshell::{Shell, cmd};

use crate::workspace::{self, Metadata};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The version of every crate, such as 1.2.0
    version: Version,
    /// Add the release commit and its tag to this checkout
    #[arg(long)]
    execute: bool,
    /// Then upload the crates to crates.io, which cannot be undone
    #[arg(long, requires = "execute")]
    publish: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let checkout = workspace::shell()?;
    let (version, tag) = (&args.version, format!("v{}", args.version));
    let metadata = Metadata::read(&checkout)?;
    check_ready(&checkout, &metadata, version, &tag)?;
    let baseline = last_release(&checkout)?;

    let output = metadata.target_directory.join("dist").join(&tag);
    let stage = clone_into_stage(&checkout, &metadata)?;
    // The edits are quick and may be refused, so they come before the slow steps.
    set_version(&stage, version)?;
    cmd!(checkout, "cargo xtask ci").run()?;

    if let Some(baseline) = baseline {
        cmd!(
            stage,
            "cargo semver-checks --workspace --baseline-rev {baseline}"
        )
        .run()?;
    }
    // Cargo orders the crates by their dependencies, and builds each from its package against the
    // packages of the others. The edits are not committed yet, and nothing else can be dirty.
    let crates: Vec<&str> = metadata
        .published()
        .flat_map(|it| ["-p", &it.name])
        .collect();
    let packages = &crates;
    cmd!(stage, "cargo package --allow-dirty {packages...}").run()?;
    checkout.remove_path(&output)?;
    archive::build(&stage, version, &checkout.create_dir(&output)?)?;

    if !args.execute {
        cmd!(stage, "git --no-pager diff").run()?;
        eprintln!("Dry run: nothing was committed. Add --execute to commit and tag.");
    } else {
        commit_and_tag(&checkout, &stage, &tag)?;
        if args.publish {
            cmd!(checkout, "cargo publish {packages...}")
                .run()
                .with_context(|| {
                    format!(
                        "{tag} is tagged; run `cargo publish -p NAME` for each crate not uploaded"
                    )
                })?;
        }
        eprintln!("Tagged. Push it with `git push --follow-tags`.");
    }
    eprintln!(
        "The packages, the archive and their checksums are in {}",
        output.display()
    );
    Ok(())
}

fn check_ready(checkout: &Shell, metadata: &Metadata, version: &Version, tag: &str) -> Result<()> {
    let changes = cmd!(checkout, "git status --porcelain --untracked-files=normal").read()?;
    ensure!(
        changes.is_empty(),
        "commit or stash these changes first:\n{changes}"
    );
    let taken = !cmd!(checkout, "git tag --list {tag}").read()?.is_empty();
    ensure!(!taken, "{tag} is already tagged: choose a later version");
    for package in metadata.published() {
        let current: Version = package.version.parse()?;
        ensure!(
            *version >= current,
            "{} is already at {current}: choose a later version",
            package.name
        );
    }
    Ok(())
}

/// The tag to check semver against, if there has been a release.
fn last_release(checkout: &Shell) -> Result<Option<String>> {
    let tags = cmd!(checkout, "git tag --merged HEAD").read()?;
    let versions = tags
        .lines()
        .filter_map(|tag| Version::parse(tag.strip_prefix('v')?).ok());
    let Some(last) = versions.max() else {
        return Ok(None);
    };
    cmd!(checkout, "cargo semver-checks --version")
        .run()
        .context("install it with `cargo install --locked cargo-semver-checks`")?;
    Ok(Some(format!("v{last}")))
}

fn clone_into_stage(checkout: &Shell, metadata: &Metadata) -> Result<Shell> {
    let folder = metadata.target_directory.join("release-stage");
    checkout.remove_path(&folder)?;
    cmd!(checkout, "git clone --quiet . {folder}").run()?;
    let stage = Shell::new()?;
    stage.change_dir(&folder);
    // Cargo takes a packaged version for immutable, so builds of an earlier attempt must not be reused.
    stage.set_var("CARGO_TARGET_DIR", folder.join("target"));
    // Rules out nightly features, whatever cargo is configured to allow for fuzzing.
    stage.set_var("RUSTC_BOOTSTRAP", "-1");
    Ok(stage)
}

fn set_version(stage: &Shell, version: &Version) -> Result<()> {
    let manifest = version::in_manifest(&stage.read_file("Cargo.toml")?, version)?;
    stage.write_file("Cargo.toml", manifest)?;

    let now = humantime::format_rfc3339(SystemTime::now()).to_string();
    let today = now.split('T').next().unwrap_or(&now);
    let changelog = version::in_changelog(&stage.read_file("CHANGELOG.md")?, version, today)?;
    stage.write_file("CHANGELOG.md", changelog)?;

    // Resolving brings each lock file in line with the new versions, and changes nothing else.
    for lock in cmd!(stage, "git ls-files *Cargo.lock").read()?.lines() {
        let manifest = lock.replace("Cargo.lock", "Cargo.toml");
        cmd!(
            stage,
            "cargo metadata --format-version 1 --manifest-path {manifest}"
        )
        .ignore_stdout()
        .run()?;
    }
    Ok(())
}

fn commit_and_tag(checkout: &Shell, stage: &Shell, tag: &str) -> Result<()> {
    let head = |shell: &Shell| cmd!(shell, "git rev-parse HEAD").read();
    let unchanged = cmd!(checkout, "git status --porcelain").read()?.is_empty();
    ensure!(
        unchanged && head(checkout)? == head(stage)?,
        "the checkout changed during the release: run it again"
    );
    for file in cmd!(stage, "git diff --name-only").read()?.lines() {
        checkout.copy_file(stage.current_dir().join(file), file)?;
    }
    let subject = format!("Release {tag}");
    cmd!(checkout, "git commit --all --message {subject}").run()?;
    cmd!(checkout, "git tag --annotate {tag} --message {subject}").run()?;
    Ok(())
}
