//! Opening and salvaging a log on the simulated disk, with the checks that hold for any bytes.

use std::sync::Arc;
use std::time::Duration;

use bm25_wal::wal_framing::sim::{SimDisk, Survival};
use bm25_wal::wal_framing::{Error, Expected, LogDir, Result, Writer};

/// Sequence numbers and payloads.
pub type Frames = Vec<(u64, Vec<u8>)>;

pub const DIRECTORY: &str = "/data";

pub fn path_of(file_number: u64) -> String {
    format!("{DIRECTORY}/{file_number:08}.log")
}

pub fn directory(disk: &SimDisk) -> LogDir {
    LogDir::on(Arc::new(disk.clone()), DIRECTORY)
}

pub fn open(disk: &SimDisk, expected: Expected) -> Result<(Writer, Frames)> {
    let directory = directory(disk);
    directory.create()?;
    let mut recovery = directory.recover(&directory.lock(Duration::ZERO)?, expected)?;
    let mut frames = Frames::new();
    while let Some(entry) = recovery.next_frame()? {
        frames.push((entry.sequence, entry.payload.to_vec()));
    }
    Ok((recovery.finish()?.0, frames))
}

/// A log either is refused as damaged and left alone, or opens with frames in sequence, which
/// stay there along with one more. A verification agrees either way.
pub fn replay(disk: &SimDisk, expected: Expected) -> Result<Frames> {
    let before = disk.files();
    let verified = directory(disk).verify(expected);
    let copy = disk.after_kill();
    let (mut writer, frames) = open(&copy, expected).inspect_err(|error| {
        assert!(
            error.is_damage() || matches!(error, Error::NewerVersion { .. }),
            "{error}"
        );
        assert_eq!(
            verified.as_ref().unwrap_err().to_string(),
            error.to_string()
        );
        assert_eq!(copy.files(), before);
    })?;
    let report = verified.unwrap();
    assert_eq!(
        (report.frames, report.last_sequence + 1),
        (frames.len() as u64, writer.next_sequence())
    );
    assert!(
        frames
            .iter()
            .map(|frame| frame.0)
            .eq(writer.next_sequence() - report.frames..writer.next_sequence())
    );

    let added = (
        writer.append(&["one more"]).unwrap().start,
        b"one more".to_vec(),
    );
    let (_, again) = open(&copy.after_power_cut(Survival::Nothing), expected).unwrap();
    assert_eq!(again.split_last(), Some((&added, &frames[..])));
    Ok(frames)
}

/// A salvage gives frames in order, and accounts for every number that it skips.
pub fn salvage(disk: &SimDisk, expected: Expected) -> Option<Frames> {
    let mut salvage = match directory(disk).salvage(expected) {
        Err(Error::NewerVersion { .. }) => return None,
        other => other.unwrap(),
    };
    let mut frames = Frames::new();
    while let Some(entry) = salvage.next_frame().unwrap() {
        frames.push((entry.sequence, entry.payload.to_vec()));
    }
    assert!(frames.is_sorted_by(|earlier, later| earlier.0 < later.0));

    let lost = salvage
        .losses()
        .iter()
        .filter_map(|loss| Some((loss.first_sequence, loss.last_sequence?)));
    let mut runs: Vec<_> = frames
        .iter()
        .map(|frame| (frame.0, frame.0))
        .chain(lost)
        .collect();
    runs.sort_unstable();
    assert!(
        runs.is_sorted_by(|earlier, later| earlier.1 + 1 == later.0),
        "{runs:?}"
    );
    assert!(
        runs.last()
            .is_none_or(|last| last.1 == salvage.last_sequence())
    );
    Some(frames)
}
