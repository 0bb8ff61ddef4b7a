//! Opening a cleanly closed index and answering one query, with the files in the page cache.

use anyhow::Result;
use bm25_wal::Index;

use super::Group;
use super::search::any;
use super::workload::Workload;
use crate::bench::Bench;
use crate::engine::Layout;
use crate::engine::tantivy::Reader;
use crate::measure::{Contender, timed};

pub(super) const GROUP: Group = Group {
    name: "open",
    rows: || vec!["open-reader", "open-writer"],
    run,
};

const REQUESTS: usize = 100;

fn run(bench: &Bench) -> Result<()> {
    bench
        .report
        .table("Open and first query, after a clean close");
    let pair = bench.pair(&bench.corpus, Layout::Plain)?;
    let mut draw = bench.draw(&bench.corpus, GROUP.name);
    let requests = (0..REQUESTS)
        .map(|_| any(&mut draw))
        .collect::<Result<Vec<_>>>()?;
    let workload = Workload::new(&pair, &requests)?;

    for (row, work, read_only) in [
        ("open-reader", "read-only", true),
        (
            "open-writer",
            "for writing, against Tantivy read-only",
            false,
        ),
    ] {
        if !bench.wants(GROUP.name, row) {
            continue;
        }
        // Each gives its handle back, so that closing is not timed.
        let ours = |n: usize| {
            let index = Index::options()
                .read_only(read_only)
                .open(&pair.our_folder)?;
            Ok((index.search(&workload.searches[n], requests[n].k)?, index))
        };
        let theirs = |peer: &Reader, n: usize| {
            let reader = Reader::open(&peer.folder, Layout::Plain)?;
            Ok((reader.search(&workload.prepared[n])?, reader))
        };
        let contenders = bench.entrants(
            Contender::self_timed("ours", |n| Ok(timed(|| ours(n))?.0)),
            (pair.tantivy.as_ref()).map(|peer| {
                Contender::self_timed("Tantivy", move |n| Ok(timed(|| theirs(peer, n))?.0))
            }),
        );
        bench
            .report
            .add(workload.race(bench, row, work, &contenders)?.target(1.0));
    }
    Ok(())
}
