//! What a failed append says is true, whatever happens next.

use std::io::ErrorKind;

use wal_framing::sim::{Operation, SimDisk, Survival};
use wal_framing::{AppendError, Error};

use crate::support::*;

#[test]
fn a_failed_sync_is_indeterminate_and_never_tried_again() {
    let (disk, mut writer) = log_of(&["A"]);
    disk.fail_next(Operation::Sync, "", ErrorKind::Other);
    assert!(matches!(
        writer.append(&["B"]),
        Err(AppendError::Indeterminate(_))
    ));

    let calls = disk.calls();
    assert!(matches!(
        writer.append(&["C"]),
        Err(AppendError::Unavailable(Error::Io {
            operation: "sync",
            ..
        }))
    ));
    assert!(writer.rotate().is_err() && writer.close().is_err());
    assert_eq!(disk.calls(), calls);
    assert_eq!(open(&disk).writer.append(&["C"]).unwrap(), 3..4);
}

#[test]
fn reopening_does_not_trust_the_cache() {
    let mut times_shown = 0;
    for seed in 0..100 {
        let disk = SimDisk::new(seed);
        let mut writer = open(&disk).writer;
        writer.append(&["A"]).unwrap();
        disk.fail_next(Operation::Sync, "", ErrorKind::Other);
        writer.append(&["B".repeat(2000)]).unwrap_err();
        drop(writer);
        if seed % 2 == 0 {
            disk.evict_cache();
        }

        let Opened {
            mut writer,
            mut shown,
            ..
        } = open(&disk);
        times_shown += shown.len() - 1;
        assert_eq!(shown_after_power_cut(&disk, Survival::Nothing), shown);
        writer.append(&["C"]).unwrap();
        shown.push("C".to_owned());
        assert_eq!(shown_after_power_cut(&disk, Survival::Random(seed)), shown);
    }
    assert!((50..100).contains(&times_shown), "{times_shown}");
}

#[test]
fn a_close_mark_whose_sync_failed_leaves_no_hole() {
    for seed in 0..30 {
        let disk = SimDisk::new(seed);
        let mut writer = open(&disk).writer;
        // The mark ends with the first sector.
        writer
            .append(&["A".repeat(512 - FILE_HEADER_BYTES - 48)])
            .unwrap();
        disk.fail_next(Operation::Sync, "", ErrorKind::Other);
        writer.close().unwrap_err();
        open(&disk).writer.append(&["B"]).unwrap();
        assert_eq!(shown_after_power_cut(&disk, Survival::Nothing).len(), 2);
    }
}

#[test]
fn a_full_disk_writes_nothing_and_the_log_goes_on() {
    for size in [9_000, 400_000] {
        for free_bytes in [0, 1, 700] {
            let (disk, mut writer) = log_of(&["A"]);
            disk.set_capacity(Some(disk.used_bytes() + free_bytes));
            let Err(AppendError::NotWritten(error)) =
                writer.append(&[vec![b'b'], vec![b'B'; size]])
            else {
                panic!("{writer:?}");
            };
            assert_eq!(error.io_kind(), Some(ErrorKind::StorageFull));
            assert_eq!(shown_after_power_cut(&disk, Survival::Everything), ["A"]);

            disk.set_capacity(None);
            assert_eq!(writer.append(&["C"]).unwrap(), 2..3);
            assert_eq!(
                shown_after_power_cut(&disk, Survival::Everything),
                ["A", "C"]
            );
        }
    }
}

#[test]
fn the_last_free_bytes_can_be_used() {
    let (disk, mut writer) = log_of(&[]);
    disk.set_capacity(Some(offset_of(2) as u64));
    writer.append(&["A"]).unwrap();
    writer.append(&["B"]).unwrap();
    assert!(matches!(
        writer.append(&["C"]),
        Err(AppendError::NotWritten(_))
    ));
}

#[test]
fn a_failed_write_is_confirmed_only_when_no_byte_can_have_landed() {
    let (disk, mut writer) = log_of(&["A"]);
    disk.fail_next(Operation::Write, "", ErrorKind::StorageFull);
    assert!(matches!(
        writer.append(&["B"]),
        Err(AppendError::NotWritten(_))
    ));
    disk.fail_next(Operation::Write, "", ErrorKind::Other);
    assert!(matches!(
        writer.append(&["B"]),
        Err(AppendError::Indeterminate(_))
    ));
    assert!(writer.failure().is_some());
}

#[test]
fn a_rotation_fails_the_log_only_once_the_new_file_may_exist() {
    let (disk, mut writer) = log_of(&["A"]);
    disk.fail_next(Operation::Sync, ".tmp", ErrorKind::Other);
    writer.rotate().unwrap_err();
    writer.append(&["B"]).unwrap();

    disk.fail_next(Operation::SyncDir, "", ErrorKind::Other);
    writer.rotate().unwrap_err();
    assert!(matches!(
        writer.append(&["C"]),
        Err(AppendError::Unavailable(_))
    ));
}

#[test]
fn a_group_costs_one_write_and_one_sync() {
    let (disk, mut writer) = log_of(&["A"]);
    let calls = disk.calls();
    assert_eq!(writer.append(&["B", "C", "D"]).unwrap(), 2..5);
    assert_eq!(disk.calls() - calls, 2);

    writer.close().unwrap();
    assert!(matches!(
        writer.append(&["E"]),
        Err(AppendError::Unavailable(Error::Closed))
    ));
}
