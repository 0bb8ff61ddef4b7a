//! What reads an index's files while something else replaces them.

use std::sync::Arc;

use bm25_wal::{Batch, LogRecords};
use wal_framing::sim::Operation;

use crate::invalidators::listen;
use crate::support::*;

#[test]
fn a_listing_goes_on_when_a_checkpoint_takes_its_next_file() {
    let (disk, index) = fresh();
    index.add_document(1, "fox").unwrap();
    index.add_document(2, "owl").unwrap();
    // Recovery copies the second batch to a second file.
    let disk = disk.after_kill();
    let index = open(&disk);
    let records = LogRecords::on(Arc::new(disk.clone()), PATH).unwrap();
    index.add_document(3, "elk").unwrap();
    index.checkpoint().unwrap();
    index.add_document(4, "eel").unwrap();

    let mut sequences: Vec<_> = records.map(|record| record.unwrap().sequence).collect();
    sequences.dedup();
    assert_eq!(sequences, [1, 4]);
}

#[test]
fn check_reports_damage_however_often_the_manifest_changes() {
    let (disk, index) = fresh();
    let mut batch = Batch::new();
    for id in 0..2_000 {
        batch.add(id, format!("word{id}"));
    }
    index.write(&batch).unwrap();
    index.checkpoint().unwrap();
    let segment = &files(&disk, ".seg")[0];
    let middle_bit = disk.contents(segment).unwrap().len() as u64 * 4;
    disk.flip_bit(segment, middle_bit).unwrap();
    disk.before_each_call(move |operation, _| {
        if operation == Operation::Map {
            // With nothing to forget, this only replaces the manifest.
            index.prune_tokens(1).unwrap();
        }
        Ok(())
    });
    let report = inline().check_on(Arc::new(disk), PATH).unwrap();
    assert_eq!(report.damage.len(), 1);
}

#[test]
fn a_reader_tells_its_caches_of_a_repair() {
    let (disk, index) = fresh();
    index.add_document(1, "fox").unwrap();
    index.close().unwrap();
    let reader = open_reader(&disk);
    let told = listen(&reader);
    disk.set_contents(&files(&disk, ".seg")[0], "");
    inline().repair_on(Arc::new(disk.clone()), PATH).unwrap();

    assert_eq!((reader.catch_up().unwrap(), reader.len()), (1, 0));
    assert_eq!(told.try_iter().collect::<Vec<_>>(), ["1 *"]);
}
