//! The operating system's files.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io;
use std::path::Path;

use bytes::Bytes;

use super::{Storage, StorageFile};

/// The real disk.
///
/// On Windows, use NTFS on a release with POSIX deletes (Windows 10 1903 or later). Without them,
/// `remove` may refuse a mapped file, and `create` cannot take the name of a file that is open or
/// mapped. A `rename` that Windows refuses is tried again for up to two seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileSystem;

fn writable() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true);
    options
}

impl Storage for FileSystem {
    fn create_dir(&self, path: &Path) -> io::Result<()> {
        fs::create_dir(path)
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<String>> {
        let mut names = fs::read_dir(directory)?
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
            .collect::<io::Result<Vec<_>>>()?;
        names.sort_unstable();
        Ok(names)
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn StorageFile>> {
        let create_new = || writable().create_new(true).open(path);
        let file = match create_new() {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                fs::remove_file(path)?;
                create_new()
            }
            other => other,
        };
        Ok(Box::new(RealFile(file?)))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn StorageFile>> {
        Ok(Box::new(RealFile(File::open(path)?)))
    }

    fn open_writable(&self, path: &Path) -> io::Result<Box<dyn StorageFile>> {
        Ok(Box::new(RealFile(writable().open(path)?)))
    }

    #[allow(unsafe_code)]
    fn map(&self, path: &Path) -> io::Result<Bytes> {
        let file = File::open(path)?;
        // SAFETY: a map is sound while nobody changes the file. `Storage::map` is only for files
        // that are never written again, and `create`, `rename` and `remove` act on names, leaving
        // the mapped file as it is. No mapping can be guarded against other programs.
        let map = unsafe { memmap2::Mmap::map(&file) }?;
        Ok(Bytes::from_owner(map))
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        platform::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn sync_dir(&self, directory: &Path) -> io::Result<()> {
        platform::open_directory(directory)?.sync_all()
    }

    fn try_lock(&self, path: &Path) -> io::Result<Option<Box<dyn Send + Sync>>> {
        let file = writable().create(true).truncate(false).open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Box::new(HeldLock(file)))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

struct HeldLock(File);

impl Drop for HeldLock {
    fn drop(&mut self) {
        // Closing alone would leave the lock with any child that is between its fork and its exec.
        // If unlocking fails, closing is the fallback.
        let _ = self.0.unlock();
    }
}

struct RealFile(File);

impl StorageFile for RealFile {
    fn size_bytes(&self) -> io::Result<u64> {
        Ok(self.0.metadata()?.len())
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        platform::read_at(&self.0, buffer, offset)
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<usize> {
        platform::write_at(&self.0, bytes, offset)
    }

    fn set_size(&self, size_bytes: u64) -> io::Result<()> {
        self.0.set_len(size_bytes)
    }

    // `fdatasync` on Linux, `F_FULLFSYNC` on macOS, `FlushFileBuffers` on Windows.
    fn sync(&self) -> io::Result<()> {
        self.0.sync_data()
    }
}

#[cfg(unix)]
mod platform {
    pub(super) use std::fs::rename;
    use std::os::unix::fs::FileExt;

    use super::{File, Path, io};

    pub(super) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        file.read_at(buffer, offset)
    }

    pub(super) fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<usize> {
        file.write_at(bytes, offset)
    }

    pub(super) fn open_directory(path: &Path) -> io::Result<File> {
        File::open(path)
    }
}

#[cfg(windows)]
mod platform {
    use std::os::windows::fs::{FileExt, OpenOptionsExt};
    use std::time::{Duration, Instant};
    use std::{fs, thread};

    use super::{File, Path, io};

    const RENAME_WAIT: Duration = Duration::from_secs(2);
    const RENAME_POLL_INTERVAL: Duration = Duration::from_millis(1);

    // A virus scanner that has either file open blocks a rename. So does any reader of `to`, where
    // the file system lacks POSIX renames. Both soon let go, and a refused rename changes nothing.
    pub(super) fn rename(from: &Path, to: &Path) -> io::Result<()> {
        let started = Instant::now();
        loop {
            match fs::rename(from, to) {
                Err(error) if may_be_in_use(&error) && started.elapsed() < RENAME_WAIT => {
                    thread::sleep(RENAME_POLL_INTERVAL);
                }
                result => return result,
            }
        }
    }

    fn may_be_in_use(error: &io::Error) -> bool {
        const ERROR_ACCESS_DENIED: i32 = 5;
        const ERROR_SHARING_VIOLATION: i32 = 32;
        matches!(
            error.raw_os_error(),
            Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION)
        )
    }

    pub(super) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        file.seek_read(buffer, offset)
    }

    pub(super) fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<usize> {
        file.seek_write(bytes, offset)
    }

    // A directory opens only with backup semantics, and flushes only with the right to add files
    // or the right to add directories. In the system drive's root, most users have only the second.
    pub(super) fn open_directory(path: &Path) -> io::Result<File> {
        const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
        const FILE_ADD_SUBDIRECTORY: u32 = 4;
        let mut options = super::writable();
        options.custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
        match options.open(path) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                options.access_mode(FILE_ADD_SUBDIRECTORY).open(path)
            }
            other => other,
        }
    }
}
