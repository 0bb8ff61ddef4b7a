//! Real causes for each outcome.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::thread;
use std::time::{Duration, Instant};

use bm25_wal::{
    Batch, Cancellation, Document, Error, Index, IndexError, Outcome, Resolution, Uncertainty,
    limits,
};
use wal_framing::sim::{Operation, SimDisk};

use crate::support::*;

const IN_FLIGHT: Resolution = Resolution::Unknown(Uncertainty::InFlight);

#[test]
fn invalid_input_fails_its_whole_batch() {
    let (disk, index) = fresh();
    let long_id = "x".repeat(limits::ID_BYTES + 1);
    let cause = refused(index.write(adding(1, "fox").add(long_id.as_str(), "owl")));
    assert_matches!(cause, Error::Index(IndexError::TooLarge { .. }));
    let not_a_number = Document::new().attribute("price", f64::NAN);
    assert_matches!(
        refused(index.add_document(1, not_a_number)),
        Error::Index(IndexError::Invalid { .. })
    );
    let cause =
        refused(index.write(adding(1, "fox").metadata(vec![0; limits::METADATA_BYTES + 1])));
    assert_matches!(cause, Error::MetadataTooLarge { .. });
    assert_eq!(index.sequence(), 0);

    index
        .write(adding(&long_id[1..], "fox").metadata(vec![0; limits::METADATA_BYTES]))
        .unwrap();
    assert_eq!(after_power_cut(&disk).len(), 1);
}

#[test]
fn a_batch_over_the_limit_is_refused() {
    let (_, index) = fresh();
    let document = Document::from(" ".repeat(limits::DOCUMENT_BYTES));
    let mut batch = Batch::new();
    while batch.size_bytes() <= limits::BATCH_BYTES {
        batch.add(batch.len(), &document);
    }
    assert_matches!(refused(index.write(&batch)), Error::BatchTooLarge { .. });
}

#[test]
fn a_write_that_is_never_sent_is_a_confirmed_failure() {
    let (disk, index) = fresh();
    index.add_document(1, "fox").unwrap();
    let batch = adding(2, "a secret");
    assert_matches!(
        refused(index.write(batch.clone().deadline(Instant::now()))),
        Error::DeadlinePassed
    );
    let cancellation = Cancellation::new();
    cancellation.cancel();
    assert_matches!(
        refused(index.write(batch.clone().cancellation(cancellation))),
        Error::Cancelled
    );
    let conflict = index.write(batch.clone().only_at_sequence(0));
    assert_matches!(
        refused(conflict),
        Error::Conflict {
            expected: 0,
            actual: 1
        }
    );
    assert_matches!(refused(open_reader(&disk).write(&batch)), Error::ReadOnly);

    index.clone().close().unwrap();
    let error = index.write(&batch).unwrap_err();
    assert_matches!(error.cause(), Some(Error::Closed));
    assert_eq!(
        (error.outcome(), error.is_safe_to_retry()),
        (Outcome::ConfirmedFailure, true)
    );
    assert!(
        error.to_string().starts_with(error.code())
            && !format!("{error} {error:?}").contains("secret")
    );
    assert_eq!(
        (ids(&index), ids(&open(&disk))),
        (vec!["1".into()], vec!["1".into()])
    );
}

#[test]
fn while_the_disk_hangs_searches_work_and_writes_keep_their_deadlines() {
    let disk = SimDisk::new(1);
    let index = try_open(&Index::options().queue_limit(1), &disk).unwrap();
    index.add_document("before", "fox").unwrap();
    let hang = disk.hang_next_sync();
    // On a busy machine the deadline can pass before the append begins.
    let late = (1..).find_map(|round| {
        let deadline = Instant::now() + Duration::from_millis(20 << round);
        index
            .write(adding("late", "fox").deadline(deadline))
            .unwrap_err()
            .token()
            .cloned()
    });
    let late = late.unwrap();
    hang.wait_until_reached();
    assert_eq!(index.resolve(&late).unwrap(), IN_FLIGHT);
    assert_eq!(index.count("fox").unwrap(), 1);

    let soon = || Instant::now() + Duration::from_millis(20);
    assert_matches!(
        refused(index.write(adding("queued", "fox").deadline(soon()))),
        Error::DeadlinePassed
    );
    in_doubt(index.write(adding("late", "fox").token(late.clone()).deadline(soon())));

    let cancellation = Cancellation::new();
    thread::scope(|scope| {
        // Of two writes, one takes the queue's only place and the other is turned away.
        let write =
            || refused(index.write(adding("queued", "fox").cancellation(cancellation.clone())));
        let writers = [scope.spawn(write), scope.spawn(write)];
        eventually(|| writers.iter().any(|writer| writer.is_finished()));
        cancellation.cancel();
        assert_matches!(
            writers.map(|writer| writer.join().unwrap()),
            [Error::QueueFull { limit: 1 }, Error::Cancelled]
                | [Error::Cancelled, Error::QueueFull { limit: 1 }]
        );
    });

    hang.release();
    let again = index
        .write(adding("late", "fox").token(late.clone()))
        .unwrap();
    assert_eq!((again.sequence, again.repeated), (2, true));
    assert_eq!(ids(&index), ["before", "late"]);
}

#[test]
fn one_call_recovers_every_handle_and_settles_the_doubt() {
    let mut endings = BTreeSet::new();
    for seed in 0..10 {
        let disk = SimDisk::new(seed);
        let index = open(&disk);
        let other = index.clone();
        index.add_document("A", "fox").unwrap();
        disk.fail_next(Operation::Sync, ".log", ErrorKind::Other);
        let error = index.add_document("B", "owl").unwrap_err();
        let token = error.token().unwrap().clone();
        assert!(!error.is_safe_to_retry() && error.to_string().contains(token.as_str()));
        assert_eq!(
            index.resolve(&token).unwrap(),
            Resolution::Unknown(Uncertainty::LogFailed)
        );
        in_doubt(index.write(adding("B", "owl").token(token.clone())));
        assert_matches!(index.checkpoint(), Err(Error::LogFailed { .. }));
        disk.evict_cache();

        index.recover().unwrap();
        let has_landed = other.contains("B").unwrap();
        let expected = if has_landed {
            Resolution::Committed { sequence: 2 }
        } else {
            Resolution::NotCommitted
        };
        assert_eq!(other.resolve(&token).unwrap(), expected);
        let again = other.write(adding("B", "owl").token(token)).unwrap();
        assert_eq!((again.sequence, again.repeated), (2, has_landed));
        endings.insert(has_landed);
    }
    assert_eq!(endings.len(), 2);
}

#[test]
fn a_write_that_fails_part_of_the_way_is_indeterminate() {
    let (disk, index) = fresh();
    index.add_document("A", "fox").unwrap();
    disk.fail_next(Operation::Write, ".log", ErrorKind::Other);
    in_doubt(index.add_document("B", "owl"));
}
