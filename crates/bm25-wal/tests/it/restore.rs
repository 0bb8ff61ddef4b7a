//! A read-only handle whose directory is given other contents.

use std::fs;
use std::path::{Path, PathBuf};

use bm25_wal::Index;

use crate::invalidators::listen;
use crate::support::*;

struct Site(tempfile::TempDir);

impl Site {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Closing it leaves its writes in the log.
    fn writer(&self) -> Index {
        let options = inline().checkpoint_on_close(false);
        options.open(self.path("live")).unwrap()
    }

    fn reader(&self) -> Index {
        Index::open_read_only(self.path("live")).unwrap()
    }

    fn restore(&self) {
        fs::remove_dir_all(self.path("live")).unwrap();
        copy_files(&self.path("saved"), &self.path("live"));
    }
}

fn copy_files(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
    }
}

/// An index with A and B, a saved copy with only A, and a reader that saw both. The writer is never
/// closed before the reader opens, so the two manifests have one generation.
fn overtaken_copy(save: fn(&Site, &Index)) -> (Site, Index) {
    let site = Site::new();
    let index = site.writer();
    index.add_document("A", "fox").unwrap();
    save(&site, &index);
    index.add_document("B", "owl").unwrap();
    index.add_document("B", "elk").unwrap();
    let reader = site.reader();
    assert_eq!(ids(&reader), ["A", "B"]);
    index.close().unwrap();
    (site, reader)
}

const WAYS_TO_SAVE: [fn(&Site, &Index); 2] = [
    |site, index| assert_eq!(index.backup(site.path("saved")).unwrap(), 1),
    |site, _| copy_files(&site.path("live"), &site.path("saved")),
];

#[test]
fn a_reader_goes_back_to_a_restored_copy() {
    for save in WAYS_TO_SAVE {
        let (site, reader) = overtaken_copy(save);
        let heard = listen(&reader);
        site.restore();
        assert_eq!(reader.catch_up().unwrap(), 1);
        assert_eq!(ids(&reader), ["A"]);
        assert_eq!(heard.try_iter().collect::<Vec<_>>(), ["1 *"]);
    }
}

#[test]
fn caches_are_told_of_a_restored_copy_that_has_passed_the_reader() {
    for save in WAYS_TO_SAVE {
        let (site, reader) = overtaken_copy(save);
        assert_eq!(reader.catch_up().unwrap(), 3);
        let heard = listen(&reader);
        site.restore();
        let index = site.writer();
        for id in ["C", "D", "E"] {
            index.add_document(id, "bee").unwrap();
        }
        index.close().unwrap();
        assert_eq!(reader.catch_up().unwrap(), 4);
        assert_eq!(ids(&reader), ["A", "C", "D", "E"]);
        assert_eq!(heard.try_iter().collect::<Vec<_>>(), ["4 *"]);
    }
}

#[test]
fn a_reader_follows_a_restored_copy_of_what_it_already_shows() {
    for is_backup in [false, true] {
        let site = Site::new();
        site.writer().close().unwrap();
        let reader = site.reader();
        if is_backup {
            reader.backup(site.path("saved")).unwrap();
        } else {
            copy_files(&site.path("live"), &site.path("saved"));
        }
        site.restore();
        assert_eq!(reader.catch_up().unwrap(), 0);
        let index = site.writer();
        index.add_document("A", "fox").unwrap();
        assert_eq!(reader.catch_up().unwrap(), 1);
        assert_eq!(ids(&reader), ["A"]);
    }
}

#[test]
fn catching_up_is_an_error_while_the_directory_is_gone() {
    let (site, reader) = overtaken_copy(WAYS_TO_SAVE[0]);
    fs::remove_dir_all(site.path("live")).unwrap();
    assert!(reader.catch_up().unwrap_err().is_damage());
    copy_files(&site.path("saved"), &site.path("live"));
    assert_eq!(reader.catch_up().unwrap(), 1);
}
