//! What the scenarios share.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;

use bm25_wal::{
    Analyzer, Batch, DocId, Document, Error, Index, Maintenance, MutationError, Options, Token,
    Tokenize,
};
use wal_framing::sim::{SimDisk, Survival};

pub(crate) const PATH: &str = "/index";

pub(crate) type Documents = BTreeMap<DocId, Document>;

/// Options under which the same calls always cause the same I/O.
pub(crate) fn inline() -> Options {
    Index::options().maintenance(Maintenance::Inline)
}

pub(crate) fn try_open(options: &Options, disk: &SimDisk) -> Result<Index, Error> {
    options.open_on(Arc::new(disk.clone()), PATH)
}

pub(crate) fn open(disk: &SimDisk) -> Index {
    try_open(&inline(), disk).unwrap()
}

pub(crate) fn open_reader(disk: &SimDisk) -> Index {
    try_open(&inline().read_only(true), disk).unwrap()
}

pub(crate) fn fresh() -> (SimDisk, Index) {
    let disk = SimDisk::new(1);
    let index = open(&disk);
    (disk, index)
}

/// The index after a power cut that keeps nothing unsynced.
pub(crate) fn after_power_cut(disk: &SimDisk) -> Index {
    open(&disk.after_power_cut(Survival::Nothing))
}

pub(crate) fn documents(index: &Index) -> Documents {
    index
        .snapshot()
        .documents()
        .collect::<Result<_, _>>()
        .unwrap()
}

pub(crate) fn ids(index: &Index) -> Vec<String> {
    documents(index).keys().map(DocId::to_string).collect()
}

/// The paths that end in `suffix`, ascending.
pub(crate) fn files(disk: &SimDisk, suffix: &str) -> Vec<PathBuf> {
    let paths = disk.files().into_keys();
    paths
        .filter(|path| path.to_string_lossy().ends_with(suffix))
        .collect()
}

pub(crate) fn newest_log(disk: &SimDisk) -> PathBuf {
    files(disk, ".log").pop().unwrap()
}

/// Flips a bit of the first place where a file holds `needle`.
pub(crate) fn flip_in(disk: &SimDisk, path: &PathBuf, needle: &str) {
    let bytes = disk.contents(path).unwrap();
    let found = bytes
        .windows(needle.len())
        .position(|window| window == needle.as_bytes());
    disk.flip_bit(path, found.unwrap() as u64 * 8).unwrap();
}

/// An analyser of the caller's own, which is quick on any text.
pub(crate) fn first_word_only() -> Analyzer {
    struct FirstWord;

    impl Tokenize for FirstWord {
        fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str, std::ops::Range<usize>)) {
            let word = text.split(' ').next().unwrap();
            emit(word, 0..word.len());
        }
    }

    Analyzer::custom("first word", FirstWord)
}

pub(crate) fn token(text: &str) -> Token {
    Token::new(text).unwrap()
}

pub(crate) fn adding(id: impl Into<DocId>, text: &str) -> Batch {
    Batch::new().add(id, text).clone()
}

/// The cause of what must be a confirmed failure.
#[track_caller]
pub(crate) fn refused<T: Debug>(outcome: Result<T, MutationError>) -> Error {
    match outcome {
        Err(MutationError::ConfirmedFailure { cause, .. }) => cause,
        other => panic!("not a confirmed failure: {other:?}"),
    }
}

/// The token of what must be an indeterminate write.
#[track_caller]
pub(crate) fn in_doubt<T: Debug>(outcome: Result<T, MutationError>) -> Token {
    match outcome {
        Err(MutationError::Indeterminate { token, .. }) => token,
        other => panic!("not indeterminate: {other:?}"),
    }
}

/// Waits for another thread. The limit only turns a hang into a failure.
#[track_caller]
pub(crate) fn eventually(mut holds: impl FnMut() -> bool) {
    for _ in 0..120_000 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    panic!("it never happened");
}

macro_rules! assert_matches {
    ($value:expr, $pattern:pat) => {
        match $value {
            $pattern => {}
            other => panic!("{other:?} is not {}", stringify!($pattern)),
        }
    };
}
pub(crate) use assert_matches;
