//! Following a log that someone else writes.

use std::io::ErrorKind;
use std::thread;

use wal_framing::sim::{Operation, SimDisk};
use wal_framing::storage::Storage;
use wal_framing::{Error, Expected, Log, LogDir, Reader, Result};

use crate::support::*;

fn catch_up(reader: &mut Reader) -> Result<String> {
    let mut shown = String::new();
    while let Some(entry) = reader.next_frame()? {
        shown += &text(entry.payload);
    }
    Ok(shown)
}

fn reader_of(disk: &SimDisk) -> Reader {
    directory(disk).read(Expected::default()).unwrap()
}

#[test]
fn a_reader_follows_creation_rotation_and_a_clean_reopen() {
    let disk = SimDisk::new(1);
    directory(&disk).create().unwrap();
    let mut reader = reader_of(&disk);
    assert_eq!(catch_up(&mut reader).unwrap(), "");

    let log = Log::open_in(directory(&disk), Expected::default(), |_| {}).unwrap();
    log.append("A").unwrap();
    assert_eq!(catch_up(&mut reader).unwrap(), "A");
    log.append("B").unwrap();
    log.remove_through(log.rotate().unwrap()).unwrap();
    log.append("C").unwrap();
    log.close().unwrap();
    assert_eq!(catch_up(&mut reader).unwrap(), "BC");
    open(&disk).writer.append(&["D"]).unwrap();
    assert_eq!(catch_up(&mut reader).unwrap(), "D");
}

#[test]
fn entries_say_where_they_lie_and_reading_changes_nothing() {
    let disk = crashed_log_of(&["AB", "C"]);
    disk.record_history();
    let (mut reader, mut places) = (reader_of(&disk), Vec::new());
    while let Some(entry) = reader.next_frame().unwrap() {
        places.push((entry.sequence, entry.path.to_owned(), entry.offset as usize));
    }
    let (first, second) = (offset_of(0), offset_of(1));
    assert_eq!(
        places,
        [
            (1, FIRST_FILE.into(), first),
            (2, FIRST_FILE.into(), second),
            (3, SECOND_FILE.into(), first)
        ]
    );
    assert!(disk.take_history().is_empty());
}

#[test]
fn catching_up_costs_the_same_however_long_the_log_is() {
    let calls = [10_000, 100_000].map(|payload_bytes| {
        let (disk, mut writer) = log_of(&[]);
        for _ in 0..12 {
            writer.append(&[vec![b'x'; payload_bytes]]).unwrap();
        }
        let mut reader = reader_of(&disk);
        catch_up(&mut reader).unwrap();
        writer.append(&["A"]).unwrap();
        let before = disk.calls();
        assert_eq!(catch_up(&mut reader).unwrap(), "A");
        disk.calls() - before
    });
    assert!(calls[0] == calls[1] && calls[0] <= 4, "{calls:?}");
}

#[test]
fn a_reader_whose_file_is_replaced_by_another_says_so() {
    for shown in ["", "AB"] {
        let (disk, _writer) = log_of(&[shown]);
        let mut reader = reader_of(&disk);
        assert_eq!(catch_up(&mut reader).unwrap(), shown);

        let other = SimDisk::new(2);
        open(&other).writer.append(&["X"]).unwrap();
        for (path, bytes) in other
            .files()
            .into_iter()
            .filter(|(path, _)| path.extension().is_some())
        {
            disk.remove(&path).unwrap();
            disk.set_contents(&path, bytes);
        }
        assert!(matches!(
            catch_up(&mut reader),
            Err(Error::Superseded { .. })
        ));
    }
}

#[test]
fn a_reader_that_truncation_overtakes_says_so() {
    let disk = SimDisk::new(1);
    let log = Log::open_in(directory(&disk), Expected::default(), |_| {}).unwrap();
    let mut reader = reader_of(&disk);
    catch_up(&mut reader).unwrap();
    for payload in ["A", "B"] {
        log.append(payload).unwrap();
        log.remove_through(log.rotate().unwrap()).unwrap();
    }
    assert!(catch_up(&mut reader).unwrap_err().is_stale());
}

#[test]
fn a_reader_learns_that_a_frame_it_showed_was_replaced() {
    let mut replaced_in_place = 0;
    for seed in 0..60 {
        let disk = SimDisk::new(seed);
        let mut writer = open(&disk).writer;
        disk.fail_next(Operation::Sync, "", ErrorKind::Other);
        writer.append(&["B"]).unwrap_err();
        drop(writer);
        let mut reader = reader_of(&disk);
        assert_eq!(catch_up(&mut reader).unwrap(), "B");

        disk.evict_cache();
        let mut writer = open(&disk).writer;
        writer.append(&["C"]).unwrap();
        replaced_in_place += usize::from(writer.file_number() == 1);
        assert!(matches!(
            catch_up(&mut reader),
            Err(Error::Superseded { .. })
        ));
    }
    assert!(replaced_in_place > 0);
}

#[test]
fn a_stale_view_of_the_end_is_read_again_before_it_is_called_damage() {
    let (disk, mut writer) = log_of(&["AB"]);
    let mut reader = reader_of(&disk);
    // This buffers the zeros where C is about to be, but not the place of D.
    reader.next_frame().unwrap();
    let c = "C".repeat(6000);
    writer.append(&[&c]).unwrap();
    writer.append(&["D"]).unwrap();
    assert_eq!(catch_up(&mut reader).unwrap(), format!("B{c}D"));
}

#[test]
fn a_reader_racing_a_real_writer_sees_every_frame_once() {
    let scratch = tempfile::tempdir().unwrap();
    let log = Log::open(scratch.path(), |_| {}).unwrap();
    let payload_of = |sequence: u64| vec![sequence as u8; (sequence * 7919 % 20_000) as usize];
    let mut reader = LogDir::new(scratch.path())
        .read(Expected::default())
        .unwrap();
    thread::scope(|scope| {
        scope.spawn(|| {
            for sequence in 1..=300 {
                log.append(payload_of(sequence)).unwrap();
                if sequence % 100 == 0 {
                    log.rotate().unwrap();
                }
            }
        });
        let mut next = 1;
        while next <= 300 {
            if let Some(entry) = reader.next_frame().unwrap() {
                assert_eq!(
                    (entry.sequence, entry.payload),
                    (next, &payload_of(next)[..])
                );
                next += 1;
            }
        }
    });
}
