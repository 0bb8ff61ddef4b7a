//! The rows of the comparison, one module to a group.

mod bulk;
pub mod crash;
mod dependencies;
mod features;
mod live;
mod log;
mod open;
mod search;
mod workload;
mod writes;

use anyhow::{Result, ensure};

use crate::bench::Bench;

/// Rows that share a table. `run` asks [`Bench::wants`] about each.
struct Group {
    name: &'static str,
    rows: fn() -> Vec<&'static str>,
    run: fn(&Bench) -> Result<()>,
}

const GROUPS: &[Group] = &[
    search::GROUP,
    live::GROUP,
    features::GROUP,
    writes::GROUP,
    bulk::GROUP,
    open::GROUP,
    crash::GROUP,
    log::GROUP,
    dependencies::GROUP,
];

pub fn list() {
    for group in GROUPS {
        println!("{}: {}", group.name, (group.rows)().join(", "));
    }
}

pub fn check_names(names: &[String]) -> Result<()> {
    for name in names {
        let known = |group: &Group| group.name == name || (group.rows)().contains(&name.as_str());
        ensure!(
            GROUPS.iter().any(known),
            "there is no row or group {name:?}: see --list"
        );
    }
    Ok(())
}

pub fn run(bench: &Bench) -> Result<()> {
    for group in GROUPS {
        if (group.rows)()
            .iter()
            .any(|row| bench.wants(group.name, row))
        {
            (group.run)(bench)?;
        }
    }
    Ok(())
}
