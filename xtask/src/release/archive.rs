//! The files of a release: the packaged crates, the command's archive and their checksums.

use std::env::consts::EXE_SUFFIX;
use std::fmt::Write;
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use semver::Version;
use sha2::{Digest, Sha256};
use xshell::{Shell, cmd};

const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "bm25.bash"),
    ("fish", "bm25.fish"),
    ("powershell", "_bm25.ps1"),
    ("zsh", "_bm25"),
];
const DOCUMENTS: [&str; 4] = ["CHANGELOG.md", "LICENSE-APACHE", "LICENSE-MIT", "README.md"];

/// Fills the empty folder `output`, after `cargo package` has run in `stage`.
pub(super) fn build(stage: &Shell, version: &Version, output: &Path) -> Result<()> {
    for path in stage.read_dir("target/package")? {
        if path
            .extension()
            .is_some_and(|extension| extension == "crate")
        {
            stage.copy_file(path, output)?;
        }
    }

    let contents = stage.create_dir("target/archive")?;
    gather_command(stage, &contents)?;
    let host = cmd!(stage, "rustc --print host-tuple").read()?;
    let name = format!("bm25-{version}-{host}");
    let file = File::create(output.join(format!("{name}.tar.gz")))?;
    let mut archive = tar::Builder::new(GzEncoder::new(file, Compression::best()));
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_dir_all(name, contents)?;
    archive.into_inner()?.finish()?;

    let mut checksums = String::new();
    for path in stage.read_dir(output)? {
        let digest = Sha256::digest(stage.read_binary_file(&path)?);
        let name = path.file_name().context("a file has a name")?;
        writeln!(checksums, "{digest:x}  {}", name.display())?;
    }
    Ok(stage.write_file(output.join("SHA256SUMS"), checksums)?)
}

fn gather_command(stage: &Shell, contents: &Path) -> Result<()> {
    cmd!(stage, "cargo build --release -p bm25-cli").run()?;
    let command = stage
        .current_dir()
        .join(format!("target/release/bm25{EXE_SUFFIX}"));
    stage.copy_file(&command, contents)?;
    for (shell, file) in COMPLETIONS {
        let script = cmd!(stage, "{command} completions {shell}")
            .output()?
            .stdout;
        stage.write_file(contents.join("completions").join(file), script)?;
    }
    stage.write_file(
        contents.join("bm25.1"),
        cmd!(stage, "{command} man").output()?.stdout,
    )?;
    for document in DOCUMENTS {
        stage.copy_file(document, contents)?;
    }
    Ok(())
}
