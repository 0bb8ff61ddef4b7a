//! Faults that have lost data in other logs, each with its right result.

use std::io::ErrorKind;
use std::time::Duration;

use bm25_wal::{Error, Index, IndexError, Resolution, Uncertainty, limits};
use wal_framing::sim::{Operation, SimDisk, Survival};

use crate::heap::capped;
use crate::support::*;

/// The log file before and after B is appended to A, and the bytes that differ.
fn log_around_b() -> (SimDisk, Vec<u8>, Vec<u8>, std::ops::Range<usize>) {
    let (disk, index) = fresh();
    index.add_document("A", "fox").unwrap();
    let before = disk.contents(newest_log(&disk)).unwrap();
    index.add_document("B", "owl").unwrap();
    let after = disk.contents(newest_log(&disk)).unwrap();
    let differs = |&at: &usize| before.get(at).unwrap_or(&0) != &after[at];
    let frame =
        (0..after.len()).find(differs).unwrap()..(0..after.len()).rfind(differs).unwrap() + 1;
    (disk.after_kill(), before, after, frame)
}

#[test]
fn appends_never_land_behind_a_torn_tail() {
    let (crashed, before, after, frame) = log_around_b();
    for tear in frame {
        let zero_filled = [&after[..tear], before.get(tear..).unwrap_or_default()].concat();
        for torn in [after[..tear].to_vec(), zero_filled] {
            let disk = crashed.after_kill();
            disk.set_contents(newest_log(&disk), torn);
            let index = open(&disk);
            index.add_document("C", "elk").unwrap();
            assert_eq!(ids(&after_power_cut(&disk)), ["A", "C"], "torn at {tear}");
        }
    }
}

#[test]
fn recovery_reports_what_it_cut() {
    let (disk, _, after, frame) = log_around_b();
    disk.set_contents(newest_log(&disk), &after[..frame.end - 1]);
    let recovery = open(&disk).recovery();
    assert_eq!(recovery.replayed_entries, 1);
    assert_eq!(recovery.cut_bytes, frame.len() as u64 - 1);
}

#[test]
fn a_length_of_all_ones_allocates_nothing() {
    let (crashed, _, after, frame) = log_around_b();
    for at in frame.start..frame.end - 4 {
        let (disk, mut bytes) = (crashed.after_kill(), after.clone());
        bytes[at..at + 4].fill(0xff);
        disk.set_contents(newest_log(&disk), bytes);
        assert_eq!(ids(&capped(8 << 20, || open(&disk))), ["A"]);
    }
}

#[test]
fn documents_up_to_the_limit_reopen_and_one_byte_more_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let options = inline()
        .checkpoint_bytes(u64::MAX)
        .checkpoint_on_close(false);
    let options = options.analyzer(first_word_only()).store_text(false);
    let index = options.open(directory.path()).unwrap();
    let text = |size_bytes: usize| "fox".to_owned() + &" ".repeat(size_bytes - 3);
    index
        .add_document(1, text(limits::DOCUMENT_BYTES - 1))
        .unwrap();
    index.add_document(2, text(limits::DOCUMENT_BYTES)).unwrap();
    let cause = refused(index.add_document(3, text(limits::DOCUMENT_BYTES + 1)));
    assert_matches!(cause, Error::Index(IndexError::TooLarge { .. }));
    index.close().unwrap();
    let index = options.open(directory.path()).unwrap();
    assert_eq!(
        (
            index.recovery().replayed_entries,
            index.count("fox").unwrap()
        ),
        (2, 2)
    );
}

#[test]
fn damage_in_the_middle_is_an_error_and_the_files_are_untouched() {
    let (disk, index) = fresh();
    for (id, text) in [("A", "first"), ("B", "second"), ("C", "third")] {
        index.add_document(id, text).unwrap();
    }
    let disk = disk.after_kill();
    flip_in(&disk, &newest_log(&disk), "first");
    let before = disk.files();
    for options in [inline(), inline().read_only(true)] {
        let error = try_open(&options, &disk).unwrap_err();
        assert!(
            error.is_damage() && error.to_string().contains(".log"),
            "{error}"
        );
    }
    assert_eq!(disk.files(), before);
}

#[test]
fn no_sync_is_trusted_after_a_failed_one() {
    let (disk, index) = fresh();
    index.add_document("A", "fox").unwrap();
    disk.fail_next(Operation::Sync, ".log", ErrorKind::Other);
    in_doubt(index.add_document("B", "owl"));
    assert_matches!(
        refused(index.add_document("C", "elk")),
        Error::LogFailed { .. }
    );
    assert_eq!(ids(&index), ["A"]);
    assert_matches!(index.close(), Err(Error::LogFailed { .. }));
    open(&disk).add_document("C", "elk").unwrap();
}

#[test]
fn a_write_that_meets_a_full_disk_hides_no_later_one() {
    for free_bytes in [0, 1, 100, 5_000, 90_000] {
        let (disk, index) = fresh();
        index.add_document("A", "fox").unwrap();
        disk.set_capacity(Some(disk.used_bytes() + free_bytes));
        let cause = refused(index.add_document("B", "owl ".repeat(50_000)));
        assert_eq!(cause.io_kind(), Some(ErrorKind::StorageFull));
        disk.set_capacity(None);
        index.add_document("C", "elk").unwrap();
        assert_eq!(
            ids(&open(&disk.after_power_cut(Survival::Everything))),
            ["A", "C"]
        );
    }
}

#[test]
fn reopening_does_not_trust_bytes_that_are_only_cached() {
    let (disk, index) = fresh();
    index.add_document("A", "fox").unwrap();
    disk.fail_next(Operation::Sync, ".log", ErrorKind::Other);
    in_doubt(index.add_document("B", "owl ".repeat(500)));
    drop(index);
    let index = open(&disk);
    assert_eq!(ids(&index), ["A", "B"]);
    index.add_document("C", "elk").unwrap();
    assert_eq!(ids(&after_power_cut(&disk)), ["A", "B", "C"]);
}

/// Covers both a missing directory sync, and a crash between the manifest and the truncation.
#[test]
fn a_checkpoint_survives_every_subset_of_its_directory_changes_at_every_step() {
    let (disk, index) = fresh();
    index.add_document(1, "red fox").unwrap();
    index.add_document(2, "old owl").unwrap();
    index.checkpoint().unwrap();
    index.add_document(2, "blue owl and fox").unwrap();
    let state = |index: &Index| {
        (
            documents(index),
            index.search("fox", 9).unwrap(),
            index.stats().tokens,
        )
    };
    let expected = state(&index);

    disk.record_history();
    index.compact().unwrap();
    let mut most_unsynced = 0;
    for (call, killed) in disk.take_history() {
        let unsynced = killed.unsynced().directory_operations;
        most_unsynced = most_unsynced.max(unsynced);
        for directory_operations in 0..1 << unsynced {
            let survival = Survival::Subset {
                sectors: 0,
                directory_operations,
            };
            let reopened = open(&killed.after_power_cut(survival));
            assert_eq!(
                (state(&reopened), reopened.sequence()),
                (expected.clone(), 3),
                "call {call}"
            );
        }
    }
    assert!(most_unsynced >= 2);
}

#[test]
fn a_batch_over_three_sectors_is_whole_or_absent() {
    let (disk, index) = fresh();
    index.add_document("A", "fox").unwrap();
    disk.record_history();
    index
        .write(adding("B1", &"owl ".repeat(130)).add("B2", "elk ".repeat(130)))
        .unwrap();
    let (_, before_sync) = disk.take_history().pop().unwrap();
    assert_eq!(before_sync.unsynced().sectors, 3);
    for sectors in 0..8 {
        let survival = Survival::Subset {
            sectors,
            directory_operations: 0,
        };
        let expected = if sectors == 7 {
            vec!["A", "B1", "B2"]
        } else {
            vec!["A"]
        };
        assert_eq!(ids(&open(&before_sync.after_power_cut(survival))), expected);
    }
}

/// The real lock's death with its process is part of the kill test.
#[test]
fn a_lock_dies_with_its_process() {
    let (disk, _first) = fresh();
    let impatient = inline().lock_wait(Duration::from_millis(20));
    assert_matches!(try_open(&impatient, &disk), Err(Error::Locked { .. }));
    try_open(&impatient, &disk.after_kill()).unwrap();
}

#[test]
fn a_torn_tail_on_a_full_disk_leaves_searches_working() {
    let (disk, _, after, frame) = log_around_b();
    disk.set_contents(newest_log(&disk), &after[..frame.end - 1]);
    disk.set_capacity(Some(disk.used_bytes()));
    let index = open(&disk);
    assert!(!index.recovery().writable);
    assert_eq!(index.search("fox", 10).unwrap()[0].id, "A");
    assert_matches!(
        refused(index.add_document("C", "elk")),
        Error::LogFailed { .. }
    );
    assert_eq!(
        index.resolve(&token("any")).unwrap(),
        Resolution::Unknown(Uncertainty::LogFailed)
    );
    assert_matches!(index.recover(), Err(Error::LogFailed { .. }));

    disk.set_capacity(None);
    assert!(index.recover().unwrap().writable);
    index.add_document("C", "elk").unwrap();
    assert_eq!(ids(&after_power_cut(&disk)), ["A", "C"]);
}
