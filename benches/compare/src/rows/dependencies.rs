//! What a new project pays to depend on each engine, with default features.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::Group;
use crate::bench::Bench;
use crate::measure::timed;
use crate::report::{Figure, Line};

/// `clean-build` takes minutes, so it runs only when it is named.
pub(super) const GROUP: Group = Group {
    name: "dependencies",
    rows: || vec!["crates", "clean-build"],
    run,
};

const OURS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../crates/bm25-wal");

fn run(bench: &Bench) -> Result<()> {
    bench.report.table("Dependencies");
    let dependencies = bench.entrants(
        format!("bm25-wal.path = {OURS:?}"),
        ["tantivy = \"0.27\"".to_owned()],
    );
    let compare = |row, work: &str, measure: fn(&Path) -> Result<Figure>| -> Result<()> {
        let figures = dependencies.iter().map(|dependency| {
            let project = bench.scratch()?;
            create_project(project.path(), dependency)?;
            measure(project.path())
        });
        let figures = figures.collect::<Result<Vec<_>>>()?;
        let peers = figures.get(1).map(|&figure| ("Tantivy", figure));
        bench
            .report
            .add(Line::new(row, work, figures[0]).peers(peers).target(2.0));
        Ok(())
    };
    if bench.wants(GROUP.name, "crates") {
        compare("crates", "crates compiled", count_crates)?;
    }
    if bench.names(GROUP.name) || bench.names("clean-build") {
        compare("clean-build", "clean release build", build_time)?;
    }
    Ok(())
}

fn create_project(folder: &Path, dependency: &str) -> Result<()> {
    let manifest = format!(
        "[workspace]\n[package]\nname = \"user\"\nedition = \"2024\"\n\
         [lib]\npath = \"lib.rs\"\n[dependencies]\n{dependency}\n"
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    Ok(fs::write(folder.join("lib.rs"), "")?)
}

fn count_crates(project: &Path) -> Result<Figure> {
    let tree = cargo(
        project,
        &["tree", "--edges", "normal,build", "--prefix", "none"],
    )?;
    let crates: BTreeSet<Vec<&str>> = tree
        .lines()
        .skip(1)
        .map(|line| line.split(' ').take(2).collect())
        .collect();
    Ok(Figure::Count(crates.len()))
}

fn build_time(project: &Path) -> Result<Figure> {
    cargo(project, &["fetch"])?;
    Ok(Figure::Time(
        timed(|| cargo(project, &["build", "--release", "--target-dir", "target"]))?.0,
    ))
}

fn cargo(project: &Path, arguments: &[&str]) -> Result<String> {
    let output = Command::new("cargo")
        .args(arguments)
        .current_dir(project)
        .output()?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}
