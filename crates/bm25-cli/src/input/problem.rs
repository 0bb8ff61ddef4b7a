//! What can be wrong with an input file.

use std::io;

use crate::print::counted;
use crate::record::RecordError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error("cannot open it: {0}")]
    Open(io::Error),
    #[error("cannot read it: {0}")]
    Read(#[from] io::Error),
    #[error("cannot list it: {0}")]
    Walk(ignore::Error),
    #[error("the name is not valid Unicode, so it cannot be an id: rename the file")]
    PathEncoding,
    #[error("it lies in the folder given for the index, which must be a folder of its own")]
    OwnFile,
    #[error("it is a folder, a pipe or a device: name a bm25.wal file")]
    NotALogFile,
    #[error("plain text from a pipe has no path to be its id: send JSON Lines, or name a file")]
    NamelessText,
    #[error(
        "the text is not valid {0}: name the file's encoding with --encoding, \
         such as --encoding windows-1252"
    )]
    Encoding(&'static str),
    #[error("it is full of NUL bytes: if it is UTF-16, say --encoding utf-16le or utf-16be")]
    NulBytes,
    #[error("it is over the limit of 64 MiB for one document: split it")]
    TooLong,
    #[error("the record does not end within the limit of 64 MiB for one document")]
    Endless,
    #[error("invalid JSON at {place}: {problem}")]
    Json { place: String, problem: String },
    #[error("expected a JSON object, but found {0:?}; --format names any other format")]
    NotAnObject(String),
    #[error("expected a JSON object or array, but found {0:?}; --format names any other format")]
    NotJson(String),
    #[error("invalid JSON: {0}")]
    Structure(&'static str),
    #[error("a quote opens a cell and is never closed: write a quote inside a cell twice")]
    OpenQuote,
    #[error(
        "the row has {}, but the header has {expected}: put quotes around a cell that holds the \
         separator or a line break, or see --delimiter and --header-line",
        counted(*.found as u64, "cell")
    )]
    Width { found: usize, expected: usize },
    #[error(
        "the first row begins with \"{0}\", which looks like data: name the columns with \
         --columns, or say --header-line 1 if it is the header"
    )]
    NoHeader(String),
    #[error("no row begins on line {0}, which --header-line names")]
    NoHeaderLine(u64),
    #[error("there is no column \"{name}\"; the columns are: {columns}")]
    NoColumn { name: String, columns: String },
    #[error("a query needs the members \"id\" and \"text\"")]
    NoQuery,
    #[error(transparent)]
    Record(#[from] RecordError),
}

impl Problem {
    /// Whether the next record cannot be found, so that skipping would lose an unknown number.
    pub(crate) fn is_fatal(&self) -> bool {
        matches!(
            self,
            Self::Read(_)
                | Self::Endless
                | Self::NotJson(_)
                | Self::Structure(_)
                | Self::NoHeader(_)
                | Self::NoHeaderLine(_)
                | Self::NoColumn { .. }
        )
    }
}
