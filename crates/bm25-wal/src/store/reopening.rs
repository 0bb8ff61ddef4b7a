//! Storage whose open files can be bound to their names again.
//!
//! An open file outlives its name. When a directory's contents are replaced, a reader would go on
//! following a log that nobody writes, and the manifest need not show it: a backup has the same
//! index id, and may have the same generation.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use wal_framing::storage::{Storage, StorageFile};

use crate::sync::{Mutex, lock};

/// A log file's first bytes never change, and hold its random salt.
const HEAD_BYTES: usize = 64;

#[derive(Debug)]
pub(crate) struct Reopening {
    storage: Arc<dyn Storage>,
    round: Arc<AtomicU64>,
}

impl Reopening {
    pub(crate) fn new(storage: Arc<dyn Storage>) -> Self {
        let round = Arc::default();
        Self { storage, round }
    }

    /// Makes the next use of each file from [`Storage::open`] go to the file that has its name by
    /// then. It fails if that one begins with other bytes.
    pub(crate) fn rebind(&self) {
        self.round.fetch_add(1, Ordering::Relaxed);
    }
}

impl Storage for Reopening {
    fn open(&self, path: &Path) -> io::Result<Box<dyn StorageFile>> {
        let round = self.round.load(Ordering::Relaxed);
        let file = self.storage.open(path)?;
        Ok(Box::new(NamedFile {
            storage: self.storage.clone(),
            round: self.round.clone(),
            path: path.into(),
            head: head(&*file)?,
            bound: Mutex::new((round, file.into())),
        }))
    }

    fn create_dir(&self, path: &Path) -> io::Result<()> {
        self.storage.create_dir(path)
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<String>> {
        self.storage.list(directory)
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn StorageFile>> {
        self.storage.create(path)
    }

    fn open_writable(&self, path: &Path) -> io::Result<Box<dyn StorageFile>> {
        self.storage.open_writable(path)
    }

    fn map(&self, path: &Path) -> io::Result<Bytes> {
        self.storage.map(path)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.storage.rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.storage.remove(path)
    }

    fn sync_dir(&self, directory: &Path) -> io::Result<()> {
        self.storage.sync_dir(directory)
    }

    fn try_lock(&self, path: &Path) -> io::Result<Option<Box<dyn Send + Sync>>> {
        self.storage.try_lock(path)
    }

    fn random_u64(&self) -> u64 {
        self.storage.random_u64()
    }
}

fn head(file: &dyn StorageFile) -> io::Result<[u8; HEAD_BYTES]> {
    let mut head = [0; HEAD_BYTES];
    file.read_up_to(&mut head, 0)?;
    Ok(head)
}

struct NamedFile {
    storage: Arc<dyn Storage>,
    round: Arc<AtomicU64>,
    path: PathBuf,
    head: [u8; HEAD_BYTES],
    /// The file, and the round in which it was opened.
    bound: Mutex<(u64, Arc<dyn StorageFile>)>,
}

impl NamedFile {
    fn current(&self) -> io::Result<Arc<dyn StorageFile>> {
        let round = self.round.load(Ordering::Relaxed);
        let mut bound = lock(&self.bound);
        if bound.0 != round {
            let file = self.storage.open(&self.path)?;
            if head(&*file)? != self.head {
                return Err(io::Error::other("another file has taken its name"));
            }
            *bound = (round, file.into());
        }
        Ok(bound.1.clone())
    }
}

impl StorageFile for NamedFile {
    fn size_bytes(&self) -> io::Result<u64> {
        self.current()?.size_bytes()
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.current()?.read_at(buffer, offset)
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<usize> {
        self.current()?.write_at(bytes, offset)
    }

    fn set_size(&self, size_bytes: u64) -> io::Result<()> {
        self.current()?.set_size(size_bytes)
    }

    fn sync(&self) -> io::Result<()> {
        self.current()?.sync()
    }
}
