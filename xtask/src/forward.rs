//! Builds and starts a task that is a package of its own, because it needs the libraries.

use std::ffi::OsString;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::workspace;

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Args {
    /// Passed on to the task, `--help` included
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

pub(crate) fn run(package: &str, Args { arguments }: &Args) -> Result<()> {
    // The shell stays in the caller's folder, where relative paths in the arguments start.
    let shell = Shell::new()?;
    let manifest = workspace::root().join(package).join("Cargo.toml");
    cmd!(
        shell,
        "cargo run --release --manifest-path {manifest} -- {arguments...}"
    )
    .quiet()
    .run()?;
    Ok(())
}
