//! The `bm25` command: arguments, input files and printing, over the `bm25-wal` library.

#![forbid(unsafe_code)]

mod add;
mod args;
mod failure;
mod input;
mod inspect;
mod maintain;
mod manual;
mod out;
mod print;
mod record;
mod remove;
mod search;
mod write;

use std::process::ExitCode;

use args::{Arguments, Command};
use failure::Result;
use out::Out;

fn main() -> ExitCode {
    let arguments = Arguments::read();
    print::show_events(arguments.verbose);
    let mut out = Out::new(arguments.json, arguments.color);
    let ran = run(arguments.command, &mut out);
    let flushed = out.flush();
    match ran.and(flushed) {
        Err(failure) if !failure.is_closed_pipe() => {
            failure.report();
            ExitCode::from(failure.status())
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(command: Command, out: &mut Out) -> Result {
    match command {
        Command::Add(add) => add.run(out),
        Command::Remove(remove) => remove.run(out),
        Command::Search(search) => search.run(out),
        Command::Get { dir, ids } => inspect::get(&dir, &ids, out),
        Command::Export { dir, bare } => inspect::export(&dir, bare, out),
        Command::Stats { dir } => inspect::stats(&dir, out),
        Command::Log { dir } => inspect::log(&dir, out),
        Command::Resolve { dir, token } => maintain::resolve(&dir, &token, out),
        Command::Checkpoint {
            dir,
            forget_tokens_through,
        } => maintain::checkpoint(&dir, forget_tokens_through, out),
        Command::Compact { dir } => maintain::compact(&dir, out),
        Command::Check { dir } => maintain::check(&dir, out),
        Command::Repair { dir, language } => maintain::repair(&dir, language, out),
        Command::Backup { dir, to } => maintain::backup(&dir, &to, out),
        Command::ImportVelesdb {
            dir,
            file,
            ignore_snapshot,
            creation,
        } => maintain::import_velesdb(&dir, &file, ignore_snapshot, &creation, out),
        Command::Completions { shell } => manual::completions(shell, out),
        Command::Man => manual::man(out),
    }
}
