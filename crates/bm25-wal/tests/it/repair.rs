//! What repair saves, keeps and says.

use std::path::Path;
use std::sync::Arc;

use bm25_wal::{Batch, Language, Loss, RepairReport, Resolution, Uncertainty};
use wal_framing::sim::{SimDisk, Survival};
use wal_framing::storage::Storage;

use crate::support::*;

fn repair(disk: &SimDisk) -> RepairReport {
    inline().repair_on(Arc::new(disk.clone()), PATH).unwrap()
}

fn damaged_log() -> SimDisk {
    let (disk, index) = fresh();
    index.add_document("A", "fox").unwrap();
    index.checkpoint().unwrap();
    index.write(adding("B", "doomed").remove("A")).unwrap();
    index.write(adding("C", "elk").token(token("C"))).unwrap();
    let disk = disk.after_kill();
    flip_in(&disk, &newest_log(&disk), "doomed");
    disk
}

#[test]
fn frames_after_a_damaged_one_are_saved_and_the_original_is_kept() {
    let disk = damaged_log();
    let original = disk.contents(newest_log(&disk)).unwrap();
    let report = repair(&disk);
    assert_eq!(
        report.losses,
        [Loss::Batches {
            first: 2,
            last: Some(2)
        }]
    );
    assert!(
        report
            .to_string()
            .contains("removed or replaced may be back")
    );

    let index = open(&disk);
    assert_eq!(
        (ids(&index), index.sequence()),
        (vec!["A".into(), "C".into()], 3)
    );
    assert_eq!(
        index.resolve(&token("C")).unwrap(),
        Resolution::Committed { sequence: 3 }
    );
    index.compact().unwrap();
    assert_eq!(
        disk.contents(Path::new(PATH).join(&report.kept_files[0]))
            .unwrap(),
        original
    );
}

#[test]
fn an_interrupted_repair_can_be_run_again() {
    let disk = damaged_log();
    disk.record_history();
    repair(&disk);
    for (call, killed) in disk.take_history() {
        let disk = killed.after_power_cut(Survival::Random(call));
        repair(&disk);
        assert_eq!(ids(&open(&disk)), ["A", "C"], "call {call}");
    }
}

#[test]
fn every_document_of_a_damaged_segment_is_saved_or_named() {
    let (sound, index) = fresh();
    let mut random = fastrand::Rng::with_seed(1);
    let mut batch = Batch::new();
    for id in 0..400 {
        batch.add(
            id,
            (0..200).map(|_| random.alphabetic()).collect::<String>(),
        );
    }
    index.write(&batch).unwrap();
    index.checkpoint().unwrap();
    index.remove_document(7).unwrap();
    index.close().unwrap();
    let (all, segment) = (documents(&index), files(&sound, ".seg").remove(0));
    let size_bits = sound.contents(&segment).unwrap().len() as u64 * 8;

    let mut partly_saved = 0;
    for eighth in 0..8 {
        let disk = sound.after_kill();
        disk.flip_bit(&segment, size_bits / 8 * eighth).unwrap();
        let report = repair(&disk);
        assert_eq!(report.kept_files.len(), 1);
        let saved = documents(&open(&disk));
        assert!(
            saved
                .iter()
                .all(|(id, document)| all.get(id) == Some(document))
        );
        if !matches!(report.losses[..], [Loss::Segment { .. }]) {
            assert_eq!(saved.len() + report.losses.len(), all.len());
        }
        for loss in &report.losses {
            if let Loss::Document { id: Some(id) } = loss {
                assert!(all.contains_key(id) && !saved.contains_key(id));
                partly_saved += usize::from(!saved.is_empty());
            }
        }
    }
    assert!(partly_saved > 0);
}

#[test]
fn without_a_manifest_the_newest_version_of_each_document_is_saved() {
    let sound = SimDisk::new(1);
    let index = try_open(
        &inline()
            .language(Language::English)
            .checkpoint_on_close(false),
        &sound,
    )
    .unwrap();
    index
        .write(
            adding(1, "old")
                .add(2, "foxes")
                .add(4, "a")
                .add(5, "b")
                .token(token("t")),
        )
        .unwrap();
    index.checkpoint().unwrap();
    index.add_document(1, "new").unwrap();
    index.checkpoint().unwrap();
    index.add_document(3, "in the log").unwrap();
    index.close().unwrap();
    let manifest = Path::new(PATH).join("manifest");

    let disk = sound.after_kill();
    disk.flip_bit(
        &manifest,
        disk.contents(&manifest).unwrap().len() as u64 * 8 - 1,
    )
    .unwrap();
    assert_eq!(repair(&disk).losses, [Loss::Manifest, Loss::Tokens]);
    let repaired = open(&disk);
    assert_eq!(
        (documents(&repaired), repaired.sequence()),
        (documents(&index), 3)
    );
    assert_eq!(repaired.count("fox").unwrap(), 1, "the language is kept");
    assert_eq!(
        repaired.resolve(&token("t")).unwrap(),
        Resolution::Unknown(Uncertainty::TooOld)
    );

    let disk = sound.after_kill();
    disk.remove(&manifest).unwrap();
    assert!(repair(&disk).losses.contains(&Loss::Settings));
    let repaired = open(&disk);
    assert_eq!(documents(&repaired), documents(&index));
    assert_eq!(
        repaired.count("foxes").unwrap(),
        1,
        "the text is analysed again"
    );
}

#[test]
fn a_sound_index_is_left_as_it_is() {
    let (disk, index) = fresh();
    index.add_document(1, "fox").unwrap();
    let disk = disk.after_kill();
    let before = disk.files();
    let report = repair(&disk);
    assert_eq!(
        (report.was_damaged, report.documents, disk.files()),
        (false, 1, before)
    );
}
