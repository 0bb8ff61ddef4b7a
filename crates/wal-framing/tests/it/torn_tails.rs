//! A bad frame that nothing vouches for is cut off, for good.

use std::io::ErrorKind;

use wal_framing::frame::{Codec, Frame, HEADER_BYTES};
use wal_framing::sim::{SimDisk, Survival};
use wal_framing::{AppendError, Error, Expected, Log};

use crate::support::*;

/// A log holding "A", and then a group whose sync never ran.
fn with_unsynced(group: &[&[u8]]) -> SimDisk {
    let (disk, mut writer) = log_of(&["A"]);
    disk.cut_power_at(disk.calls() + 1);
    assert!(matches!(
        writer.append(group),
        Err(AppendError::Indeterminate(_))
    ));
    disk
}

#[test]
fn no_log_and_none_expected_is_a_new_log() {
    let mut opened = open(&SimDisk::new(1));
    assert_eq!((opened.shown.len(), opened.report), (0, Default::default()));
    assert_eq!(opened.writer.append(&["A"]).unwrap(), 1..2);
}

#[test]
fn appends_never_land_behind_a_tear_at_any_byte() {
    let whole = with_unsynced(&[b"the frame B"]);
    let tears: [fn(&mut Vec<u8>, usize); 3] = [
        |bytes, at| bytes.truncate(at),
        |bytes, at| bytes[at..].fill(0),
        |bytes, at| bytes[at..].fill(0xff),
    ];
    for at in offset_of(1)..offset_of(1) + HEADER_BYTES + 11 {
        for tear in tears {
            let disk = whole.after_power_cut(Survival::Everything);
            edit(&disk, FIRST_FILE, |bytes| tear(bytes, at));
            let mut opened = open(&disk);
            assert_eq!(opened.shown, ["A"]);
            assert!(at == offset_of(1) || opened.report.torn_tail.is_some());
            assert_eq!(opened.writer.append(&["C"]).unwrap(), 2..3);
            assert_eq!(shown_after_power_cut(&disk, Survival::Nothing), ["A", "C"]);
        }
    }
}

#[test]
fn a_frame_over_three_sectors_is_whole_or_absent() {
    let payload = "B".repeat(1200);
    let disk = with_unsynced(&[payload.as_bytes()]);
    assert_eq!(disk.unsynced().sectors, 3);
    for sectors in 0..8 {
        let shown = shown_after_power_cut(
            &disk,
            Survival::Subset {
                sectors,
                directory_operations: 0,
            },
        );
        assert_eq!(shown, ["A", &payload][..if sectors == 7 { 2 } else { 1 }]);
    }
}

#[test]
fn a_frame_beyond_the_tear_never_comes_back() {
    let (b, c) = ("B".repeat(600), "C".repeat(100));
    let torn = with_unsynced(&[b.as_bytes(), c.as_bytes()]);
    let disk = torn.after_power_cut(Survival::Subset {
        sectors: 0b10,
        directory_operations: 0,
    });
    let mut opened = open(&disk);
    assert_eq!(opened.shown, ["A"]);
    // In the old file this would end exactly where C starts.
    opened.writer.append(&[&b]).unwrap();
    assert_eq!(
        shown_after_power_cut(&disk, Survival::Everything),
        ["A", &b]
    );
}

#[test]
fn a_frame_inside_a_payload_vouches_for_nothing() {
    let mut payload = Vec::new();
    Codec::new(0)
        .write(&Frame::new(9, "all is synced"), &mut payload)
        .unwrap();
    let disk = with_unsynced(&[&payload]).after_power_cut(Survival::Everything);
    disk.flip_bit(FIRST_FILE, offset_of(1) as u64 * 8).unwrap();
    assert_eq!(open(&disk).shown, ["A"]);
}

#[test]
fn on_a_full_disk_the_log_reads_and_refuses_appends() {
    let disk = with_unsynced(&[b"B"]).after_power_cut(Survival::Everything);
    disk.flip_bit(FIRST_FILE, offset_of(1) as u64 * 8).unwrap();
    disk.set_capacity(Some(disk.used_bytes()));
    let before = disk.files();

    let mut opened = open(&disk);
    assert_eq!(opened.shown, ["A"]);
    let Err(AppendError::Unavailable(reason @ Error::Unsealed { .. })) =
        opened.writer.append(&["C"])
    else {
        panic!("{opened:?}");
    };
    assert_eq!(reason.io_kind(), Some(ErrorKind::StorageFull));
    assert_eq!(
        disk.contents(FIRST_FILE).unwrap(),
        before[std::path::Path::new(FIRST_FILE)]
    );

    drop(opened);
    disk.set_capacity(None);
    open(&disk).writer.append(&["C"]).unwrap();
    assert_eq!(shown_after_power_cut(&disk, Survival::Nothing), ["A", "C"]);
}

#[test]
fn only_the_last_group_is_copied_and_only_once() {
    let (disk, mut writer) = log_of(&["AB"]);
    writer.append(&["C", "D", "E"]).unwrap();
    drop(writer);
    assert_eq!(open(&disk).report.copied_frames, 3);
    let again = open(&disk);
    assert_eq!(
        (again.report.copied_frames, again.writer.file_number()),
        (0, 2)
    );
    assert_eq!(again.shown.concat(), "ABCDE");
}

#[test]
fn reopening_after_a_clean_close_changes_nothing() {
    let disk = SimDisk::new(1);
    Log::open_in(directory(&disk), Expected::default(), |_| {})
        .unwrap()
        .append("A")
        .unwrap();
    let before = disk.files();
    let mut opened = open(&disk);
    opened.writer.close().unwrap();
    assert_eq!(
        (opened.shown.concat(), disk.files()),
        ("A".to_owned(), before)
    );
}
