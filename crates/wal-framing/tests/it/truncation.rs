//! Rotating and removing files for a checkpoint.

use std::time::Duration;

use wal_framing::sim::{SimDisk, Survival};
use wal_framing::{Error, Expected, Log, LogDir};

use crate::support::*;

fn log_with_files(disk: &SimDisk, files: &[&str]) -> Log {
    let log = Log::open_in(directory(disk), Expected::default(), |_| {}).unwrap();
    for payload in files {
        log.rotate().unwrap();
        log.append(*payload).unwrap();
    }
    log
}

#[test]
fn sequence_numbers_survive_truncation() {
    let disk = SimDisk::new(1);
    let log = log_with_files(&disk, &["A", "B"]);
    log.remove_through(log.rotate().unwrap()).unwrap();
    let mut opened = open(&disk.after_power_cut(Survival::Nothing));
    assert_eq!((opened.report.frames, opened.report.last_sequence), (0, 2));
    assert_eq!(opened.writer.append(&["C"]).unwrap(), 3..4);
}

#[test]
fn a_file_with_a_later_frame_stays() {
    for (sequence, left) in [
        (0, "ABCD"),
        (1, "BCD"),
        (2, "CD"),
        (3, "CD"),
        (u64::MAX, "CD"),
    ] {
        let disk = SimDisk::new(1);
        let log = log_with_files(&disk, &["A", "B", "C"]);
        log.append("D").unwrap();
        log.remove_through(sequence).unwrap();
        assert_eq!(
            shown_after_power_cut(&disk, Survival::Nothing).concat(),
            left
        );
    }
}

#[test]
fn any_subset_of_directory_changes_at_any_step_loses_nothing() {
    let disk = SimDisk::new(1);
    let log = log_with_files(&disk, &["A", "B", "C"]);
    disk.record_history();
    log.rotate().unwrap();
    log.remove_through(2).unwrap();
    let history = disk.take_history();
    assert!(
        history
            .iter()
            .any(|(_, moment)| moment.unsynced().directory_operations > 1)
    );
    for (_, moment) in history {
        for directory_operations in 0..1 << moment.unsynced().directory_operations {
            let shown = shown_after_power_cut(
                &moment,
                Survival::Subset {
                    sectors: 0,
                    directory_operations,
                },
            )
            .concat();
            assert!(["ABC", "BC", "C"].contains(&&*shown), "{shown}");
        }
    }
}

#[test]
fn covered_frames_are_skipped_and_covered_files_may_be_damaged() {
    let disk = crashed_log_of(&["AB", "CD", "E"]);
    disk.set_contents(FIRST_FILE, "rubbish");
    let opened = try_open(&disk, from_sequence(4)).unwrap();
    assert_eq!(
        (opened.shown.concat().as_str(), opened.report.frames),
        ("DE", 2)
    );
}

#[test]
fn only_the_directorys_own_lock_is_accepted() {
    let disk = crashed_log_of(&["A", "B"]);
    let foreign = LogDir::on(std::sync::Arc::new(disk.clone()), "/")
        .lock(Duration::ZERO)
        .unwrap();
    assert!(matches!(
        directory(&disk).remove_through(&foreign, 1),
        Err(Error::WrongLock { .. })
    ));
}

#[test]
fn a_new_log_never_outlasts_what_its_owner_wrote_before_it() {
    let disk = SimDisk::new(1);
    directory(&disk).create().unwrap();
    wal_framing::storage::Storage::create(&disk, "/log/manifest".as_ref()).unwrap();
    disk.record_history();
    open(&disk);
    for (_, moment) in disk.take_history() {
        for seed in 0..20 {
            let files = moment.after_power_cut(Survival::Random(seed)).files();
            let has = |part| {
                files
                    .keys()
                    .any(|path| path.to_string_lossy().contains(part))
            };
            assert!(has("manifest") || !has(".log"));
        }
    }
}
