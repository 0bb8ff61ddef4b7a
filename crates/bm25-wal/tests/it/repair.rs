//! What repair saves, keeps and says.

use std::path::Path;
use std::sync::Arc;

use bm25_wal::{Batch, Language, Loss, RepairReport, Resolution, Token, Uncertainty};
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
fn the_token_of_a_lost_batch_is_never_denied() {
    let lose_frames = |disk: &SimDisk| {
        flip_in(disk, &newest_log(disk), "first");
        flip_in(disk, &newest_log(disk), "second");
    };
    let lose_log = |disk: &SimDisk| disk.remove(&newest_log(disk)).unwrap();
    let cut_header = |disk: &SimDisk| {
        let log = newest_log(disk);
        disk.set_contents(&log, &disk.contents(&log).unwrap()[..60]);
    };
    let lose_manifest_too = |disk: &SimDisk| {
        damage_manifest(disk);
        disk.remove(&newest_log(disk)).unwrap();
    };
    for lose in [lose_frames, lose_log, cut_header, lose_manifest_too] {
        let (disk, index) = fresh();
        index.add_document("A", "fox").unwrap();
        index.checkpoint().unwrap();
        let named = index.write(adding("B", "first").token(token("B")));
        let lost = [named, index.add_document("C", "second")].map(|it| it.unwrap().token);
        index.add_document("D", "owl").unwrap();
        let disk = disk.after_kill();
        lose(&disk);
        disk.sync_dir(Path::new(PATH)).unwrap();
        disk.record_history();
        repair(&disk);
        for (call, killed) in disk.take_history() {
            let disk = killed.after_power_cut(Survival::Random(call));
            repair(&disk);
            let index = open(&disk);
            let unused = index.new_token();
            for id in 0..4 {
                assert!(index.add_document(id, "elk").unwrap().sequence > 4);
                for token in &lost {
                    assert_matches!(index.resolve(token), Ok(Resolution::Unknown(_)));
                }
            }
            assert_eq!(index.resolve(&unused).unwrap(), Resolution::NotCommitted);
            let again = index.write(adding("B", "first").token(token("B"))).unwrap();
            assert!(!again.repeated && index.contains("B").unwrap());
        }
    }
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

/// Enough tokens for a file, then one that only the manifest holds. Gives a generated one too.
fn with_token_file() -> (SimDisk, Token) {
    let (disk, index) = fresh();
    let generated = index.add_document(0, "fox").unwrap().token;
    for id in 2..=200 {
        let name = token(&format!("t{id}"));
        index.write(adding(id, "fox").token(name)).unwrap();
    }
    index.checkpoint().unwrap();
    index.write(adding(0, "owl").token(token("last"))).unwrap();
    index.close().unwrap();
    assert_eq!(files(&disk, ".tok").len(), 1);
    (disk.after_kill(), generated)
}

/// Spares the head, and so the index's id.
fn damage_manifest(disk: &SimDisk) {
    let manifest = Path::new(PATH).join("manifest");
    let size_bits = disk.contents(&manifest).unwrap().len() as u64 * 8;
    disk.flip_bit(&manifest, size_bits - 1).unwrap();
}

#[track_caller]
fn repair_deleting_nothing(disk: &SimDisk) -> RepairReport {
    let before = disk.files();
    let report = repair(disk);
    open(disk).close().unwrap();
    let after = disk.files();
    for (path, bytes) in before {
        let kept = report.kept_files.iter();
        let mut places = kept.map(|name| Path::new(PATH).join(name));
        let is_kept = places.any(|place| after[&place] == bytes);
        assert!(is_kept || after.get(&path) == Some(&bytes), "{path:?}");
    }
    report
}

#[test]
fn token_files_outlive_a_manifest_whose_head_is_intact() {
    let (disk, generated) = with_token_file();
    damage_manifest(&disk);
    let report = repair_deleting_nothing(&disk);
    assert_eq!(report.losses, [Loss::Manifest, Loss::Tokens]);
    let index = open(&disk);
    assert_eq!(
        [generated, token("t77"), token("last")].map(|token| index.resolve(&token).unwrap()),
        [
            Resolution::Committed { sequence: 1 },
            Resolution::Committed { sequence: 77 },
            Resolution::Unknown(Uncertainty::TooOld)
        ]
    );
    let again = index.write(adding(77, "fox").token(token("t77"))).unwrap();
    assert_eq!((again.repeated, index.sequence()), (true, 201));
}

#[test]
fn the_intact_records_of_a_cut_token_file_outlive_the_manifest() {
    let (disk, _) = with_token_file();
    damage_manifest(&disk);
    let file = files(&disk, ".tok").remove(0);
    let bytes = disk.contents(&file).unwrap();
    disk.set_contents(&file, &bytes[..bytes.len() - 1]);
    repair_deleting_nothing(&disk);
    let index = open(&disk);
    let answers = (2..=200).map(|id| index.resolve(&token(&format!("t{id}"))).unwrap());
    let lost: Vec<_> = answers.filter(|it| it.as_str() != "committed").collect();
    assert_eq!(lost, [Resolution::Unknown(Uncertainty::TooOld)]);
}

#[test]
fn token_files_that_cannot_be_used_are_kept_and_their_tokens_are_unknown() {
    let lose_manifest = |disk: &SimDisk| disk.remove(&Path::new(PATH).join("manifest")).unwrap();
    let lose_log_too = |disk: &SimDisk| {
        damage_manifest(disk);
        disk.remove(&newest_log(disk)).unwrap();
    };
    for lose in [lose_manifest, lose_log_too] {
        let (disk, generated) = with_token_file();
        lose(&disk);
        let report = repair_deleting_nothing(&disk).to_string();
        assert!(report.contains(".tok.damaged") && report.contains("resolve as unknown"));
        let index = open(&disk);
        for token in [generated, token("t77"), token("last")] {
            assert_matches!(index.resolve(&token), Ok(Resolution::Unknown(_)));
        }
    }
}

#[test]
fn a_leftover_token_file_adds_no_token_twice() {
    let (disk, _) = with_token_file();
    let leftover = files(&disk, ".tok").remove(0);
    let bytes = disk.contents(&leftover).unwrap();
    let index = open(&disk);
    for id in 202..=400 {
        let name = token(&format!("t{id}"));
        index.write(adding(id, "fox").token(name)).unwrap();
    }
    index.close().unwrap();
    let merged = disk.contents(&files(&disk, ".tok")[0]).unwrap();
    assert_eq!(merged.len(), 2 * bytes.len());
    disk.set_contents(&leftover, bytes);
    damage_manifest(&disk);
    repair(&disk);
    // This forgets no token of the caller's, and merges all the files.
    open(&disk).prune_tokens(1).unwrap();
    let sizes = files(&disk, ".tok")
        .into_iter()
        .map(|file| disk.contents(file).unwrap().len());
    assert_eq!(sizes.collect::<Vec<_>>(), [merged.len()]);
}

#[test]
fn an_interrupted_repair_of_the_manifest_loses_no_token_file() {
    let (disk, _) = with_token_file();
    damage_manifest(&disk);
    disk.record_history();
    repair(&disk);
    for (call, killed) in disk.take_history() {
        let disk = killed.after_power_cut(Survival::Random(call));
        repair(&disk);
        let resolution = open(&disk).resolve(&token("t77")).unwrap();
        assert_eq!(
            resolution,
            Resolution::Committed { sequence: 77 },
            "call {call}"
        );
    }
}
