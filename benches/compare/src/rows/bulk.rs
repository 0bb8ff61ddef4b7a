//! Loading the whole corpus: time, heap and size on disk.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use cpu_time::ProcessTime;

use super::Group;
use crate::bench::Bench;
use crate::corpus::Passage;
use crate::engine::tantivy::Tuning;
use crate::engine::{Engine, Layout};
use crate::heap;
use crate::measure::{take_turns, timed};
use crate::report::{Figure, Line};

pub(super) const GROUP: Group = Group {
    name: "bulk",
    rows: || vec!["load-1", "load-2", "heap", "size"],
    run,
};

const CHECKED_WORDS: usize = 30;

fn run(bench: &Bench) -> Result<()> {
    bench.report.table("Bulk load");
    for (row, threads) in [("load-1", 1), ("load-2", 2)] {
        if bench.wants(GROUP.name, row) {
            bench
                .report
                .add(load_time(bench, row, threads)?.target(2.0));
        }
    }
    if bench.wants(GROUP.name, "heap") {
        bench.report.add(heap(bench)?.target(1.0));
    }
    if bench.wants(GROUP.name, "size") {
        let pair = bench.pair(&bench.corpus, Layout::Plain)?;
        let theirs = pair.tantivy.map(|peer| size(&peer.folder)).transpose()?;
        let line = Line::new("size", "size on disk, compacted", size(&pair.our_folder)?);
        bench
            .report
            .add(line.peers(theirs.map(|size| ("Tantivy", size))).target(1.0));
    }
    Ok(())
}

struct Load {
    searchable: Duration,
    closed: Duration,
    processor: Duration,
    counts: Vec<u64>,
}

fn load_time(bench: &Bench, row: &str, threads: usize) -> Result<Line> {
    let mut draw = bench.draw(&bench.corpus, row);
    let words = (0..CHECKED_WORDS)
        .map(|_| draw.word())
        .collect::<Result<Vec<_>>>()?;
    // FTS5 writes on one thread in both rows.
    let engines = bench.entrants(
        Engine::Ours(Some(threads)),
        [Engine::Tantivy(Tuning::bulk(threads)), Engine::Fts5],
    );
    let loads = take_turns(
        &engines,
        |it: &Load| it.searchable.as_secs_f64(),
        |&it| load(bench, it, &words),
    )?;

    let work = format!("to durable and searchable, indexing threads: {threads}");
    let mut line = Line::new(row, work, Figure::Time(loads[0].searchable));
    let mut counts = Vec::new();
    for (n, (engine, load)) in engines.iter().zip(&loads).enumerate() {
        let (name, closed, processor) = (
            engine.name(),
            Figure::Time(load.closed),
            Figure::Time(load.processor),
        );
        line = line.note(format!("{name} closed at {closed} with {processor} of CPU"));
        if n > 0 {
            line = line.peers([(name, Figure::Time(load.searchable))]);
            counts.extend(
                loads[0]
                    .counts
                    .iter()
                    .copied()
                    .zip(load.counts.iter().copied()),
            );
        }
    }
    if !bench.options.ours_only {
        let add_only = Engine::Tantivy(Tuning::bulk(threads).add_only());
        let time = Figure::Time(load(bench, add_only, &[])?.searchable);
        line = line.note(format!("{} {time}", add_only.name()));
    }
    Ok(line.similar_hit_counts(&counts))
}

fn load(bench: &Bench, engine: Engine, words: &[String]) -> Result<Load> {
    let (folder, batch) = (bench.scratch()?, bench.bulk_batch());
    let start = ProcessTime::try_now()?;
    let (searchable, store) = timed(|| {
        let mut store = engine.create(folder.path())?;
        engine.load(&mut *store, &bench.corpus.passages, batch)?;
        Ok(store)
    })?;
    let (rest, counts) = timed(|| {
        let counts = words
            .iter()
            .map(|word| store.count(word))
            .collect::<Result<_>>()?;
        store.close().map(|()| counts)
    })?;
    Ok(Load {
        searchable,
        closed: searchable + rest,
        processor: start.try_elapsed()?,
        counts,
    })
}

/// Tantivy is at its leanest here: a small budget, and no queue of deletions.
fn heap(bench: &Bench) -> Result<Line> {
    let batch = bench.bulk_batch();
    let peak = |engine: Engine, passages: &[Passage]| -> Result<Figure> {
        let folder = bench.scratch()?;
        let work = || {
            let mut store = engine.create(folder.path())?;
            engine.load(&mut *store, passages, batch)?;
            store.close()
        };
        heap::peak_bytes(work).map(Figure::Bytes)
    };
    let passages = &bench.corpus.passages;
    let tenth = peak(Engine::Ours(None), &passages[..passages.len().div_ceil(10)])?;
    let peer = Engine::Tantivy(Tuning::SMALL.add_only());
    let theirs = (!bench.options.ours_only)
        .then(|| peak(peer, passages))
        .transpose()?;
    Ok(Line::new(
        "heap",
        "peak heap while loading and closing",
        peak(Engine::Ours(None), passages)?,
    )
    .peers(theirs.map(|figure| (peer.name(), figure)))
    .note(format!("ours on a tenth of the corpus {tenth}")))
}

fn size(folder: &Path) -> Result<Figure> {
    let sizes = fs::read_dir(folder)?.map(|entry| Ok(entry?.metadata()?.len()));
    sizes.sum::<Result<u64>>().map(Figure::Bytes)
}
