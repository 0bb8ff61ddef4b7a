//! Read-only handles beside a writer.

use std::io::ErrorKind;

use bm25_wal::Error;
use wal_framing::sim::Operation;

use crate::invalidators::listen;
use crate::support::*;

#[test]
fn a_reader_shows_one_point_until_it_catches_up_and_changes_no_file() {
    let (disk, index) = fresh();
    let reader = open_reader(&disk);
    let heard = listen(&reader);
    index.add_document(1, "fox").unwrap();
    index.add_document(2, "owl").unwrap();
    assert!(reader.is_empty());
    let before = disk.files();
    assert_eq!(reader.catch_up().unwrap(), 2);
    assert_eq!(
        (documents(&reader), disk.files()),
        (documents(&index), before)
    );

    index.checkpoint().unwrap();
    index.remove_document(1).unwrap();
    assert_eq!(reader.catch_up().unwrap(), 3);
    assert_eq!(reader.catch_up().unwrap(), 3);

    index.add_document(3, "fox and elk").unwrap();
    index.compact().unwrap();
    assert_eq!(ids(&reader), ["2"]);
    assert_eq!(reader.catch_up().unwrap(), 4);
    assert_eq!(
        reader.search("fox owl", 9).unwrap(),
        index.search("fox owl", 9).unwrap()
    );
    assert_eq!(
        heard.try_iter().collect::<Vec<_>>(),
        ["2 1,2", "3 1", "4 *"]
    );
    assert_matches!(reader.checkpoint(), Err(Error::ReadOnly));
}

#[test]
fn catching_up_costs_no_more_on_a_long_log() {
    let calls_to_catch_up = |earlier_writes: u64| {
        let (disk, index) = fresh();
        for id in 0..earlier_writes {
            index.add_document(id, " ".repeat(5_000)).unwrap();
        }
        let reader = open_reader(&disk);
        index.add_document("new", "fox").unwrap();
        let before = disk.calls();
        reader.catch_up().unwrap();
        assert!(reader.contains("new").unwrap());
        disk.calls() - before
    };
    assert!(calls_to_catch_up(800) <= calls_to_catch_up(1) + 2);
}

#[test]
fn a_reader_drops_an_indeterminate_write_that_recovery_denied() {
    let (disk, index) = fresh();
    index.add_document("A", "fox").unwrap();
    let durable = disk.contents(newest_log(&disk)).unwrap();
    disk.fail_next(Operation::Sync, ".log", ErrorKind::Other);
    in_doubt(index.add_document("B", "owl"));
    let reader = open_reader(&disk);
    let heard = listen(&reader);
    assert_eq!(ids(&reader), ["A", "B"]);

    disk.set_contents(newest_log(&disk), durable);
    index.recover().unwrap();
    index.add_document("C", "elk").unwrap();
    assert_eq!(reader.catch_up().unwrap(), 2);
    assert_eq!(ids(&reader), ["A", "C"]);
    assert_eq!(heard.try_recv().unwrap(), "2 *");
}

#[test]
fn a_failed_catch_up_loses_no_batch() {
    for call in 0..40 {
        let (disk, index) = fresh();
        let reader = open_reader(&disk);
        for id in 0..3 {
            index.add_document(id, " ".repeat(100_000)).unwrap();
        }
        disk.cut_power_at(disk.calls() + call);
        let shown = reader.catch_up().unwrap_or(0);
        assert_eq!((reader.sequence(), reader.len()), (shown, shown));
        disk.clear_faults();
        assert_eq!((reader.catch_up().unwrap(), reader.len()), (3, 3));
    }
}
