//! Checkpoints, merges and closing.

use bm25_wal::{Batch, Document, Entry, Index, LogRecords};
use wal_framing::sim::SimDisk;

use crate::heap;
use crate::support::*;

#[test]
fn after_a_checkpoint_the_next_open_replays_nothing() {
    let (disk, index) = fresh();
    index
        .write(Batch::new().add(1, "fox").add("b", "owl").remove(3))
        .unwrap();
    let recovery = after_power_cut(&disk).recovery();
    assert_eq!(
        (recovery.replayed_batches, recovery.replayed_entries),
        (1, 3)
    );

    index.checkpoint().unwrap();
    let reopened = after_power_cut(&disk);
    assert_eq!(reopened.recovery().replayed_entries, 0);
    assert_eq!((reopened.sequence(), reopened.stats().log_bytes), (1, 0));
    assert_eq!(ids(&reopened), ["1", "b"]);
    assert_eq!(files(&disk, ".log").len(), 1);
}

#[test]
fn replaced_documents_never_stay_in_the_statistics() {
    let (disk, index) = fresh();
    let score = |index: &Index| format!("{:.6}", index.search("fox", 10).unwrap()[0].score);
    index
        .write(
            Batch::new()
                .add(1, "red fox")
                .add(2, "blue owl")
                .add(3, "gray elk"),
        )
        .unwrap();
    index.checkpoint().unwrap();
    index
        .write(Batch::new().add(2, "blue owl").add(3, "gray elk"))
        .unwrap();
    for step in [Index::checkpoint, Index::compact, Index::close] {
        assert_eq!(score(&index), "0.980829");
        step(&index).unwrap();
        assert_eq!(score(&after_power_cut(&disk)), "0.980829");
    }
    let stats = index.stats();
    assert_eq!(
        (stats.segments, stats.deleted_documents, stats.sequence),
        (1, 0, 2)
    );
    assert_eq!(files(&disk, ".seg").len(), 1);
}

#[test]
fn a_document_removed_before_its_checkpoint_stays_removed() {
    let (disk, index) = fresh();
    index.add_document(1, "fox").unwrap();
    index.remove_document(1).unwrap();
    assert!(index.is_empty() && after_power_cut(&disk).is_empty());
    index.checkpoint().unwrap();
    assert!(index.is_empty() && after_power_cut(&disk).is_empty());
}

#[test]
fn the_log_and_the_files_stay_bounded_under_load() {
    let disk = SimDisk::new(1);
    let index = try_open(&inline().checkpoint_bytes(2_000), &disk).unwrap();
    for id in 0..1_000 {
        index.add_document(id % 200, "the quick brown fox").unwrap();
        let stats = index.stats();
        assert!(stats.log_bytes < 4_000 && stats.segments < 10, "{stats:?}");
    }
    assert_eq!(files(&disk, ".seg").len() as u64, index.stats().segments);
    assert!(files(&disk, ".tok").len() < 5);
}

#[test]
fn large_segments_wait_during_a_load_and_are_merged_once_writes_are_small() {
    let (disk, index) = fresh();
    let mut random = fastrand::Rng::with_seed(1);
    let mut incompressible = |size_bytes| {
        let noise: String = (0..size_bytes).map(|_| random.alphanumeric()).collect();
        Document::from("fox").stored("noise", noise)
    };
    for id in 0..3 {
        index.add_document(id, incompressible(2_200_000)).unwrap();
        index.checkpoint().unwrap();
    }
    assert_eq!(files(&disk, ".seg").len(), 3);
    for id in 3..300 {
        index.add_document(id, incompressible(1_000)).unwrap();
    }
    let segments = index.snapshot().segments();
    assert_eq!(segments.iter().filter(|info| !info.in_memory).count(), 1);
    assert_eq!(after_power_cut(&disk).count("fox").unwrap(), 300);
    index.checkpoint().unwrap();
    assert_eq!(files(&disk, ".seg").len(), 2);
    assert_eq!(after_power_cut(&disk).count("fox").unwrap(), 300);
}

#[test]
fn a_merge_holds_a_long_list_only_in_its_packed_form() {
    const DOCUMENTS: u64 = 130_000;
    let (_disk, index) = fresh();
    let mut batch = Batch::new();
    (0..DOCUMENTS).for_each(|id| _ = batch.add(id, "fox"));
    index.write(&batch).unwrap();
    let merge = bm25_core::raw::Merge::new(index.snapshot().segments());
    assert_eq!(merge.live_documents(), DOCUMENTS);
    // The output's buffer takes half of this. Unpacked, the list alone would take more than all.
    heap::capped(10 * DOCUMENTS as isize, || {
        merge.write_to(&mut std::io::sink())
    })
    .unwrap();
}

#[test]
fn short_lived_writers_do_not_pile_up_segments() {
    let disk = SimDisk::new(1);
    for id in 0..60 {
        open(&disk).add_document(id, "fox").unwrap();
    }
    assert!(files(&disk, ".seg").len() < 10);
    assert_eq!(open(&disk).len(), 60);
}

#[test]
fn opening_and_closing_a_cleanly_closed_index_changes_nothing() {
    let (disk, index) = fresh();
    index.add_document(1, "fox").unwrap();
    index.close().unwrap();
    let before = disk.files();
    open(&disk).close().unwrap();
    assert_eq!(disk.files(), before);
}

#[test]
fn metadata_commits_with_its_batch_and_stays_until_replaced() {
    let (disk, index) = fresh();
    assert_eq!(index.metadata(), None);
    index
        .write(adding(1, "fox").metadata("position 7"))
        .unwrap();
    let before = index.snapshot();
    index.add_document(2, "owl").unwrap();
    assert_eq!(after_power_cut(&disk).metadata().unwrap(), "position 7");
    index.checkpoint().unwrap();
    assert_eq!(after_power_cut(&disk).metadata().unwrap(), "position 7");
    index.write(Batch::new().metadata("")).unwrap();
    assert_eq!(after_power_cut(&disk).metadata().unwrap(), "");
    assert_eq!(before.metadata().unwrap(), "position 7");
}

#[test]
fn the_listing_gives_each_entry_with_its_place() {
    let (disk, index) = fresh();
    index.add_document(1, "covered").unwrap();
    index.checkpoint().unwrap();
    index
        .write(adding(2, "fox").remove(1).metadata("m"))
        .unwrap();
    let records = LogRecords::on(std::sync::Arc::new(disk.clone()), PATH).unwrap();
    let records: Vec<_> = records.map(Result::unwrap).collect();
    let opcode = |record: &bm25_wal::LogRecord| {
        disk.contents(&record.path).unwrap()[record.offset as usize + 4]
    };
    assert_eq!(
        records.iter().map(opcode).collect::<Vec<_>>(),
        [0x01, 0x02, 0x21, 0x20]
    );
    assert!(records.iter().all(|record| record.sequence == 2));
    assert_eq!(records[2].entry, Entry::Metadata("m".into()));
}

#[test]
fn replacements_hold_across_sealed_memtables_and_merges_in_memory() {
    for options in [inline(), Index::options()] {
        let index = try_open(&options, &SimDisk::new(1)).unwrap();
        // Each round replaces half of the one before, and a few rounds fill a memtable.
        for round in 0..40u64 {
            let mut batch = Batch::new();
            for id in (round * 100..round * 100 + 200).rev() {
                batch.add(id, format!("fox round{round}"));
            }
            index.write(&batch).unwrap();
            let stats = index.stats();
            assert_eq!(
                (stats.documents, stats.tokens),
                (round * 100 + 200, round * 200 + 400)
            );
        }
        for round in 0..39 {
            assert_eq!(index.count(format!("round{round}")).unwrap(), 100);
        }
    }
}

#[test]
fn a_batch_analysed_on_several_threads_keeps_its_order() {
    let index = try_open(&inline().threads(3), &SimDisk::new(1)).unwrap();
    let padding = " ".repeat(20_000);
    let mut batch = Batch::new();
    for step in 0..100 {
        batch.add(step % 10, format!("version{}{padding}", step / 10));
    }
    index.write(batch.remove(0)).unwrap();
    assert_eq!((index.len(), index.count("version9").unwrap()), (9, 9));
}
