//! Opening an index whose writer was killed when its log was about as long as it ever gets.

use std::env;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bm25_wal::Index;
use serde::{Deserialize, Serialize};

use super::Group;
use crate::bench::Bench;
use crate::engine::{Engine, Store};
use crate::measure::timed;
use crate::report::{Figure, Line};

pub(super) const GROUP: Group = Group {
    name: "crash",
    rows: || vec!["kill-bulk", "kill-single"],
    run,
};

/// How many checkpoints the writer may go through while it waits for the log to peak again.
const PATIENCE: usize = 5;

#[derive(Deserialize, Serialize)]
struct Orders {
    folder: PathBuf,
    documents: usize,
    tail_batch: usize,
}

/// What the writer says when it is ready to be killed.
#[derive(Deserialize, Serialize)]
struct Ready {
    load_time: Duration,
    sequence: u64,
    log_bytes: u64,
}

fn run(bench: &Bench) -> Result<()> {
    bench
        .report
        .table("Open and first query, after kill -9 at the worst moment");
    for (row, work, tail_batch) in [
        (
            "kill-bulk",
            "killed during large batches",
            bench.bulk_batch(),
        ),
        ("kill-single", "killed during single writes", 1),
    ] {
        if bench.wants(GROUP.name, row) {
            let (tenth, small) = kill_and_open(bench, bench.corpus.len().div_ceil(10), tail_batch)?;
            let (whole, ready) = kill_and_open(bench, bench.corpus.len(), tail_batch)?;
            let line = Line::new(row, work, whole)
                .peers([("our bulk load", Figure::Time(ready.load_time))])
                .note(format!("{} of log", Figure::Bytes(ready.log_bytes)))
                .note(format!(
                    "on a tenth of the corpus {tenth}, with {} of log",
                    Figure::Bytes(small.log_bytes)
                ));
            bench.report.add(line.target(10.0));
        }
    }
    Ok(())
}

fn kill_and_open(bench: &Bench, documents: usize, tail_batch: usize) -> Result<(Figure, Ready)> {
    let scratch = bench.scratch()?;
    let folder = scratch.path().join("index");
    let orders = serde_json::to_string(&Orders {
        folder: folder.clone(),
        documents,
        tail_batch,
    })?;
    let mut writer = Command::new(env::current_exe()?)
        .args(["--crash", &orders])
        .args(env::args_os().skip(1))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let said = writer
        .stdout
        .take()
        .and_then(|output| BufReader::new(output).lines().next());
    writer.kill()?;
    writer.wait()?;
    let ready: Ready = serde_json::from_str(&said.context("the writer ended early")??)?;

    let query = bench.draw(&bench.corpus, GROUP.name).short()?;
    let (time, index) = timed(|| {
        let index = Index::open(&folder)?;
        index.search(&query, 10)?;
        Ok(index)
    })?;
    ensure!(
        index.sequence() == ready.sequence,
        "an acknowledged write was lost"
    );
    index.close()?;
    Ok((Figure::Time(time), ready))
}

/// Loads the documents, replaces them for one checkpoint cycle to learn how long the log gets, and
/// goes on until it is nearly that long again.
pub fn load_until_killed(bench: &Bench, orders: &str) -> Result<()> {
    let orders: Orders = serde_json::from_str(orders)?;
    // Nothing is dropped in a killed process, so its own temporary folder must go now.
    std::fs::remove_dir(bench.folder())?;
    let (passages, batch) = (
        &bench.corpus.passages[..orders.documents],
        bench.bulk_batch(),
    );
    let mut index = Index::open(&orders.folder)?;
    let (load_time, ()) = timed(|| Engine::Ours(None).load(&mut index, passages, batch))?;
    index.checkpoint()?;

    let (mut covered, mut checkpoints, mut peak_bytes) = (index.stats().checkpoint_sequence, 0, 0);
    let mut log_bytes = 0;
    for batch in passages.chunks(orders.tail_batch).cycle() {
        Store::write(&mut index, batch)?;
        let stats = index.stats();
        checkpoints += usize::from(stats.checkpoint_sequence != covered);
        (covered, log_bytes) = (stats.checkpoint_sequence, stats.log_bytes);
        peak_bytes = peak_bytes.max(log_bytes);
        if checkpoints > 0 && log_bytes >= peak_bytes / 100 * 95 {
            break;
        }
        if checkpoints > PATIENCE {
            (checkpoints, peak_bytes) = (0, 0);
        }
    }
    println!(
        "{}",
        serde_json::to_string(&Ready {
            load_time,
            sequence: index.sequence(),
            log_bytes
        })?
    );
    // Ends by itself only if the parent has gone.
    io::stdin().read_to_end(&mut Vec::new())?;
    Ok(())
}
