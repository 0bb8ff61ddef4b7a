//! Input files, read as a stream of records in bounded memory.

#![deny(clippy::indexing_slicing)]

mod decode;
pub(crate) mod folder;
mod format;
mod json;
mod problem;
mod table;
pub(crate) mod text;
mod window;

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

pub(crate) use decode::{Stream, decode};
pub(crate) use format::{Dialect, Format};
pub(crate) use problem::Problem;

use crate::record::{Record, Roles};

/// Where a record begins.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) path: Arc<str>,
    /// From 1. It is 0 when the whole file is meant.
    pub(crate) line: u64,
}

impl Place {
    pub(crate) fn whole(path: &Path) -> Self {
        let path = match path.to_string_lossy() {
            path if path == "-" => "<stdin>".into(),
            path => path.into(),
        };
        Self { path, line: 0 }
    }

    pub(crate) fn at(&self, line: u64) -> Self {
        let path = self.path.clone();
        Self { path, line }
    }
}

/// Opens a file, or standard input for `-`.
pub(crate) fn open(path: &Path) -> Result<Box<dyn Read + Send>, Problem> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(Problem::Open)?))
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}", self.path),
            line => write!(f, "{}:{line}", self.path),
        }
    }
}

/// A record, or why there is none, with its line.
pub(crate) type Numbered<'a> = (u64, Result<Record<'a>, Problem>);

/// The records of one file.
pub(crate) trait Records {
    /// The next record. After a problem that [is fatal](Problem::is_fatal) there is no next.
    fn next(&mut self) -> Option<Numbered<'_>>;

    /// The line and the names of a header that no option chose. Nothing tells it from a row of words.
    fn assumed_header(&self) -> Option<(u64, String)> {
        None
    }

    /// What the user should know about how the file was read, by line.
    fn take_notes(&mut self) -> Vec<(u64, String)> {
        Vec::new()
    }
}

/// Starts reading a table, or JSON in any other format.
pub(crate) fn records(
    stream: Stream,
    format: Format,
    dialect: &Dialect,
    roles: &Roles,
) -> Result<Box<dyn Records>, Problem> {
    Ok(match format {
        Format::Csv => Box::new(table::Table::open(stream, b',', dialect, roles)?),
        Format::Tsv => Box::new(table::Table::open(stream, b'\t', dialect, roles)?),
        _ => Box::new(json::Objects::new(stream, format == Format::Json)),
    })
}

/// Converts each line that is not empty.
pub(crate) fn lines<T>(stream: Stream, convert: impl Fn(&str) -> T) -> Result<Vec<T>, Problem> {
    let mut window = window::Window::new(stream);
    let mut converted = Vec::new();
    let content = |bytes: &[u8]| bytes.iter().position(|byte| !b"\r\n".contains(byte));
    while window.skip_to(content)?.is_some() {
        let length = window.line_bytes()?;
        converted.push(convert(window.take_text(length)?));
    }
    Ok(converted)
}
