//! The simulated disk is as hostile as it says, and no more.

use std::collections::BTreeSet;
use std::io::{ErrorKind, Write};
use std::path::Path;

use wal_framing::sim::{Operation, SimDisk, Survival};
use wal_framing::storage::{FileWriter, Storage, create_dir_durably, read_file, replace_file};

fn path() -> &'static Path {
    Path::new("/file")
}

#[test]
fn unsynced_bytes_are_kept_dropped_or_garbled_and_no_others_change() {
    let disk = SimDisk::new(1);
    disk.set_contents(path(), [1; 1024]);
    disk.open_writable(path())
        .unwrap()
        .write_all_at(&[2; 200], 400)
        .unwrap();
    let fate = |bytes: &[u8]| {
        [1, 2]
            .into_iter()
            .find(|&value| bytes.iter().all(|&byte| byte == value))
    };
    let mut fates = BTreeSet::new();
    for seed in 0..600 {
        let bytes = disk
            .after_power_cut(Survival::Random(seed))
            .contents(path())
            .unwrap();
        assert_eq!(
            (fate(&bytes[..400]), fate(&bytes[600..])),
            (Some(1), Some(1))
        );
        assert_eq!(
            disk.after_power_cut(Survival::Random(seed))
                .contents(path())
                .unwrap(),
            bytes
        );
        fates.insert((fate(&bytes[400..512]), fate(&bytes[512..600])));
    }
    assert_eq!(fates.len(), 9);
}

#[test]
fn after_a_failed_sync_bytes_read_well_and_no_later_sync_saves_them() {
    let lost = (0..20).filter(|&seed| {
        let disk = SimDisk::new(seed);
        disk.set_contents(path(), "old");
        let file = disk.open_writable(path()).unwrap();
        file.write_all_at(b"new", 0).unwrap();
        disk.fail_next(Operation::Sync, "file", ErrorKind::Other);
        file.sync().unwrap_err();
        file.sync().unwrap();
        assert_eq!(disk.after_kill().contents(path()).unwrap(), b"new");

        let durable = disk
            .after_power_cut(Survival::Everything)
            .contents(path())
            .unwrap();
        disk.evict_cache();
        assert_eq!(disk.contents(path()).unwrap(), durable);
        durable != b"new"
    });
    assert!((1..20).contains(&lost.count()));
}

#[test]
fn a_name_is_durable_only_with_its_directory_and_that_directorys_name() {
    let survivors = |disk: &SimDisk| disk.after_power_cut(Survival::Nothing).files().len();
    let disk = SimDisk::new(1);
    disk.create_dir("/a".as_ref()).unwrap();
    replace_file(&disk, "/a/file".as_ref(), b"x").unwrap();
    assert_eq!(survivors(&disk), 0);
    create_dir_durably(&disk, "/a".as_ref()).unwrap();
    disk.remove("/a/file".as_ref()).unwrap();
    assert_eq!(survivors(&disk), 1);
    disk.sync_dir("/a".as_ref()).unwrap();
    assert_eq!(survivors(&disk), 0);
}

#[test]
fn replacing_a_file_is_atomic_at_every_step() {
    let disk = SimDisk::new(1);
    disk.set_contents(path(), "old");
    disk.record_history();
    replace_file(&disk, path(), b"newer").unwrap();
    let mut seen = BTreeSet::new();
    for (_, moment) in disk.take_history() {
        seen.extend((0..30).map(|seed| {
            moment
                .after_power_cut(Survival::Random(seed))
                .contents(path())
                .unwrap()
        }));
    }
    assert_eq!(seen, BTreeSet::from([b"old".to_vec(), b"newer".to_vec()]));
    assert_eq!(
        disk.after_power_cut(Survival::Nothing)
            .contents(path())
            .unwrap(),
        b"newer"
    );
}

#[test]
fn short_transfers_add_up_and_a_full_disk_takes_what_fits() {
    let disk = SimDisk::new(1);
    disk.set_short_writes(true);
    disk.set_capacity(Some(1000));
    let bytes: Vec<u8> = (0..=255).cycle().take(1200).collect();
    let mut writer = FileWriter::new(disk.create(path()).unwrap());
    let results: Vec<_> = bytes
        .chunks(150)
        .map(|piece| writer.write_all(piece).map_err(|error| error.kind()))
        .collect();
    assert_eq!(results[5..7], [Ok(()), Err(ErrorKind::StorageFull)]);
    assert!(disk.calls() > 10);
    assert_eq!(writer.finish().unwrap(), 1000);
    assert_eq!(read_file(&disk, path()).unwrap(), bytes[..1000]);
}

#[test]
fn creating_directories_finishes_what_a_killed_process_began() {
    let (disk, path) = (SimDisk::new(1), Path::new("/a/b/c"));
    disk.record_history();
    create_dir_durably(&disk, path).unwrap();
    for (call, killed) in disk.take_history() {
        create_dir_durably(&killed, path).unwrap();
        let rebooted = killed.after_power_cut(Survival::Nothing);
        assert!(rebooted.list(path).is_ok(), "killed at call {call}");
    }
}
