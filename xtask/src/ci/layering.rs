//! What each crate may know.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::workspace::{Metadata, Package};

struct Layer {
    name: &'static str,
    siblings: &'static [&'static str],
    /// Whether it must do without files, sockets, processes and threads of its own.
    pure: bool,
}

#[rustfmt::skip]
const LAYERS: [Layer; 6] = [
    Layer { name: "wal-framing", siblings: &[], pure: false },
    Layer { name: "bm25-core", siblings: &[], pure: true },
    Layer { name: "mutation-outcome", siblings: &[], pure: true },
    Layer { name: "refresh", siblings: &[], pure: true },
    Layer { name: "bm25-wal", siblings: &["wal-framing", "bm25-core", "mutation-outcome", "refresh"], pure: false },
    Layer { name: "bm25-cli", siblings: &["bm25-wal"], pure: false },
];

const IMPURE: [&str; 9] = [
    "std::fs",
    "fs::",
    "File::",
    "std::net",
    "std::process",
    "thread::spawn",
    "thread::scope",
    "thread::Builder",
    "rayon",
];

/// Peers belong in benches/, and no crate needs an async runtime.
const BANNED: [&str; 6] = [
    "tantivy",
    "rusqlite",
    "okaywal",
    "tokio",
    "async-std",
    "smol",
];

pub(super) fn check(shell: &Shell) -> Result<()> {
    let mut faults = Vec::new();
    for package in Metadata::read(shell)?.published() {
        let name = &package.name;
        let Some(layer) = LAYERS.iter().find(|layer| layer.name == name) else {
            faults.push(format!("{name} has no row in {}", file!()));
            continue;
        };
        faults
            .extend(forbidden_siblings(package, layer).map(|it| format!("{name} depends on {it}")));

        let tree = cmd!(
            shell,
            "cargo tree -p {name} --all-features -e normal --prefix none"
        )
        .read()?;
        let crates = tree.lines().filter_map(|line| line.split(' ').next());
        faults.extend(
            crates
                .filter(|it| BANNED.contains(it))
                .map(|it| format!("{name} pulls in {it}")),
        );

        if layer.pure {
            find_impurities(
                shell,
                &package.manifest_path.with_file_name("src"),
                &mut faults,
            )?;
        }
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

fn forbidden_siblings<'a>(package: &'a Package, layer: &Layer) -> impl Iterator<Item = &'a str> {
    package
        .dependencies
        .iter()
        .filter(|dependency| dependency.path.is_some() && dependency.kind.as_deref() != Some("dev"))
        .map(|dependency| dependency.name.as_str())
        .filter(|name| !layer.siblings.contains(name))
}

fn find_impurities(shell: &Shell, path: &Path, faults: &mut Vec<String>) -> Result<()> {
    if path.is_dir() {
        for child in shell.read_dir(path)? {
            find_impurities(shell, &child, faults)?;
        }
    } else if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs") {
        let uses = impurities(&shell.read_file(path)?);
        faults.extend(
            uses.iter()
                .map(|(line, name)| format!("{}:{line} uses {name}", path.display())),
        );
    }
    Ok(())
}

/// The impure names outside comments and before the unit tests, with their line numbers.
fn impurities(source: &str) -> Vec<(usize, &'static str)> {
    (1..)
        .zip(source.lines())
        .take_while(|(_, line)| *line != "mod tests {")
        .filter(|(_, line)| !line.trim_start().starts_with("//"))
        .filter_map(|(number, line)| {
            Some((number, *IMPURE.iter().find(|name| line.contains(**name))?))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_shipped_code_counts_as_impure() {
        let source = "// std::net\nuse std::fs;\nmod tests {\n    thread::spawn(f);\n}";
        assert_eq!(impurities(source), [(2, "std::fs")]);
    }

    #[test]
    fn a_sibling_outside_the_layer_is_found() {
        let package = serde_json::json!({
            "name": "bm25-cli", "version": "1.0.0", "features": {}, "manifest_path": "",
            "dependencies": [
                { "name": "bm25-wal", "path": "" },
                { "name": "bm25-core", "path": "" },
                { "name": "wal-framing", "path": "", "kind": "dev" },
                { "name": "clap" },
            ],
        });
        let package = serde_json::from_value(package).unwrap();
        assert!(forbidden_siblings(&package, &LAYERS[5]).eq(["bm25-core"]));
    }
}
