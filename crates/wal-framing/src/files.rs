//! The names of a log's files, and the storage calls on them with their errors put in context.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Context, Error, Result};
use crate::header::{FILE_HEADER_BYTES, FileHeader};
use crate::storage::{Storage, StorageFile};

pub(crate) const LOCK_NAME: &str = "lock";
pub(crate) const DAMAGED_SUFFIX: &str = ".damaged";

#[derive(Clone, Debug)]
pub(crate) struct Files {
    pub(crate) storage: Arc<dyn Storage>,
    pub(crate) directory: Arc<Path>,
}

/// A log file opened to read.
pub(crate) struct OpenFile {
    pub(crate) handle: Box<dyn StorageFile>,
    pub(crate) path: PathBuf,
    pub(crate) header: FileHeader,
}

fn name_of(number: u64) -> String {
    format!("{number:08}.log")
}

fn number_of(name: &str) -> Option<u64> {
    let number = name.strip_suffix(".log")?.parse().ok()?;
    (number > 0 && name == name_of(number)).then_some(number)
}

impl Files {
    pub(crate) fn path_of(&self, number: u64) -> PathBuf {
        self.directory.join(name_of(number))
    }

    pub(crate) fn missing(&self, number: u64) -> Error {
        Error::MissingFile {
            path: self.path_of(number),
        }
    }

    /// The numbers of the log's files, ascending.
    pub(crate) fn numbers(&self) -> Result<Vec<u64>> {
        self.numbers_among(|name| name)
    }

    /// The highest number that a log file has, or had before it was set aside; 0 if none.
    pub(crate) fn highest_number_used(&self) -> Result<u64> {
        let used = self.numbers_among(|name| name.trim_end_matches(DAMAGED_SUFFIX))?;
        Ok(used.last().copied().unwrap_or(0))
    }

    fn numbers_among(&self, stem: fn(&str) -> &str) -> Result<Vec<u64>> {
        let names = self
            .storage
            .list(&self.directory)
            .context("list", &self.directory)?;
        let mut numbers: Vec<_> = names
            .iter()
            .filter_map(|name| number_of(stem(name)))
            .collect();
        numbers.sort_unstable();
        Ok(numbers)
    }

    pub(crate) fn open(&self, number: u64) -> Result<OpenFile> {
        match self.open_damaged(number)? {
            (file, true) => Ok(file),
            (file, false) => Err(Error::BadHeader { path: file.path }),
        }
    }

    pub(crate) fn handle(&self, number: u64) -> Result<Box<dyn StorageFile>> {
        let path = self.path_of(number);
        match self.storage.open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Err(self.missing(number)),
            other => other.context("open", &path),
        }
    }

    /// Opens a file by either copy of its header, and says whether both are intact.
    pub(crate) fn open_damaged(&self, number: u64) -> Result<(OpenFile, bool)> {
        let (path, handle) = (self.path_of(number), self.handle(number)?);
        let mut bytes = [0; FILE_HEADER_BYTES];
        let count = handle.read_up_to(&mut bytes, 0).context("read", &path)?;
        let (header, is_intact) = FileHeader::decode(&bytes[..count], number, &path)?;
        Ok((
            OpenFile {
                handle,
                path,
                header,
            },
            is_intact,
        ))
    }

    pub(crate) fn sync_dir(&self) -> Result<()> {
        self.storage
            .sync_dir(&self.directory)
            .context("sync", &self.directory)
    }
}
