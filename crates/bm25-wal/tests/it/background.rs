//! Work on the index's own threads: its failures, and who waits for it.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bm25_wal::{Error, Index};
use wal_framing::sim::{Operation, SimDisk};

use crate::support::*;

/// A disk on which one of the index's threads is stuck, or fails, when it creates a segment.
#[derive(Debug)]
struct Obstacle {
    disk: SimDisk,
    thread_name: &'static str,
    gate: Mutex<()>,
    is_reached: AtomicBool,
    fails: AtomicBool,
}

fn obstructed(thread_name: &'static str) -> (Arc<Obstacle>, Index) {
    let obstacle = Arc::new(Obstacle {
        disk: SimDisk::new(1),
        thread_name,
        gate: Mutex::default(),
        is_reached: AtomicBool::default(),
        fails: AtomicBool::default(),
    });
    let met = Arc::downgrade(&obstacle);
    (obstacle.disk).before_each_call(move |operation, path| {
        met.upgrade()
            .map_or(Ok(()), |met| met.meet(operation, path))
    });
    let index = Index::options()
        .checkpoint_bytes(1_000)
        .open_on(Arc::new(obstacle.disk.clone()), PATH)
        .unwrap();
    (obstacle, index)
}

impl Obstacle {
    fn meet(&self, operation: Operation, path: &Path) -> io::Result<()> {
        if operation == Operation::Create
            && std::thread::current().name() == Some(self.thread_name)
            && path.extension() == Some("seg".as_ref())
        {
            self.is_reached.store(true, SeqCst);
            drop(self.gate.lock());
            if self.fails.load(SeqCst) {
                return Err(ErrorKind::StorageFull.into());
            }
        }
        Ok(())
    }
}

#[test]
fn a_stuck_merge_stops_neither_writes_nor_checkpoints_and_files_stay_bounded() {
    let (obstacle, index) = obstructed("bm25-merge");
    let gate = obstacle.gate.lock().unwrap();
    for id in 0..1_500 {
        index.add_document(id, "fox").unwrap();
        assert!(index.stats().segments < 80);
    }
    eventually(|| obstacle.is_reached.load(SeqCst));
    index.remove_document(0).unwrap();
    assert!(index.stats().checkpoint_sequence > 1_400);
    drop(gate);
    eventually(|| index.stats().segments < 10);
    index.close().unwrap();
    assert_eq!(open(&obstacle.disk).count("fox").unwrap(), 1_499);
}

#[test]
fn writes_go_on_during_a_checkpoint_until_the_log_is_full() {
    let (obstacle, index) = obstructed("bm25-checkpoint");
    let gate = obstacle.gate.lock().unwrap();
    index.add_document("large", " ".repeat(1_000)).unwrap();
    eventually(|| obstacle.is_reached.load(SeqCst));
    index.add_document("second", " ".repeat(1_000)).unwrap();
    let soon = Instant::now() + Duration::from_millis(30);
    assert_matches!(
        refused(index.write(adding("third", "fox").deadline(soon))),
        Error::DeadlinePassed
    );
    drop(gate);
    index.add_document("third", "fox").unwrap();
}

#[test]
fn a_failing_checkpoint_reaches_the_caller() {
    let (obstacle, index) = obstructed("bm25-checkpoint");
    obstacle.fails.store(true, SeqCst);
    let failure = (0..100)
        .find_map(|id| index.add_document(id, "fox").err())
        .unwrap();
    assert_matches!(refused::<()>(Err(failure)), Error::Backlog { .. });
    assert_eq!(
        index.background_error().unwrap().io_kind(),
        Some(ErrorKind::StorageFull)
    );

    obstacle.fails.store(false, SeqCst);
    index.add_document("after", "fox").unwrap();
    eventually(|| index.background_error().is_none());
    assert_eq!(
        documents(&after_power_cut(&obstacle.disk)),
        documents(&index)
    );
}

#[test]
fn a_failing_merge_is_reported_by_close_and_loses_nothing() {
    let (obstacle, index) = obstructed("bm25-merge");
    obstacle.fails.store(true, SeqCst);
    for id in 0..100 {
        index.add_document(id, "fox").unwrap();
    }
    eventually(|| index.background_error().is_some());
    assert_eq!(
        index.close().unwrap_err().io_kind(),
        Some(ErrorKind::StorageFull)
    );
    assert_eq!(open(&obstacle.disk).len(), 100);
}
