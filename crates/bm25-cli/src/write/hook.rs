//! The `--on-commit` command, run as the index's invalidator.

use std::io::{self, BufWriter, Write};
use std::process::{Command, Stdio};

use bm25_wal::Invalidation;

use crate::print;
use crate::record::id_json;

#[cfg(not(windows))]
fn shell(command: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]);
    shell
}

/// `cmd` does not understand the `\"` that `arg` writes. With `/S` it strips just the outer quotes.
#[cfg(windows)]
fn shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    shell.raw_arg(format!("/S /C \"{command}\""));
    shell
}

/// Ids go to the command's standard input as JSON, one a line, and never into its text.
pub(super) fn run(command: &str, change: &Invalidation) -> io::Result<()> {
    let mut child = shell(command)
        .env("BM25_SEQUENCE", change.sequence().to_string())
        .stdin(Stdio::piped())
        .stdout(io::stderr())
        .spawn()?;
    if let Some(stdin) = child.stdin.take() {
        let mut stdin = BufWriter::new(stdin);
        let mut ids = change.ids().unwrap_or_default().iter();
        // The command need not read the ids. Only its status counts.
        let _ = ids
            .try_for_each(|id| writeln!(stdin, "{}", print::safe::json(id_json(id).to_string())));
    }
    let status = child.wait()?;
    if status.success() {
        return Ok(());
    }
    print::say(format_args!("the --on-commit command failed ({status})"));
    Err(io::ErrorKind::Other.into())
}
