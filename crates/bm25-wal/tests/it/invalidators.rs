//! Caches hear of every change.

use std::io::ErrorKind;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use bm25_wal::{Batch, DocId, Filter, Index, Invalidation, Outcome};
use wal_framing::sim::Operation;

use crate::support::*;

/// Gives, for each invalidation, its sequence number and its ids or `*`.
pub(crate) fn listen(index: &Index) -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    index.add_invalidator(move |change: &Invalidation| {
        let ids = change.ids().map(|ids| {
            ids.iter()
                .map(DocId::to_string)
                .collect::<Vec<_>>()
                .join(",")
        });
        Ok(sender.send(format!(
            "{} {}",
            change.sequence(),
            ids.as_deref().unwrap_or("*")
        ))?)
    });
    receiver
}

#[test]
fn commits_repeats_and_conflicts_are_told_and_other_failures_are_not() {
    let (_, index) = fresh();
    let heard = listen(&index);
    let batch = adding("b", "fox")
        .add(1, "owl")
        .remove(1)
        .token(token("t"))
        .clone();
    index.write(&batch).unwrap();
    index.write(&batch).unwrap();
    index
        .write(Batch::new().remove_matching(!Filter::ids([9])))
        .unwrap();
    refused(index.write(adding(5, "elk").only_at_sequence(0)));
    refused(index.write(adding(6, "elk").deadline(Instant::now())));
    assert_eq!(
        heard.try_iter().collect::<Vec<_>>(),
        ["1 1,b", "1 1,b", "2 b", "2 5"]
    );
}

#[test]
fn an_invalidator_sees_the_write_and_may_call_the_index() {
    let (_, index) = fresh();
    let handle = index.clone();
    index.add_invalidator(move |change: &Invalidation| {
        if change.affects(&1.into()) {
            handle.add_document(2, handle.get(1)?.ok_or("not visible yet")?)?;
            handle.checkpoint()?;
        }
        Ok(())
    });
    index.add_document(1, "fox").unwrap();
    assert_eq!(index.count("fox").unwrap(), 2);
    index.close().unwrap();
}

#[test]
fn a_failing_invalidator_leaves_the_commit_standing_and_the_others_running() {
    let (disk, index) = fresh();
    let attempts = Arc::new(AtomicU32::new(0));
    let counter = attempts.clone();
    index.add_invalidator(move |_: &Invalidation| {
        counter.fetch_add(1, Ordering::SeqCst);
        Err("password=hunter2".into())
    });
    let heard = listen(&index);
    let error = index.add_document(1, "fox").unwrap_err();
    assert_eq!(error.outcome(), Outcome::CommittedRefreshIncomplete);
    assert_eq!(
        (
            error.commit().unwrap().sequence,
            attempts.load(Ordering::SeqCst)
        ),
        (1, 3)
    );
    assert!(!format!("{error} {error:?}").contains("hunter2"));
    assert_eq!(heard.try_recv().unwrap(), "1 1");
    assert_eq!(ids(&after_power_cut(&disk)), ["1"]);
    refused(index.write(adding(2, "owl").only_at_sequence(0)));
}

#[test]
fn an_indeterminate_write_is_told_when_it_lands() {
    let (disk, index) = fresh();
    index.add_document(0, "elk").unwrap();
    let heard = listen(&index);
    disk.fail_next(Operation::Sync, ".log", ErrorKind::Other);
    in_doubt(index.add_document(1, "fox"));
    assert!(heard.try_recv().is_err());
    index.recover().unwrap();
    assert_eq!(heard.try_recv().unwrap(), "2 1");

    let hang = disk.hang_next_sync();
    let is_sent = |round: &u32| {
        let deadline = Instant::now() + Duration::from_millis(20 << round);
        !index
            .write(adding(2, "owl").deadline(deadline))
            .unwrap_err()
            .is_safe_to_retry()
    };
    (1..).find(is_sent);
    hang.wait_until_reached();
    assert!(heard.try_recv().is_err());
    hang.release();
    assert_eq!(heard.recv().unwrap(), "3 2");
}
