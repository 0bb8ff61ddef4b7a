//! A disk that calls a test's code before it creates or maps a file.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use bm25_wal::Bytes;
use wal_framing::sim::{Operation, SimDisk};
use wal_framing::storage::{Storage, StorageFile};

struct Hooked<H> {
    disk: SimDisk,
    hook: H,
}

pub(crate) fn hooked(
    disk: &SimDisk,
    hook: impl Fn(Operation, &Path) -> io::Result<()> + Send + Sync + 'static,
) -> Arc<dyn Storage> {
    let disk = disk.clone();
    Arc::new(Hooked { disk, hook })
}

impl<H> fmt::Debug for Hooked<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.disk.fmt(f)
    }
}

impl<H: Fn(Operation, &Path) -> io::Result<()> + Send + Sync> Storage for Hooked<H> {
    fn create(&self, path: &Path) -> io::Result<Box<dyn StorageFile>> {
        (self.hook)(Operation::Create, path)?;
        self.disk.create(path)
    }
    fn create_dir(&self, path: &Path) -> io::Result<()> {
        self.disk.create_dir(path)
    }
    fn list(&self, path: &Path) -> io::Result<Vec<String>> {
        self.disk.list(path)
    }
    fn open(&self, path: &Path) -> io::Result<Box<dyn StorageFile>> {
        self.disk.open(path)
    }
    fn open_writable(&self, path: &Path) -> io::Result<Box<dyn StorageFile>> {
        self.disk.open_writable(path)
    }
    fn map(&self, path: &Path) -> io::Result<Bytes> {
        (self.hook)(Operation::Map, path)?;
        self.disk.map(path)
    }
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.disk.rename(from, to)
    }
    fn remove(&self, path: &Path) -> io::Result<()> {
        self.disk.remove(path)
    }
    fn sync_dir(&self, path: &Path) -> io::Result<()> {
        self.disk.sync_dir(path)
    }
    fn try_lock(&self, path: &Path) -> io::Result<Option<Box<dyn Send + Sync>>> {
        self.disk.try_lock(path)
    }
    fn random_u64(&self) -> u64 {
        self.disk.random_u64()
    }
}
