//! A bad frame that something vouches for is an error, and the files stay as they are.

use std::io::ErrorKind;
use std::path::Path;

use wal_framing::sim::{Operation, SimDisk};
use wal_framing::storage::Storage;
use wal_framing::{Error, Expected};

use crate::support::*;

fn refusal(disk: &SimDisk, expected: Expected) -> Error {
    let before = disk.files();
    let error = try_open(disk, expected).unwrap_err();
    assert_eq!(disk.files(), before);
    assert_eq!(
        directory(disk).verify(expected).unwrap_err().to_string(),
        error.to_string()
    );
    error
}

#[track_caller]
fn assert_corrupt(disk: &SimDisk, expected: Expected, index: usize) {
    let Error::Corrupt {
        path,
        offset,
        sequence,
    } = refusal(disk, expected)
    else {
        panic!("not corrupt")
    };
    assert_eq!(
        (&*path, offset, sequence),
        (
            Path::new(FIRST_FILE),
            offset_of(index) as u64,
            index as u64 + 1
        )
    );
}

fn flipped(disk: &SimDisk, bit: usize) -> SimDisk {
    let copy = disk.after_kill();
    copy.flip_bit(FIRST_FILE, bit as u64).unwrap();
    copy
}

#[test]
fn a_later_frame_vouches_for_every_bit() {
    let disk = log_of(&["ABC"]).0;
    for index in 0..2 {
        for bit in offset_of(index) * 8..offset_of(index + 1) * 8 {
            assert_corrupt(&flipped(&disk, bit), Expected::default(), index);
        }
    }
}

#[test]
fn a_hole_of_zeros_is_not_the_end() {
    let (disk, mut writer) = log_of(&["A"]);
    writer.append(&[vec![1; 300_000]]).unwrap();
    writer.append(&["C"]).unwrap();
    edit(&disk, FIRST_FILE, |bytes| {
        bytes[offset_of(1)..299_000].fill(0)
    });
    assert_corrupt(&disk.after_kill(), Expected::default(), 1);
}

#[test]
fn a_length_of_all_ones_is_damage() {
    let disk = log_of(&["AB"]).0.after_kill();
    edit(&disk, FIRST_FILE, |bytes| {
        bytes[offset_of(0)..][..4].fill(0xff)
    });
    assert_corrupt(&disk, Expected::default(), 0);
}

#[test]
fn a_close_a_later_file_or_the_owner_vouches_for_the_last_frame() {
    let bit = offset_of(1) * 8;
    let (disk, mut writer) = log_of(&["AB"]);
    assert_eq!(
        open(&flipped(&disk, bit)).shown,
        ["A"],
        "with no witness, it is a torn tail"
    );
    assert_corrupt(
        &flipped(&disk, bit),
        Expected {
            synced_through: 2,
            ..Expected::default()
        },
        1,
    );
    writer.close().unwrap();
    assert_corrupt(&flipped(&disk, bit), Expected::default(), 1);
    assert_corrupt(
        &flipped(&log_of(&["AB", ""]).0, bit),
        Expected::default(),
        1,
    );
}

#[test]
fn frames_that_recovery_copied_are_vouched_for() {
    let disk = crashed_log_of(&["AB"]);
    drop(open(&disk));
    disk.flip_bit(SECOND_FILE, offset_of(0) as u64 * 8).unwrap();
    assert!(matches!(
        refusal(&disk, Expected::default()),
        Error::Corrupt { sequence: 2, .. }
    ));
}

#[test]
fn every_bit_of_the_file_header_is_checked() {
    let disk = log_of(&["A"]).0;
    for bit in 0..FILE_HEADER_BYTES * 8 {
        assert!(matches!(
            refusal(&flipped(&disk, bit), Expected::default()),
            Error::BadHeader { .. }
        ));
    }
}

#[test]
fn a_shortened_file_is_noticed() {
    let whole = log_of(&["AB"]).0;
    for size in 0..offset_of(2) {
        let disk = whole.after_kill();
        edit(&disk, FIRST_FILE, |bytes| bytes.truncate(size));
        assert!(
            refusal(
                &disk,
                Expected {
                    synced_through: 2,
                    ..Expected::default()
                }
            )
            .is_damage()
        );
    }
}

#[test]
fn each_missing_file_is_named() {
    let whole = log_of(&["A", "B", "C"]).0;
    for number in 1..=3 {
        let (disk, name) = (whole.after_kill(), format!("/log/0000000{number}.log"));
        disk.remove(name.as_ref()).unwrap();
        let error = refusal(
            &disk,
            Expected {
                newest_file: Some(3),
                ..from_sequence(1)
            },
        );
        assert!(matches!(error, Error::MissingFile { path } if path == Path::new(&name)));
    }
}

#[test]
fn an_expected_log_is_never_made_anew() {
    let nothing = Expected::default();
    for expected in [
        from_sequence(2),
        Expected {
            newest_file: Some(0),
            ..from_sequence(2)
        },
        Expected {
            newest_file: Some(1),
            ..nothing
        },
        Expected {
            synced_through: 1,
            ..nothing
        },
    ] {
        let disk = SimDisk::new(1);
        disk.set_contents("/log/lock", "");
        assert!(matches!(
            refusal(&disk, expected),
            Error::MissingFile { .. }
        ));
    }
}

#[test]
fn a_file_under_another_number_is_refused() {
    let disk = log_of(&["A", "B"]).0.after_kill();
    disk.set_contents(SECOND_FILE, disk.contents(FIRST_FILE).unwrap());
    assert!(matches!(
        refusal(&disk, Expected::default()),
        Error::BadHeader { .. }
    ));
}

#[test]
fn a_read_error_is_never_the_end_of_the_log() {
    let whole = crashed_log_of(&["AB", "CD"]);
    let healthy = whole.after_kill();
    directory(&healthy).verify(Expected::default()).unwrap();
    for call in 0..healthy.calls() {
        let disk = whole.after_kill();
        disk.fail_call(call, ErrorKind::Other);
        assert_eq!(
            directory(&disk)
                .verify(Expected::default())
                .unwrap_err()
                .io_kind(),
            Some(ErrorKind::Other)
        );
    }
    whole.fail_next(Operation::Read, ".log", ErrorKind::Interrupted);
    assert_eq!(open(&whole).shown.concat(), "ABCD");
}
