//! The search rows again, on an index in use, against our own compacted figure.

use std::slice;
use std::sync::mpsc::{self, TryRecvError};
use std::thread;

use anyhow::{Result, anyhow, ensure};
use bm25_wal::Index;

use super::Group;
use super::search::{KINDS, Kind};
use super::workload::Workload;
use crate::bench::{Bench, Pair};
use crate::corpus::Passage;
use crate::engine::{Engine, Layout, Store};
use crate::queries::Request;

/// `--only live,or` narrows the group to the search rows that are named.
pub(super) const GROUP: Group = Group {
    name: "live",
    rows: || vec!["live"],
    run,
};

const CHECKPOINTS: usize = 4;

fn run(bench: &Bench) -> Result<()> {
    bench
        .report
        .table("Searching a live index: several segments, 10% replaced, a writer running");
    let compacted = bench.pair(&bench.corpus, Layout::Plain)?;
    let folder = bench.scratch()?;
    let mut live = Index::open(folder.path())?;
    let passages = &bench.corpus.passages;
    for part in passages.chunks(passages.len().div_ceil(CHECKPOINTS)) {
        Engine::Ours(None).load(&mut live, part, bench.bulk_batch())?;
        live.checkpoint()?;
    }
    // A replacement has the same text, so both indexes must give the same answers throughout.
    let replaced: Vec<Passage> = passages
        .iter()
        .filter(|it| it.permille < 100)
        .cloned()
        .collect();
    Engine::Ours(None).load(&mut live, &replaced, 100)?;

    let narrowed = KINDS.iter().any(|kind| bench.names(kind.row));
    let mut kinds = KINDS
        .iter()
        .filter(|kind| !narrowed || bench.names(kind.row));
    thread::scope(|scope| {
        let (running, stopped) = mpsc::channel::<()>();
        let (mut store, mut draw) = (live.clone(), bench.draw(&bench.corpus, "live"));
        let writer = scope.spawn(move || -> Result<()> {
            while stopped.try_recv() == Err(TryRecvError::Empty) {
                Store::write(&mut store, slice::from_ref(draw.passage()))?;
            }
            Ok(())
        });
        let raced =
            kinds.try_for_each(|kind| race(bench, kind, &kind.requests(bench)?, &live, &compacted));
        drop(running);
        writer
            .join()
            .map_err(|_| anyhow!("the writer panicked"))?
            .and(raced)
    })
}

fn race(
    bench: &Bench,
    kind: &Kind,
    requests: &[Request],
    live: &Index,
    compacted: &Pair,
) -> Result<()> {
    if requests.is_empty() {
        return Ok(());
    }
    let workload = Workload::new(compacted, requests)?;
    for (search, request) in workload.searches.iter().zip(requests) {
        let same = live.search(search, request.k)? == compacted.ours.search(search, request.k)?;
        ensure!(
            same,
            "the live index answers {:?} differently",
            request.query
        );
    }
    let contenders = [
        workload.ours("live", live, kind.answer),
        workload.ours("compacted", &compacted.ours, kind.answer),
    ];
    let first_sequence = live.sequence();
    let line = bench.race(kind.row, kind.work, requests.len(), &contenders)?;
    let (segments, writes) = (
        live.snapshot().segments().len(),
        live.sequence() - first_sequence,
    );
    bench.report.add(line.target(0.5).note(format!(
        "hits equal; {segments} segments; {writes} writes meanwhile"
    )));
    Ok(())
}
