//! The edits that a release makes to the root manifest and the changelog.

use anyhow::{Context, Result, ensure};
use semver::Version;
use toml_edit::{DocumentMut, value};

const UNRELEASED: &str = "## Unreleased";

/// Sets the version that the crates inherit, and the version that they ask of each other.
pub(super) fn in_manifest(manifest: &str, version: &Version) -> Result<String> {
    let mut manifest: DocumentMut = manifest.parse()?;
    let workspace = &mut manifest["workspace"];
    workspace["package"]["version"] = value(version.to_string());
    let dependencies = workspace["dependencies"]
        .as_table_mut()
        .context("Cargo.toml has no [workspace.dependencies]")?;
    for (_, dependency) in dependencies.iter_mut() {
        if dependency.get("path").is_some() {
            dependency["version"] = value(version.to_string());
        }
    }
    Ok(manifest.to_string())
}

/// Puts the unreleased changes under a dated heading, below an empty `Unreleased` section.
pub(super) fn in_changelog(changelog: &str, version: &Version, date: &str) -> Result<String> {
    let (before, after) = changelog
        .split_once(UNRELEASED)
        .with_context(|| format!("CHANGELOG.md has no `{UNRELEASED}` heading"))?;
    let changes = after.trim_start();
    ensure!(
        !changes.is_empty() && !changes.starts_with("## "),
        "describe the release under `{UNRELEASED}` in CHANGELOG.md"
    );
    Ok(format!(
        "{before}{UNRELEASED}\n\n## {version} - {date}{after}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEXT: Version = Version::new(0, 2, 0);

    #[test]
    fn only_the_workspaces_own_versions_change() {
        let manifest = |own: &str| {
            format!(
                "[workspace.package]\nversion = \"{own}\"\n\n[workspace.dependencies]\n\
                 # a comment\nours = {{ version = \"{own}\", path = \"ours\" }}\n\
                 theirs = {{ version = \"0.1.0\" }}\nplain = \"0.1.0\"\n"
            )
        };
        assert_eq!(
            in_manifest(&manifest("0.1.0"), &NEXT).unwrap(),
            manifest("0.2.0")
        );
    }

    #[test]
    fn the_changelog_is_dated_once() {
        let dated =
            in_changelog("# Log\n\n## Unreleased\n\n- New.\n", &NEXT, "2030-01-02").unwrap();
        assert_eq!(
            dated,
            "# Log\n\n## Unreleased\n\n## 0.2.0 - 2030-01-02\n\n- New.\n"
        );
        assert!(in_changelog(&dated, &NEXT, "2030-01-03").is_err());
    }
}
