//! Real threads: each search sees one point in the history, including its own last write.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use bm25_wal::{Batch, Error, Index, Snapshot};
use wal_framing::sim::SimDisk;

use crate::support::*;

const WRITERS: u64 = 4;
const ROUNDS: u64 = 150;

/// Each batch replaces a writer's pair of documents with its round, so the rounds add up to the
/// sequence number.
fn round_of(snapshot: &Snapshot, writer: u64) -> u64 {
    let [left, right] = [0, 1].map(|side| snapshot.get(2 * writer + side).unwrap());
    assert_eq!(left, right, "half a batch");
    left.map_or(0, |document| {
        document.get_text("round").unwrap().parse().unwrap()
    })
}

fn assert_consistent(snapshot: &Snapshot) {
    let rounds: Vec<_> = (0..WRITERS)
        .map(|writer| round_of(snapshot, writer))
        .collect();
    assert_eq!(rounds.iter().sum::<u64>(), snapshot.sequence());
    let started = rounds.iter().filter(|&&round| round > 0).count();
    assert_eq!(snapshot.search("fox", 100).unwrap().len(), 2 * started);
}

#[test]
fn searches_see_one_point_while_writes_checkpoints_and_merges_run() {
    let directory = tempfile::tempdir().unwrap();
    let index = Index::options()
        .checkpoint_bytes(8 << 10)
        .open(directory.path())
        .unwrap();
    let follower = Index::open_read_only(directory.path()).unwrap();
    let is_done = AtomicBool::new(false);
    let write = |writer: u64| {
        for round in 1..=ROUNDS {
            let document = bm25_wal::Document::from("fox").text("round", round.to_string());
            let commit = index.write(
                Batch::new()
                    .add(2 * writer, &document)
                    .add(2 * writer + 1, &document),
            );
            let snapshot = index.snapshot();
            assert!(snapshot.sequence() >= commit.unwrap().sequence);
            assert_eq!(round_of(&snapshot, writer), round);
            assert_consistent(&snapshot);
        }
    };
    let watch = |handle: &Index| {
        let mut last_seen = 0;
        while !is_done.load(Ordering::SeqCst) {
            assert_matches!(handle.catch_up(), Ok(_) | Err(Error::Overtaken { .. }));
            let snapshot = handle.snapshot();
            assert!(snapshot.sequence() >= last_seen);
            last_seen = snapshot.sequence();
            assert_consistent(&snapshot);
            thread::yield_now();
        }
    };
    thread::scope(|scope| {
        scope.spawn(|| watch(&index));
        scope.spawn(|| watch(&follower));
        let writers: Vec<_> = (0..WRITERS)
            .map(|writer| scope.spawn(move || write(writer)))
            .collect();
        let results: Vec<_> = writers.into_iter().map(|writer| writer.join()).collect();
        is_done.store(true, Ordering::SeqCst);
        assert!(results.iter().all(Result::is_ok));
    });
    assert_eq!(follower.catch_up().unwrap(), WRITERS * ROUNDS);
    assert!(index.stats().checkpoint_sequence > 0);
    index.close().unwrap();
}

#[test]
fn conditional_batches_never_lose_an_update() {
    let index = try_open(&Index::options(), &SimDisk::new(1)).unwrap();
    let increment = || loop {
        let snapshot = index.snapshot();
        let count = snapshot.metadata().map_or(0, |bytes| bytes[0]);
        match index.write(
            Batch::new()
                .metadata(vec![count + 1])
                .only_at_sequence(snapshot.sequence()),
        ) {
            Ok(_) => return,
            failed => assert_matches!(refused(failed), Error::Conflict { .. }),
        }
    };
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..50).for_each(|_| increment()));
        }
    });
    assert_eq!(index.metadata().unwrap()[..], [200]);
}
