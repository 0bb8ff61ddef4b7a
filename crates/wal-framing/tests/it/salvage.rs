//! Getting everything that is left out of a damaged log.

use std::path::Path;
use std::time::Duration;

use wal_framing::Expected;
use wal_framing::sim::SimDisk;
use wal_framing::storage::Storage;

use crate::support::*;

#[track_caller]
fn assert_salvages(disk: &SimDisk, expected: Expected, kept: &str, lost: &[(u64, Option<u64>)]) {
    let before = disk.files();
    let (mut salvage, mut found) = (directory(disk).salvage(expected).unwrap(), String::new());
    while let Some(entry) = salvage.next_frame().unwrap() {
        assert_eq!(u64::from(entry.payload[0] - b'A') + 1, entry.sequence);
        found += &text(entry.payload);
    }
    assert!(salvage.next_frame().unwrap().is_none());
    let losses: Vec<_> = salvage
        .losses()
        .iter()
        .map(|loss| (loss.first_sequence, loss.last_sequence))
        .collect();
    assert_eq!((&*found, &*losses), (kept, lost));
    assert_eq!(disk.files(), before);
}

#[test]
fn damaged_frames_are_skipped_and_reported() {
    let (disk, mut writer) = log_of(&["ABCDE", "FG"]);
    writer.close().unwrap();
    edit(&disk, FIRST_FILE, |bytes| {
        bytes[offset_of(1) + 3..offset_of(2) + 9].fill(0x55)
    });
    edit(&disk, FIRST_FILE, |bytes| bytes.truncate(offset_of(5) - 1));
    disk.flip_bit(SECOND_FILE, offset_of(1) as u64 * 8).unwrap();
    assert_salvages(
        &disk,
        Expected::default(),
        "ADF",
        &[(2, Some(3)), (5, Some(5)), (7, Some(7))],
    );
    assert_salvages(
        &disk,
        from_sequence(3),
        "DF",
        &[(3, Some(3)), (5, Some(5)), (7, Some(7))],
    );
}

#[test]
fn a_sound_log_loses_nothing_and_repeats_nothing() {
    let disk = crashed_log_of(&["AB", "CD"]);
    open(&disk).writer.append(&["E"]).unwrap();
    assert_salvages(&disk, Expected::default(), "ABCDE", &[]);
}

#[test]
fn either_copy_of_a_header_is_enough() {
    for byte in 0..FILE_HEADER_BYTES as u64 {
        let disk = crashed_log_of(&["AB"]);
        disk.flip_bit(FIRST_FILE, byte * 8 + 1).unwrap();
        assert_salvages(&disk, Expected::default(), "AB", &[]);
    }
}

#[test]
fn missing_files_are_reported_as_far_as_is_known() {
    let expected = Expected {
        newest_file: Some(3),
        ..from_sequence(1)
    };
    for (number, kept, lost) in [
        (1, "CDE", (1, Some(2))),
        (2, "ABE", (3, Some(4))),
        (3, "ABCD", (5, None)),
    ] {
        let disk = crashed_log_of(&["AB", "CD", "E"]);
        disk.remove(format!("/log/0000000{number}.log").as_ref())
            .unwrap();
        assert_salvages(&disk, expected, kept, &[lost]);
    }
}

#[test]
fn a_repair_keeps_the_originals_and_the_numbering() {
    let disk = crashed_log_of(&["ABC"]);
    disk.flip_bit(FIRST_FILE, offset_of(0) as u64 * 8).unwrap();
    let (directory, damaged) = (directory(&disk), disk.contents(FIRST_FILE).unwrap());
    let lock = directory.lock(Duration::ZERO).unwrap();
    let mut salvage = directory.salvage(Expected::default()).unwrap();
    while salvage.next_frame().unwrap().is_some() {}
    let loss = &salvage.losses()[0];
    assert_eq!(
        (&*loss.path, loss.offset),
        (Path::new(FIRST_FILE), offset_of(0) as u64)
    );

    let mut writer = directory
        .start_over(&lock, salvage.last_sequence() + 1)
        .unwrap();
    assert_eq!(
        directory
            .set_aside_before(&lock, writer.file_number())
            .unwrap(),
        1
    );
    assert_eq!(writer.append(&["D"]).unwrap(), 4..5);
    assert_eq!(open(&disk.after_kill()).shown, ["D"]);
    assert_eq!(
        disk.contents(format!("{FIRST_FILE}.damaged")).unwrap(),
        damaged
    );
}

#[test]
fn asking_for_frame_zero_is_asking_for_the_first() {
    let disk = crashed_log_of(&["A", "B"]);
    let log = directory(&disk);
    let lock = log.lock(Duration::ZERO).unwrap();
    log.start_over(&lock, 1).unwrap().close().unwrap();
    for first in [0, 1] {
        assert_salvages(&disk, from_sequence(first), "", &[]);
    }
}
