//! Sequences of storage calls whose order matters for durability.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::{Storage, StorageFile};

pub(crate) const TEMPORARY_SUFFIX: &str = ".tmp";

/// Creates a directory and any missing parents, so that they survive a power cut.
///
/// If the directory exists, its parent is still synced: whoever made it may have died first.
pub fn create_dir_durably(storage: &dyn Storage, path: &Path) -> io::Result<()> {
    let parent = parent_of(path);
    if parent == path {
        return Ok(());
    }
    match storage.list(path) {
        // The parent is made durable first, even if it exists: once this directory is there, a
        // later call looks no further up.
        Err(error) if error.kind() == ErrorKind::NotFound && path.file_name().is_some() => {
            create_dir_durably(storage, parent)?;
        }
        Err(error) if !is_off_limits(&error) => return Err(error),
        _ => {}
    }
    match storage.create_dir(path) {
        Ok(()) => storage.sync_dir(parent),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => match storage.sync_dir(parent) {
            // A parent that we may not open, or that cannot change, did not get the directory from us.
            Err(error) if is_off_limits(&error) => Ok(()),
            other => other,
        },
        Err(error) => Err(error),
    }
}

fn is_off_limits(error: &io::Error) -> bool {
    use ErrorKind::{InvalidInput, PermissionDenied, ReadOnlyFilesystem};
    matches!(
        error.kind(),
        PermissionDenied | ReadOnlyFilesystem | InvalidInput
    )
}

/// Reads a whole file into memory.
pub fn read_file(storage: &dyn Storage, path: &Path) -> io::Result<Vec<u8>> {
    let file = storage.open(path)?;
    let size = usize::try_from(file.size_bytes()?).map_err(|_| ErrorKind::FileTooLarge)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size)?;
    bytes.resize(size, 0);
    let count = file.read_up_to(&mut bytes, 0)?;
    bytes.truncate(count);
    Ok(bytes)
}

/// Durably replaces a file's contents, by way of a file with `.tmp` added to its name.
///
/// After a failure or a crash the file holds either all the old bytes or all the new ones.
pub fn replace_file(storage: &dyn Storage, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let temporary = with_suffix(path, TEMPORARY_SUFFIX);
    let file = storage.create(&temporary)?;
    file.write_all_at(bytes, 0)?;
    file.sync()?;
    storage.rename(&temporary, path)?;
    storage.sync_dir(parent_of(path))
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn parent_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if parent.as_os_str().is_empty() => Path::new("."),
        Some(parent) => parent,
        None => path,
    }
}

/// Writes a new file from start to end, without buffering.
pub struct FileWriter {
    file: Box<dyn StorageFile>,
    size_bytes: u64,
}

impl FileWriter {
    /// Starts at the beginning of `file`.
    pub fn new(file: Box<dyn StorageFile>) -> Self {
        Self {
            file,
            size_bytes: 0,
        }
    }

    /// Syncs the file and gives its size. Its name still needs [`Storage::sync_dir`].
    pub fn finish(self) -> io::Result<u64> {
        self.file.sync()?;
        Ok(self.size_bytes)
    }
}

impl io::Write for FileWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write_at(bytes, self.size_bytes)?;
        self.size_bytes += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
