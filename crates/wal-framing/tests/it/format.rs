//! The bytes of format version 1, as its documentation gives them.

use wal_framing::sim::SimDisk;
use wal_framing::{Error, Expected};

use crate::support::*;

fn crc(seed: u32, bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(seed);
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}

fn file_header(version: u32, salt: u64) -> Vec<u8> {
    let fields = [1, 1, 0, salt].map(u64::to_le_bytes).concat();
    let covered = [b"WALFRAME", &version.to_le_bytes()[..], &fields].concat();
    [&covered[..], &crc(0, &covered)].concat().repeat(2)
}

fn frame(salt: u64, length: u32, sequence: u64, unsynced_before: u32, payload: &[u8]) -> Vec<u8> {
    let payload_crc = crc((salt >> 32) as u32, payload);
    let fields = [
        &length.to_le_bytes()[..],
        &sequence.to_le_bytes(),
        &unsynced_before.to_le_bytes(),
        &payload_crc,
    ]
    .concat();
    [&fields[..], &crc(salt as u32, &fields), payload].concat()
}

#[test]
fn a_closed_log_is_exactly_the_documented_bytes() {
    let (disk, mut writer) = log_of(&["A"]);
    writer.append(&["two", ""]).unwrap();
    writer.close().unwrap();

    let bytes = disk.contents(FIRST_FILE).unwrap();
    let salt = u64::from_le_bytes(bytes[36..44].try_into().unwrap());
    let documented = [
        file_header(1, salt),
        frame(salt, 1, 1, 0, b"A"),
        frame(salt, 3, 2, 0, b"two"),
        frame(salt, 0, 3, 1, b""),
        frame(salt, u32::MAX, 4, 0, b""),
    ];
    assert_eq!(bytes, documented.concat());
}

#[test]
fn a_newer_version_is_refused_as_such() {
    let disk = SimDisk::new(1);
    disk.set_contents(FIRST_FILE, file_header(2, 7));
    let error = try_open(&disk, Expected::default()).unwrap_err();
    assert!(
        matches!(
            error,
            Error::NewerVersion {
                found: 2,
                supported: 1,
                ..
            }
        ),
        "{error}"
    );
    assert!(matches!(
        directory(&disk).salvage(Expected::default()),
        Err(Error::NewerVersion { .. })
    ));
}

#[test]
fn a_huge_length_with_a_good_checksum_reads_nothing_that_the_file_lacks() {
    let disk = SimDisk::new(1);
    disk.set_contents(
        FIRST_FILE,
        [
            file_header(1, 7),
            frame(7, 1, 1, 0, b"A"),
            frame(7, u32::MAX - 1, 2, 0, b""),
        ]
        .concat(),
    );
    let opened = open(&disk);
    assert_eq!(opened.shown, ["A"]);
    assert_eq!(opened.report.torn_tail.unwrap().offset, offset_of(1) as u64);
}
