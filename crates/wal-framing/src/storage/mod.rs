//! The one door to the disk: [`Storage`], its real implementation, and durable idioms on top.

mod file_system;
mod idioms;

use std::fmt::Debug;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;

use bytes::Bytes;

pub use file_system::FileSystem;
pub use idioms::{FileWriter, create_dir_durably, read_file, replace_file};
pub(crate) use idioms::{TEMPORARY_SUFFIX, with_suffix};

/// Directories and files, as far as a crash-safe store needs them.
///
/// Nothing is durable until it is synced: a file's bytes and size by [`StorageFile::sync`], and
/// its name (created, renamed or removed) by [`Storage::sync_dir`].
pub trait Storage: Debug + Send + Sync {
    /// Creates one directory, whose parent must exist. See also [`create_dir_durably`].
    fn create_dir(&self, path: &Path) -> io::Result<()>;

    /// The names in a directory, sorted.
    fn list(&self, directory: &Path) -> io::Result<Vec<String>>;

    /// Creates an empty file to read and write. An older file of that name is removed, not
    /// emptied, so its open handles and maps stay as they are.
    fn create(&self, path: &Path) -> io::Result<Box<dyn StorageFile>>;

    /// Opens a file to read. This works on read-only media.
    fn open(&self, path: &Path) -> io::Result<Box<dyn StorageFile>>;

    /// Opens an existing file to read and write.
    fn open_writable(&self, path: &Path) -> io::Result<Box<dyn StorageFile>>;

    /// The whole of a file that will never change again, without copying it.
    ///
    /// On a real disk this is a memory map: if another program cuts the file short, or the disk
    /// fails to read it, touching the bytes ends the process.
    fn map(&self, path: &Path) -> io::Result<Bytes>;

    /// Renames a file within its directory, atomically replacing any file called `to`.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Removes a file's name. Open handles and maps stay readable.
    fn remove(&self, path: &Path) -> io::Result<()>;

    /// Makes every earlier change to the names in a directory durable.
    fn sync_dir(&self, directory: &Path) -> io::Result<()>;

    /// Takes an exclusive lock on a file, creating it if need be, or gives `None` if it is held.
    /// The lock lasts until the returned value is dropped or the process ends.
    fn try_lock(&self, path: &Path) -> io::Result<Option<Box<dyn Send + Sync>>>;

    /// A number that outsiders cannot predict. It comes from here so that a simulated disk can
    /// make a whole run repeatable.
    fn random_u64(&self) -> u64 {
        RandomState::new().hash_one(std::time::SystemTime::now())
    }
}

/// An open file. It has no cursor: every call names its place.
pub trait StorageFile: Send + Sync {
    /// The file's size.
    fn size_bytes(&self) -> io::Result<u64>;

    /// Reads some bytes and says how many. Zero means the end of the file.
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;

    /// Writes some bytes and says how many. A call that fails for lack of space has written none.
    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<usize>;

    /// Cuts the file, or extends it with zeros.
    fn set_size(&self, size_bytes: u64) -> io::Result<()>;

    /// Makes the file's bytes and size durable.
    ///
    /// After a failure, bytes written earlier may stay readable and yet never reach the disk,
    /// even if a later sync succeeds.
    fn sync(&self) -> io::Result<()>;

    /// Fills `buffer`, or as much of it as the file has, and says how much that was.
    fn read_up_to(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.read_at(&mut buffer[filled..], offset + filled as u64) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(filled)
    }

    /// Writes all of `bytes`. After a failure, any first part of them may have been written.
    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        io::Write::write_all(&mut WriteCursor { file: self, offset }, bytes)
    }
}

/// A place in a file, which shows after a failure how far the writing got.
pub(crate) struct WriteCursor<'a, F: ?Sized = dyn StorageFile> {
    pub(crate) file: &'a F,
    pub(crate) offset: u64,
}

impl<F: StorageFile + ?Sized> io::Write for WriteCursor<'_, F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write_at(bytes, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
