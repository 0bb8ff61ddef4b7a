//! Every kind of work at once on a real disk, ended by a close from inside an invalidator.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

use bm25_wal::{Batch, Error, Index, Invalidation, check, read_log};

use crate::support::*;

const CLOSING_SEQUENCE: u64 = 600;

/// Each batch adds two documents and removes one of the two before, so any one point in the history
/// holds a document for each batch, and one more for each writer that has begun.
fn write_until_closed(index: &Index, writer: u64) -> u64 {
    for round in 0.. {
        let id = (writer << 32) + 2 * round + 2;
        let mut batch = Batch::new();
        batch.add(id, "kept").add(id + 1, "last").remove(id - 1);
        let written = index.write(&batch);
        if written.is_err() {
            assert_matches!(refused(written), Error::Closed);
            return round;
        }
    }
    unreachable!()
}

fn assert_one_point(index: &Index) {
    let snapshot = index.snapshot();
    assert_eq!(snapshot.count("kept").unwrap(), snapshot.sequence());
    assert!(snapshot.count("last").unwrap() <= 2);
}

/// Checkpoints here are far more frequent than a reader's attempts allow for.
fn unless_overtaken<T>(result: Result<T, Error>) -> Option<T> {
    match result {
        Err(Error::Overtaken { .. } | Error::Closed) => None,
        other => Some(other.unwrap()),
    }
}

fn assert_backs_up(index: &Index, beside: &Path) {
    let copy = tempfile::tempdir_in(beside).unwrap();
    if let Some(sequence) = unless_overtaken(index.backup(copy.path())) {
        let copy = Index::open_read_only(copy.path()).unwrap();
        assert_eq!(copy.sequence(), sequence);
        assert_one_point(&copy);
    }
}

#[test]
fn nothing_deadlocks_sees_false_damage_or_is_lost() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("index");
    let index = Index::options()
        .checkpoint_bytes(4_000)
        .open(&path)
        .unwrap();
    let reader = Index::open_read_only(&path).unwrap();
    let closer = index.clone();
    index.add_invalidator(move |change: &Invalidation| {
        if change.sequence() >= CLOSING_SEQUENCE {
            closer.close()?;
        }
        Ok(())
    });

    let chores: [&(dyn Fn() + Sync); 4] = [
        &|| {
            unless_overtaken(index.compact());
            assert_backs_up(&index, scratch.path());
        },
        &|| {
            unless_overtaken(reader.catch_up());
            assert_one_point(&reader);
            assert_backs_up(&reader, scratch.path());
        },
        &|| assert!(unless_overtaken(check(&path)).is_none_or(|report| report.is_sound())),
        &|| {
            let records = unless_overtaken(read_log(&path)).into_iter().flatten();
            records.for_each(|record| drop(unless_overtaken(record)));
        },
    ];
    let is_over = AtomicBool::new(false);
    let acknowledged = thread::scope(|scope| {
        let (index, is_over) = (&index, &is_over);
        for chore in chores {
            scope.spawn(move || {
                while !is_over.load(SeqCst) {
                    chore();
                }
            });
        }
        let writers = [1, 2].map(|writer| scope.spawn(move || write_until_closed(index, writer)));
        let ended = writers.map(|writer| writer.join());
        is_over.store(true, SeqCst);
        ended.map(Result::unwrap).iter().sum::<u64>()
    });

    assert_eq!(reader.catch_up().unwrap(), acknowledged);
    let reopened = Index::open(&path).unwrap();
    assert_eq!(reopened.sequence(), acknowledged);
    assert_one_point(&reopened);
}
