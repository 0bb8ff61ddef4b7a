//! A counter that survives crashes. Four threads add to it, and each run goes on from the last.
//!
//! `cargo run -p wal-framing --example counter [DIRECTORY]`

use std::io::Write;
use std::path::PathBuf;
use std::{env, io, thread};

use wal_framing::{AppendError, Log};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = env::args_os().nth(1).map_or_else(
        || env::temp_dir().join("wal-framing-counter"),
        PathBuf::from,
    );

    let mut total = 0;
    let log = Log::open(&path, |entry| {
        total += entry
            .payload
            .iter()
            .map(|&step| u64::from(step))
            .sum::<u64>();
    })?;
    writeln!(io::stdout(), "{} held a total of {total}", path.display())?;

    let workers = [1, 2, 3, 4].map(|step: u8| {
        let log = log.clone();
        thread::spawn(move || -> Result<u64, AppendError> {
            (0..100)
                .map(|_| log.append([step]).map(|_| u64::from(step)))
                .sum()
        })
    });
    for worker in workers {
        total += worker.join().map_err(|_| "a worker panicked")??;
    }
    log.close()?;
    Ok(writeln!(io::stdout(), "it now holds {total}")?)
}
