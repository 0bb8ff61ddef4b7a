//! Removal by filter.

use std::thread;

use bm25_wal::{Batch, Document, Error, Filter, Index, IndexError};
use wal_framing::sim::SimDisk;

use crate::support::*;

fn chunk(file: &str) -> Document {
    Document::from("fox").attribute("file", file)
}

fn of(file: &str) -> Filter {
    Filter::equals("file", file)
}

#[test]
fn a_filter_sees_what_precedes_it_in_the_batch_and_not_what_follows() {
    let (disk, index) = fresh();
    index
        .write(
            Batch::new()
                .add("old", chunk("a"))
                .add("moved", chunk("a"))
                .add("other", chunk("b")),
        )
        .unwrap();
    let mut batch = Batch::new();
    batch
        .add("earlier", chunk("a"))
        .add("moved", chunk("a"))
        .add("moved", chunk("b"));
    batch.remove_matching(of("a")).add("later", chunk("a"));
    index.write(&batch).unwrap();
    for index in [after_power_cut(&disk), index] {
        assert_eq!(ids(&index), ["later", "moved", "other"]);
    }
}

#[test]
fn a_misspelt_attribute_removes_nothing_but_a_batch_may_introduce_one() {
    let (_, index) = fresh();
    index.add_document("plain", "fox").unwrap();
    let mut batch = Batch::new();
    batch.remove_matching(of("a")).add("new", chunk("a"));
    let misspelt = batch
        .clone()
        .remove_matching(!Filter::equals("flie", "a"))
        .clone();
    assert_matches!(
        refused(index.write(&misspelt)),
        Error::Index(IndexError::UnknownAttribute { .. })
    );
    assert_eq!(index.write(&batch).unwrap().removed_by_filter, 0);
    assert_eq!(ids(&index), ["new", "plain"]);
}

#[test]
fn concurrent_replacements_by_filter_leave_exactly_one() {
    let index = try_open(&Index::options(), &SimDisk::new(1)).unwrap();
    let replace = |id: u64| {
        index
            .write(Batch::new().remove_matching(of("a")).add(id, chunk("a")))
            .unwrap();
        assert_eq!(index.len(), 1);
    };
    thread::scope(|scope| {
        for writer in 0..4 {
            scope.spawn(move || (0..50).for_each(|step| replace(writer * 100 + step)));
        }
    });
}
