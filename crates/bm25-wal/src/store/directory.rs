//! The index's directory: what its files are called, and how they are made durable.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bm25_core::raw::Segment;
use bytes::Bytes;
use wal_framing::storage::{self, FileSystem, Storage, StorageFile};
use wal_framing::{Expected, LogDir, WriterLock};

use crate::format::manifest::{MAGIC, Manifest, STAMP_BYTES};
use crate::{Error, Result};

pub(crate) const MANIFEST: &str = "manifest";
/// What an interrupted creation leaves, and what systems put in a directory that is still empty.
const HARMLESS: [&str; 4] = ["lock", "manifest.tmp", "lost+found", ".DS_Store"];
/// A log sync can have to wait for other files' dirty pages, so a large file is synced as it grows.
const SYNC_INTERVAL_BYTES: u64 = 16 << 20;

/// Each attempt after the first needs another checkpoint or recovery to have overtaken it.
const READ_ATTEMPTS: u32 = 16;

/// The name of a segment or token file. The two kinds share one series of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FileName {
    Segment(u64),
    Tokens(u64),
}

impl FileName {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let number = text
            .split_once('.')?
            .0
            .parse()
            .ok()
            .filter(|&number| number < 1 << 60)?;
        let names = [Self::Segment(number), Self::Tokens(number)];
        names.into_iter().find(|name| name.text() == text)
    }

    pub(crate) fn text(self) -> String {
        match self {
            Self::Segment(number) => format!("{number:08}.seg"),
            Self::Tokens(number) => format!("{number:08}.tok"),
        }
    }

    pub(crate) fn number(self) -> u64 {
        let (Self::Segment(number) | Self::Tokens(number)) = self;
        number
    }

    pub(crate) fn all_in(manifest: &Manifest) -> Vec<Self> {
        let segments = manifest
            .segments
            .iter()
            .map(|file| Self::Segment(file.number));
        let tokens = manifest
            .tokens
            .files
            .iter()
            .map(|file| Self::Tokens(file.number));
        segments.chain(tokens).collect()
    }
}

#[derive(Clone)]
pub(crate) struct Directory {
    pub(crate) storage: Arc<dyn Storage>,
    pub(crate) path: PathBuf,
    pub(crate) log: LogDir,
}

impl Directory {
    pub(crate) fn on(storage: Arc<dyn Storage>, path: &Path) -> Self {
        Self {
            log: LogDir::on(storage.clone(), path),
            storage,
            path: path.into(),
        }
    }

    /// The path is made absolute, so that a later change of working directory cannot move the index.
    pub(crate) fn real(path: &Path) -> Result<Self> {
        let absolute = std::path::absolute(path).map_err(Error::io("find", path))?;
        Ok(Self::on(Arc::new(FileSystem), &absolute))
    }

    pub(crate) fn path_of(&self, name: FileName) -> PathBuf {
        self.path.join(name.text())
    }

    /// Empty if the directory does not exist.
    pub(crate) fn list(&self) -> Result<Vec<String>> {
        let names = unless_absent(self.storage.list(&self.path));
        Ok(names
            .map_err(Error::io("list", &self.path))?
            .unwrap_or_default())
    }

    /// Whether there is an index here. Its files without a manifest are an error, never a reason
    /// to start afresh.
    pub(crate) fn holds_index(&self) -> Result<bool> {
        if self
            .read_stamp()?
            .is_some_and(|stamp| stamp.starts_with(&MAGIC))
        {
            return Ok(true);
        }
        if !self.holds_data()? {
            return Ok(false);
        }
        // The manifest may be damaged, or another process may have just created it.
        self.read_stamp()?
            .map(|_| true)
            .ok_or_else(|| missing(&self.path.join(MANIFEST)))
    }

    /// Whether there is a segment or a log file. Repair moves files that have such names, so a name
    /// is not enough.
    fn holds_data(&self) -> Result<bool> {
        let names = self.list()?;
        for name in names.iter().filter_map(|name| FileName::parse(name)) {
            match self
                .map(name, None)
                .map(|bytes| Segment::open(bytes, name.text()))
            {
                Ok(Ok(_)) => return Ok(true),
                Err(error) if !error.is_damage() => return Err(error),
                _ => {}
            }
        }
        Ok(!names.is_empty() && self.log.holds_log()?)
    }

    pub(crate) fn require_index(&self) -> Result<()> {
        self.holds_index()?
            .then_some(())
            .ok_or_else(|| Error::NoIndex {
                path: self.path.clone(),
            })
    }

    /// Creates the directory, or checks that it holds nothing of anyone's.
    pub(crate) fn create_empty(&self) -> Result<()> {
        let mut names = self.list()?.into_iter();
        if let Some(file) = names.find(|name| !HARMLESS.contains(&name.as_str())) {
            let path = self.path.clone();
            return Err(Error::NotEmpty { path, file });
        }
        storage::create_dir_durably(&*self.storage, &self.path)
            .map_err(Error::io("create", &self.path))
    }

    pub(crate) fn lock(&self, wait: Duration) -> Result<WriterLock> {
        self.log.lock(wait).map_err(|error| match error {
            wal_framing::Error::Locked { .. } => Error::Locked {
                path: self.path.clone(),
            },
            other => other.into(),
        })
    }

    /// The first bytes of the manifest, which differ in every manifest written.
    pub(crate) fn read_stamp(&self) -> Result<Option<Vec<u8>>> {
        let path = self.path.join(MANIFEST);
        let read = self.storage.open(&path).and_then(|file| {
            let mut stamp = vec![0; STAMP_BYTES];
            let length = file.read_up_to(&mut stamp, 0)?;
            stamp.truncate(length);
            Ok(stamp)
        });
        unless_absent(read).map_err(Error::io("read", &path))
    }

    /// Runs `read`, which starts from the manifest, again when it fails because a writer moved on
    /// meanwhile. Damage is only believed under a manifest that has not changed.
    pub(crate) fn read_consistently<T>(&self, mut read: impl FnMut() -> Result<T>) -> Result<T> {
        let mut attempts_left = READ_ATTEMPTS;
        loop {
            let stamp = self.read_stamp()?;
            let error = match read() {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            let is_stale = matches!(&error, Error::Log(error) if error.is_stale());
            let is_overtaken = self.read_stamp()? != stamp;
            attempts_left -= 1;
            match (attempts_left, is_overtaken) {
                (0, true) => {
                    return Err(Error::Overtaken {
                        attempts: READ_ATTEMPTS,
                    });
                }
                (1.., _) if is_stale || is_overtaken => {}
                _ => return Err(error),
            }
        }
    }

    pub(crate) fn read_manifest_bytes(&self) -> Result<Vec<u8>> {
        let path = self.path.join(MANIFEST);
        let bytes = unless_absent(storage::read_file(&*self.storage, &path));
        bytes
            .map_err(Error::io("read", &path))?
            .ok_or_else(|| missing(&path))
    }

    pub(crate) fn read_manifest(&self) -> Result<Manifest> {
        Manifest::decode(&self.read_manifest_bytes()?, &self.path.join(MANIFEST))
    }

    /// After an error, either the old manifest or the new one may be the durable one.
    pub(crate) fn write_manifest(&self, manifest: &Manifest) -> Result<()> {
        let path = self.path.join(MANIFEST);
        storage::replace_file(&*self.storage, &path, &manifest.encode())
            .map_err(Error::io("replace", &path))
    }

    pub(crate) fn sync(&self) -> Result<()> {
        self.storage
            .sync_dir(&self.path)
            .map_err(Error::io("sync", &self.path))
    }

    /// Maps a file, which must have the size that the manifest records, if it records one.
    pub(crate) fn map(&self, name: FileName, size_bytes: Option<u64>) -> Result<Bytes> {
        let path = self.path_of(name);
        let bytes = unless_absent(self.storage.map(&path)).map_err(Error::io("map", &path))?;
        let bytes = bytes.ok_or_else(|| missing(&path))?;
        if size_bytes.is_some_and(|size| size != bytes.len() as u64) {
            return Err(Error::damaged(
                &path,
                "its size is not what the manifest records",
            ));
        }
        Ok(bytes)
    }

    /// Writes, syncs and maps a new file. Its name is not durable until [`sync`](Self::sync).
    pub(crate) fn write_file(
        &self,
        name: FileName,
        fill: impl FnOnce(&mut NewFile) -> Result<()>,
    ) -> Result<Bytes> {
        let path = self.path_of(name);
        let file = self
            .storage
            .create(&path)
            .map_err(Error::io("create", &path))?;
        let new_file = NewFile {
            file,
            path,
            size_bytes: 0,
            unsynced_bytes: 0,
        };
        let written = new_file.complete(fill);
        let mapped = written.and_then(|size_bytes| self.map(name, Some(size_bytes)));
        if mapped.is_err() {
            self.remove(name);
        }
        mapped
    }

    pub(crate) fn copy_in(&self, name: FileName, bytes: &[u8]) -> Result<()> {
        self.write_file(name, |file| file.put(bytes)).map(drop)
    }

    /// Whether the file is gone. One that stays only wastes space, and a later sweep finds it.
    pub(crate) fn remove(&self, name: FileName) -> bool {
        let removed = unless_absent(self.storage.remove(&self.path_of(name)));
        if let Err(error) = &removed {
            tracing::debug!(file = name.text(), %error, "could not remove an unused file");
        }
        removed.is_ok()
    }
}

/// What the log must hold, according to a manifest.
pub(crate) fn expected_log(manifest: &Manifest) -> Expected {
    Expected {
        first_sequence: Some(manifest.sequence + 1),
        newest_file: Some(manifest.log.newest_file).filter(|&number| number != 0),
        synced_through: manifest.log.synced_through,
    }
}

pub(crate) fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn missing(path: &Path) -> Error {
    Error::damaged(path, "it is missing")
}

pub(crate) struct NewFile {
    file: Box<dyn StorageFile>,
    pub(crate) path: PathBuf,
    size_bytes: u64,
    unsynced_bytes: u64,
}

impl NewFile {
    pub(crate) fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes)
            .map_err(Error::io("write", &self.path))
    }

    fn complete(mut self, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<u64> {
        fill(&mut self)?;
        self.file.sync().map_err(Error::io("sync", &self.path))?;
        Ok(self.size_bytes)
    }
}

impl Write for NewFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsynced_bytes >= SYNC_INTERVAL_BYTES {
            // `write_all` would retry an interrupted call, and a failed sync must not be retried.
            self.file.sync().map_err(|error| match error.kind() {
                ErrorKind::Interrupted => io::Error::other(error),
                _ => error,
            })?;
            self.unsynced_bytes = 0;
        }
        let length = self.file.write_at(bytes, self.size_bytes)?;
        self.size_bytes += length as u64;
        self.unsynced_bytes += length as u64;
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
