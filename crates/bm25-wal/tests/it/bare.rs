//! VelesDB's log.

use std::io::ErrorKind;
use std::sync::Arc;

use bm25_wal::bare::{BareLog, ImportCause, SnapshotPolicy};
use bm25_wal::{Error, Flaw, MemoryIndex};
use wal_framing::sim::{Operation, SimDisk, Survival};

use crate::heap::capped;
use crate::support::*;

const LOG: &str = "/bm25.wal";
const ADD_FOX: &[u8] = b"\x10\0\0\0\x01\x01\0\0\0\0\0\0\0\x03\0\0\0fox";
const ADD_OWL: &[u8] = b"\x10\0\0\0\x01\x02\0\0\0\0\0\0\0\x03\0\0\0owl";
const REMOVE_FOX: &[u8] = b"\x09\0\0\0\x02\x01\0\0\0\0\0\0\0";

fn log_on(disk: &SimDisk) -> BareLog {
    BareLog::on(Arc::new(disk.clone()), LOG)
}

fn holding(parts: &[&[u8]]) -> SimDisk {
    let disk = SimDisk::new(1);
    disk.set_contents(LOG, parts.concat());
    disk
}

/// The ids, and each skipped entry's offset and flaw.
fn replayed(disk: &SimDisk) -> (Vec<u64>, Vec<(u64, Flaw)>) {
    let mut index = MemoryIndex::new();
    let replay = capped(8 << 20, || log_on(disk).replay(&mut index)).unwrap();
    let mut ids: Vec<_> = index
        .snapshot()
        .documents()
        .map(|found| found.unwrap().0.as_u64().unwrap())
        .collect();
    ids.sort_unstable();
    (
        ids,
        replay
            .skipped
            .iter()
            .map(|skipped| (skipped.offset, skipped.reason))
            .collect(),
    )
}

#[test]
fn appends_are_durable_and_have_exactly_the_layout() {
    let disk = SimDisk::new(1);
    let mut log = log_on(&disk);
    log.truncate().unwrap();
    assert_eq!((replayed(&disk), disk.files().len()), ((vec![], vec![]), 0));
    log.append_add(1, "fox").unwrap();
    log.append_add(2, "owl").unwrap();
    log.append_remove(1).unwrap();
    let rebooted = disk.after_power_cut(Survival::Nothing);
    assert_eq!(
        rebooted.contents(LOG).unwrap(),
        [ADD_FOX, ADD_OWL, REMOVE_FOX].concat()
    );
    assert_eq!(log.replay(&mut MemoryIndex::new()).unwrap().applied, 3);
    log.truncate().unwrap();
    assert_eq!(
        disk.after_power_cut(Survival::Nothing)
            .contents(LOG)
            .unwrap(),
        b""
    );
}

#[test]
fn flawed_entries_are_reported_and_skipped() {
    let whole: [(&[u8], _); 4] = [
        (b"\0\0\0\0", Flaw::ShortHeader),
        (b"\x03\0\0\0\x02\x01\0", Flaw::ShortHeader),
        (b"\x02\0\0\0\x10!", Flaw::UnknownOpcode(0x10)),
        (
            b"\x0e\0\0\0\x01\x03\0\0\0\0\0\0\0\xff\xff\xff\xffx",
            Flaw::TextPastEnd,
        ),
    ];
    for (entry, flaw) in whole {
        assert_eq!(
            replayed(&holding(&[ADD_FOX, entry])),
            (vec![1], vec![(20, flaw)])
        );
        assert_eq!(
            replayed(&holding(&[ADD_FOX, entry, ADD_OWL])),
            (vec![1, 2], vec![(20, flaw)])
        );
    }
    assert_eq!(
        replayed(&holding(&[ADD_FOX, b"\xff\xff\xff\xff\x01"])),
        (vec![1], vec![(20, Flaw::CutOff)])
    );
    let with_surplus = b"\x0a\0\0\0\x02\x01\0\0\0\0\0\0\0!";
    assert_eq!(
        replayed(&holding(&[ADD_FOX, with_surplus, ADD_OWL])),
        (vec![2], vec![])
    );
}

#[test]
fn invalid_text_is_an_error_and_nothing_is_imported() {
    let log = log_on(&holding(&[ADD_FOX, &ADD_OWL[..19], b"\xff"]));
    let replay = log.replay(&mut MemoryIndex::new());
    assert_matches!(
        replay,
        Err(Error::MalformedBareLog {
            offset: 20,
            flaw: Flaw::InvalidUtf8,
            ..
        })
    );
    let (_, index) = fresh();
    assert_eq!(
        log.import(&index, SnapshotPolicy::Refuse)
            .unwrap_err()
            .committed_entries,
        0
    );
    assert!(index.is_empty());
}

#[test]
fn appending_after_a_torn_tail_loses_nothing() {
    for length in 1..ADD_OWL.len() {
        let disk = holding(&[ADD_FOX, &ADD_OWL[..length]]);
        log_on(&disk).append_add(3, "elk").unwrap();
        let disk = disk.after_power_cut(Survival::Nothing);
        assert_eq!(replayed(&disk), (vec![1, 3], vec![]));
        assert_eq!(
            disk.contents(&files(&disk, ".torn")[0]).unwrap(),
            &ADD_OWL[..length]
        );
    }
}

#[test]
fn a_failed_append_hides_no_later_one() {
    for operation in [Operation::Write, Operation::Sync] {
        let disk = holding(&[ADD_FOX]);
        let mut log = log_on(&disk);
        disk.fail_next(operation, "bm25.wal", ErrorKind::Other);
        log.append_add(2, &"owl ".repeat(500)).unwrap_err();
        log.append_add(3, "elk").unwrap();
        assert_eq!(
            replayed(&disk.after_power_cut(Survival::Nothing)),
            (vec![1, 3], vec![])
        );
    }
}

#[test]
fn an_import_refuses_a_log_that_has_a_snapshot_unless_told_to_go_on() {
    let disk = holding(&[ADD_FOX, ADD_OWL, REMOVE_FOX]);
    disk.set_contents("/bm25.snapshot", "");
    let (_, index) = fresh();
    let error = log_on(&disk)
        .import(&index, SnapshotPolicy::default())
        .unwrap_err();
    assert_matches!(
        error.cause,
        ImportCause::Read(Error::SnapshotBesideLog { .. })
    );
    assert!(index.is_empty());
    assert_eq!(
        log_on(&disk)
            .import(&index, SnapshotPolicy::Ignore)
            .unwrap()
            .applied,
        3
    );
    assert_eq!(ids(&index), ["2"]);

    let missing = log_on(&SimDisk::new(1)).check_importable(SnapshotPolicy::Ignore);
    assert_eq!(missing.unwrap_err().io_kind(), Some(ErrorKind::NotFound));
}

#[test]
fn a_file_of_another_kind_is_not_imported() {
    let others: [&[u8]; 8] = [
        b"hi\n",
        b"fox\n",
        b"the quick brown fox\n",
        b"{\"id\":1,\"text\":\"fox\"}\n",
        b"\xff\xfef\0o\0x\0",
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"\x02\0\0\0\x10!and then text",
        &[0; 64],
    ];
    let (_, index) = fresh();
    for other in others {
        let imported = log_on(&holding(&[other])).import(&index, SnapshotPolicy::Ignore);
        assert_matches!(
            imported.map_err(|error| error.cause),
            Err(ImportCause::Read(Error::NotBareLog { .. }))
        );
    }
    assert_eq!(index.sequence(), 0);
}

#[test]
fn a_log_is_imported_wherever_it_is_torn_even_with_nothing_to_apply() {
    let unknown = b"\x02\0\0\0\x10!";
    let befores: [(&[u8], u64, u64); 3] = [(b"", 0, 0), (unknown, 0, 1), (ADD_FOX, 1, 0)];
    let (_, index) = fresh();
    for (before, applied, skipped) in befores {
        for last in [ADD_OWL, REMOVE_FOX] {
            for length in 0..last.len() {
                let log = log_on(&holding(&[before, &last[..length]]));
                let replay = log.import(&index, SnapshotPolicy::Refuse).unwrap();
                assert_eq!(
                    (replay.applied, replay.skipped_entries),
                    (applied, skipped + u64::from(length > 0))
                );
            }
        }
    }
}
