//! Short ways to open, fill and read a log on the simulated disk.

use std::sync::Arc;
use std::time::Duration;

use wal_framing::sim::{SimDisk, Survival};
use wal_framing::{Expected, LogDir, Report, Result, Writer};

pub(crate) const FIRST_FILE: &str = "/log/00000001.log";
pub(crate) const SECOND_FILE: &str = "/log/00000002.log";
pub(crate) const FILE_HEADER_BYTES: usize = 96;

/// Where frame `index` of a file starts, if every payload is one byte.
pub(crate) fn offset_of(index: usize) -> usize {
    FILE_HEADER_BYTES + index * (wal_framing::frame::HEADER_BYTES + 1)
}

pub(crate) fn directory(disk: &SimDisk) -> LogDir {
    LogDir::on(Arc::new(disk.clone()), "/log")
}

#[derive(Debug)]
pub(crate) struct Opened {
    pub(crate) writer: Writer,
    pub(crate) shown: Vec<String>,
    pub(crate) report: Report,
}

pub(crate) fn text(payload: &[u8]) -> String {
    String::from_utf8_lossy(payload).into_owned()
}

pub(crate) fn try_open(disk: &SimDisk, expected: Expected) -> Result<Opened> {
    let directory = directory(disk);
    directory.create()?;
    let mut recovery = directory.recover(&directory.lock(Duration::ZERO)?, expected)?;
    let mut shown = Vec::new();
    while let Some(entry) = recovery.next_frame()? {
        shown.push(text(entry.payload));
    }
    let (writer, report) = recovery.finish()?;
    Ok(Opened {
        writer,
        shown,
        report,
    })
}

pub(crate) fn open(disk: &SimDisk) -> Opened {
    try_open(disk, Expected::default()).unwrap()
}

/// A log with a file for each string and a group for each character, and its writer.
pub(crate) fn log_of(files: &[&str]) -> (SimDisk, Writer) {
    let disk = SimDisk::new(1);
    let mut writer = open(&disk).writer;
    for file in files {
        writer.rotate().unwrap();
        for payload in file.as_bytes().chunks(1) {
            writer.append(&[payload]).unwrap();
        }
    }
    (disk, writer)
}

/// The same log after its writer has died.
pub(crate) fn crashed_log_of(files: &[&str]) -> SimDisk {
    log_of(files).0.after_power_cut(Survival::Nothing)
}

pub(crate) fn shown_after_power_cut(disk: &SimDisk, survival: Survival) -> Vec<String> {
    open(&disk.after_power_cut(survival)).shown
}

pub(crate) fn edit(disk: &SimDisk, path: &str, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = disk.contents(path).unwrap();
    change(&mut bytes);
    disk.set_contents(path, bytes);
}

pub(crate) fn from_sequence(first_sequence: u64) -> Expected {
    Expected {
        first_sequence: Some(first_sequence),
        ..Expected::default()
    }
}
