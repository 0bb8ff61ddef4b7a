//! Small writes, each durable and searchable before the next begins.

use std::fs::File;
use std::io::{Seek, Write};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Group;
use crate::bench::Bench;
use crate::corpus::Passage;
use crate::engine::Engine;
use crate::engine::tantivy::Tuning;
use crate::measure::{Samples, take_turns, timed};
use crate::report::{Figure, Line};

pub(super) const GROUP: Group = Group {
    name: "writes",
    rows: || vec!["single", "batches", "sustained"],
    run,
};

/// A run stops early at its time limit. That favours the slower engine, whose index stays smaller.
const RATE_LIMIT: Duration = Duration::from_secs(2);
const SUSTAINED_LIMIT: Duration = Duration::from_secs(15);

fn run(bench: &Bench) -> Result<()> {
    bench.report.table("Durable, visible writes");
    if bench.wants(GROUP.name, "single") {
        bench
            .report
            .add(rate(bench, "single", "one document a write", 1, 3000)?.target(2.0));
    }
    if bench.wants(GROUP.name, "batches") {
        bench
            .report
            .add(rate(bench, "batches", "100 documents a write", 100, 1000)?.target(3.0));
    }
    if bench.wants(GROUP.name, "sustained") {
        bench.report.add(sustained(bench)?);
    }
    Ok(())
}

/// Among the entrants, `None` stands for the bare disk.
fn rate(bench: &Bench, row: &str, work: &str, size: usize, most_writes: usize) -> Result<Line> {
    let batches: Vec<&[Passage]> = bench
        .corpus
        .passages
        .chunks(size)
        .take(most_writes)
        .collect();
    let peers = [Some(Engine::Fts5), Some(Engine::Tantivy(Tuning::SMALL))];
    let entrants = bench.entrants(
        Some(Engine::Ours(None)),
        peers.into_iter().chain((size == 1).then_some(None)),
    );
    let results = take_turns(
        &entrants,
        |(rate, _)| *rate,
        |&entrant| {
            let samples = match entrant {
                Some(engine) => latencies(bench, engine, &batches, RATE_LIMIT)?,
                None => bare_latencies(bench, &batches)?,
            };
            let documents: usize = batches[..samples.len()]
                .iter()
                .map(|batch| batch.len())
                .sum();
            Ok((documents as f64 / samples.total().as_secs_f64(), samples))
        },
    )?;

    let figure = |n: usize| Figure::Rate(results[n].0, "documents");
    let mut line = Line::new(row, work, figure(0))
        .note(format!("our latency {}", Figure::from(&results[0].1)));
    for (n, entrant) in entrants.iter().enumerate().skip(1) {
        line = match entrant {
            Some(engine) => line.peers([(engine.name(), figure(n))]),
            None => line.or_target(0.9, "a bare write and sync", figure(n)),
        };
    }
    Ok(line)
}

/// Long enough to run through several checkpoints and merges.
fn sustained(bench: &Bench) -> Result<Line> {
    let size = bench.corpus.passages_in(3500);
    let batches: Vec<_> = bench
        .corpus
        .batches(size)
        .take(bench.corpus.len().min(20_000))
        .collect();
    let engines = bench.entrants(Engine::Ours(None), [Engine::Fts5]);
    let results = engines
        .iter()
        .map(|&it| latencies(bench, it, &batches, SUSTAINED_LIMIT))
        .collect::<Result<Vec<_>>>()?;
    let at = |n: usize, fraction| Figure::Time(results[n].quantile(fraction));

    let mut line = Line::new(
        "sustained",
        format!("p99.9 of writes of {size} documents"),
        at(0, 0.999),
    );
    for (n, engine) in engines.iter().enumerate() {
        line = line
            .peers((n > 0).then(|| (engine.name(), at(n, 0.999))))
            .note(format!(
                "{}: {} writes, median {}, worst {}",
                engine.name(),
                results[n].len(),
                at(n, 0.5),
                at(n, 1.0)
            ));
    }
    Ok(line)
}

fn latencies(
    bench: &Bench,
    engine: Engine,
    batches: &[&[Passage]],
    limit: Duration,
) -> Result<Samples> {
    let folder = bench.scratch()?;
    let mut store = engine.create(folder.path())?;
    let samples = time_each(batches, limit, |batch| store.write(batch))?;
    store.close()?;
    Ok(samples)
}

/// The disk at its best: the space is written beforehand, so a sync changes no metadata.
fn bare_latencies(bench: &Bench, batches: &[&[Passage]]) -> Result<Samples> {
    let folder = bench.scratch()?;
    let mut file = File::create(folder.path().join("bare"))?;
    for passage in batches.iter().copied().flatten() {
        file.write_all(&vec![0; passage.text.len()])?;
    }
    file.sync_all()?;
    file.rewind()?;
    time_each(batches, RATE_LIMIT, |batch| {
        batch
            .iter()
            .try_for_each(|passage| file.write_all(passage.text.as_bytes()))?;
        Ok(file.sync_data()?)
    })
}

fn time_each(
    batches: &[&[Passage]],
    limit: Duration,
    mut write: impl FnMut(&[Passage]) -> Result<()>,
) -> Result<Samples> {
    let start = Instant::now();
    let in_time = batches.iter().take_while(|_| start.elapsed() < limit);
    in_time.map(|batch| Ok(timed(|| write(batch))?.0)).collect()
}
