//! `wal-framing` alone, beside okaywal.

use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use okaywal::{
    Configuration, EntryId, LogManager, LogVoid, ReadChunkResult, SegmentReader, WriteAheadLog,
};
use wal_framing::Log;

use super::Group;
use crate::bench::Bench;
use crate::measure::{take_turns, timed};
use crate::report::{Figure, Line};

pub(super) const GROUP: Group = Group {
    name: "log",
    rows: || vec!["appends", "replay"],
    run,
};

const PAYLOAD: [u8; 256] = [0x5a; 256];

/// Writers, the appends of each, and the least ratio to okaywal that is wanted.
const LOADS: [(usize, usize, f64); 3] = [(1, 4000, 1.0), (8, 2000, 1.5), (64, 1000, 2.0)];

const REPLAY_WRITERS: usize = 64;
const REPLAY_ENTRIES: usize = 128_000;

#[derive(Clone, Copy)]
enum Entrant {
    Ours,
    /// As it comes: it reuses small files as soon as they are checkpointed.
    Okaywal,
    /// With one file, written in full before the timing starts, and no checkpoint.
    OkaywalOneFile,
}

impl Entrant {
    fn name(self) -> &'static str {
        match self {
            Self::Ours => "wal-framing",
            Self::Okaywal => "okaywal",
            Self::OkaywalOneFile => "okaywal, one file",
        }
    }
}

fn run(bench: &Bench) -> Result<()> {
    bench.report.table("The log alone");
    if bench.wants(GROUP.name, "appends") {
        for (writers, each, target) in LOADS {
            let entrants =
                bench.entrants(Entrant::Ours, [Entrant::Okaywal, Entrant::OkaywalOneFile]);
            let rates = take_turns(
                &entrants,
                |rate| *rate,
                |&entrant| {
                    let time = append(entrant, bench.scratch()?.path(), writers, each)?;
                    Ok((writers * each) as f64 / time.as_secs_f64())
                },
            )?;
            let work = format!("durable 256-byte appends, {writers} at a time");
            bench
                .report
                .add(line("appends", work, &entrants, &rates, "appends").target(target));
        }
    }
    if bench.wants(GROUP.name, "replay") {
        let entrants = bench.entrants(Entrant::Ours, [Entrant::OkaywalOneFile]);
        let rates = take_turns(
            &entrants,
            |rate| *rate,
            |&entrant| {
                let folder = bench.scratch()?;
                append(
                    entrant,
                    folder.path(),
                    REPLAY_WRITERS,
                    REPLAY_ENTRIES / REPLAY_WRITERS,
                )?;
                let (time, bytes) = replay(entrant, folder.path())?;
                ensure!(
                    bytes == (REPLAY_ENTRIES + 1) * PAYLOAD.len(),
                    "{} replayed {bytes} bytes",
                    entrant.name()
                );
                Ok(bytes as f64 / 1e6 / time.as_secs_f64())
            },
        )?;
        let work = "open and replay 256-byte entries, checksums verified";
        bench
            .report
            .add(line("replay", work, &entrants, &rates, "MB").target(4.0));
    }
    Ok(())
}

fn line(
    row: &str,
    work: impl Into<String>,
    entrants: &[Entrant],
    rates: &[f64],
    unit: &'static str,
) -> Line {
    let figures = entrants
        .iter()
        .zip(rates)
        .map(|(entrant, &rate)| (entrant.name(), Figure::Rate(rate, unit)));
    Line::new(row, work, Figure::Rate(rates[0], unit)).peers(figures.skip(1))
}

fn configuration(entrant: Entrant, folder: &Path) -> Configuration {
    let defaults = Configuration::default_for(folder);
    match entrant {
        Entrant::OkaywalOneFile => defaults
            .preallocate_bytes(36 << 20)
            .checkpoint_after_bytes(u64::MAX),
        _ => defaults,
    }
}

fn append(entrant: Entrant, folder: &Path, writers: usize, each: usize) -> Result<Duration> {
    if let Entrant::Ours = entrant {
        let log = Log::open(folder, |_| {})?;
        return in_parallel(writers, each, || Ok(log.append(PAYLOAD).map(drop)?));
    }
    let log = configuration(entrant, folder).open(LogVoid)?;
    let time = in_parallel(writers, each, || {
        let mut entry = log.begin_entry()?;
        entry.write_chunk(&PAYLOAD)?;
        Ok(entry.commit().map(drop)?)
    })?;
    log.shutdown()?;
    Ok(time)
}

/// One append goes first, untimed, so that setting the file up is not counted.
fn in_parallel(
    writers: usize,
    each: usize,
    append: impl Fn() -> Result<()> + Sync,
) -> Result<Duration> {
    append()?;
    let start = Barrier::new(writers + 1);
    thread::scope(|scope| {
        let write = || {
            start.wait();
            (0..each).try_for_each(|_| append())
        };
        let threads: Vec<_> = (0..writers).map(|_| scope.spawn(write)).collect();
        let finish = || {
            start.wait();
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().map_err(|_| anyhow!("a writer panicked"))?)
        };
        Ok(timed(finish)?.0)
    })
}

/// The time to open the log, and the payload bytes that it gave back.
fn replay(entrant: Entrant, folder: &Path) -> Result<(Duration, usize)> {
    if let Entrant::Ours = entrant {
        let mut bytes = 0;
        let (time, _log) = timed(|| Ok(Log::open(folder, |entry| bytes += entry.payload.len())?))?;
        return Ok((time, bytes));
    }
    let bytes = Arc::new(AtomicUsize::new(0));
    let (time, log) = timed(|| Ok(configuration(entrant, folder).open(Counter(bytes.clone()))?))?;
    log.shutdown()?;
    Ok((time, bytes.load(Ordering::Relaxed)))
}

/// Reads and verifies every chunk, without allocating.
#[derive(Debug)]
struct Counter(Arc<AtomicUsize>);

impl LogManager for Counter {
    fn recover(&mut self, entry: &mut okaywal::Entry<'_>) -> io::Result<()> {
        let mut payload = [0; PAYLOAD.len()];
        while let ReadChunkResult::Chunk(mut chunk) = entry.read_chunk()? {
            chunk.read_exact(&mut payload)?;
            if chunk.check_crc()? {
                self.0.fetch_add(payload.len(), Ordering::Relaxed);
            }
        }
        Ok(())
    }

    fn checkpoint_to(
        &mut self,
        _: EntryId,
        _: &mut SegmentReader,
        _: &WriteAheadLog,
    ) -> io::Result<()> {
        Ok(())
    }
}
