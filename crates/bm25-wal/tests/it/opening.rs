//! What opening creates, refuses and remembers, on the real file system.

use std::fs;
use std::time::Duration;

use bm25_wal::{Bm25, Error, Flaw, Index, Language, check, repair};
use wal_framing::{Expected, LogDir};

use crate::support::*;

#[test]
fn nothing_is_created_where_there_is_no_index() {
    let directory = tempfile::tempdir().unwrap();
    for path in [directory.path().join("absent"), directory.path().into()] {
        assert_matches!(Index::open_read_only(&path), Err(Error::NoIndex { .. }));
        assert_matches!(
            Index::options().create(false).open(&path),
            Err(Error::NoIndex { .. })
        );
        assert_matches!(check(&path), Err(Error::NoIndex { .. }));
        assert_matches!(repair(&path), Err(Error::NoIndex { .. }));
    }
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 0);
}

#[test]
fn a_folder_of_other_files_is_left_alone() {
    for name in [
        "notes.txt",
        "build.log",
        "manifest",
        "1.seg",
        "20240101.log",
        "20240101.seg",
        "20240101.tok",
    ] {
        let directory = tempfile::tempdir().unwrap();
        fs::write(directory.path().join(name), "someone's own words").unwrap();
        assert_matches!(Index::open(directory.path()), Err(Error::NotEmpty { .. }));
        assert_matches!(repair(directory.path()), Err(Error::NoIndex { .. }));
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }
}

#[test]
fn a_second_writer_waits_for_the_lock_and_then_gives_up() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("new/nested.idx");
    let first = Index::open(&path).unwrap();
    let waiting = |wait| Index::options().lock_wait(wait).open(&path);
    assert_matches!(
        waiting(Duration::from_millis(20)),
        Err(Error::Locked { .. })
    );
    std::thread::scope(|scope| {
        let second = scope.spawn(|| waiting(Duration::from_secs(600)));
        first.add_document(1, "fox").unwrap();
        drop(first);
        assert_eq!(second.join().unwrap().unwrap().len(), 1);
    });
}

#[test]
fn settings_are_remembered_and_a_mismatch_is_an_error() {
    let directory = tempfile::tempdir().unwrap();
    let options = Index::options()
        .language(Language::English)
        .store_text(false);
    options
        .open(directory.path())
        .unwrap()
        .add_document(1, "running foxes")
        .unwrap();
    for other in [
        Index::options().language(Language::German),
        Index::options().store_text(true),
    ] {
        assert_matches!(
            other.open(directory.path()),
            Err(Error::SettingsMismatch { .. })
        );
    }
    let index = Index::open(directory.path()).unwrap();
    assert_eq!(index.count("fox").unwrap(), 1);
    assert_eq!(index.get(1).unwrap().unwrap().get_text("text"), None);
}

#[test]
fn an_analyser_of_ones_own_must_be_given_again() {
    let directory = tempfile::tempdir().unwrap();
    let options = Index::options().analyzer(first_word_only());
    options
        .open(directory.path())
        .unwrap()
        .add_document(1, "red fox")
        .unwrap();
    assert_matches!(
        Index::open(directory.path()),
        Err(Error::AnalyzerNeeded { .. })
    );
    let index = options.open(directory.path()).unwrap();
    assert_eq!(
        (index.count("red").unwrap(), index.count("fox").unwrap()),
        (1, 0)
    );
}

#[test]
fn k1_and_b_can_change_at_any_time() {
    let (_, index) = fresh();
    index.add_document(1, "fox fox").unwrap();
    let before = index.snapshot();
    index.set_bm25(Bm25::new(0.0, 0.75).unwrap());
    let idf = format!("{:.6}", (4f32 / 3.0).ln());
    assert_eq!(
        format!("{:.6}", index.search("fox", 1).unwrap()[0].score),
        idf
    );
    assert_ne!(
        format!("{:.6}", before.search("fox", 1).unwrap()[0].score),
        idf
    );
    index.add_document(1, "fox fox fox").unwrap();
    assert_eq!(
        format!("{:.6}", index.search("fox", 1).unwrap()[0].score),
        idf
    );
}

/// An index whose log holds one frame with this payload.
fn with_frame(payload: &[u8]) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    Index::open(directory.path()).unwrap().close().unwrap();
    let log = LogDir::new(directory.path());
    let lock = log.lock(Duration::from_secs(600)).unwrap();
    let (mut writer, _) = log
        .recover(&lock, Expected::default())
        .unwrap()
        .finish()
        .unwrap();
    writer.append(&[payload]).unwrap();
    directory
}

#[test]
fn an_unknown_entry_is_skipped_and_a_malformed_one_is_damage() {
    let add = b"\x10\0\0\0\x01\x07\0\0\0\0\0\0\0\x03\0\0\0fox";
    let directory = with_frame(&[b"\x02\0\0\0\x7f!", &add[..]].concat());
    let index = Index::open(directory.path()).unwrap();
    assert_eq!(ids(&index), ["7"]);
    assert_eq!(
        index.recovery().skipped[0].reason,
        Flaw::UnknownOpcode(0x7f)
    );

    let directory = with_frame(&[&add[..], b"\0\0\0\0"].concat());
    assert_matches!(
        Index::open(directory.path()),
        Err(Error::MalformedBatch {
            sequence: 1,
            offset: 20,
            ..
        })
    );
    assert_eq!(repair(directory.path()).unwrap().documents, 0);
    assert_eq!(Index::open(directory.path()).unwrap().sequence(), 1);
}
