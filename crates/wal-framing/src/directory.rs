//! Everything that can be done to a log, given where it is.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::error::{Context, Error, Result};
use crate::files::{DAMAGED_SUFFIX, Files};
use crate::lock::WriterLock;
use crate::read::{Expected, Reader, Report, Salvage};
use crate::storage::{FileSystem, Storage, create_dir_durably, with_suffix};
use crate::write::{NewFile, Recovery, Writer};

/// The place of a log: a directory on some storage, which it may share with other files.
///
/// ```
/// use std::time::Duration;
/// use wal_framing::{Expected, LogDir};
///
/// # let scratch = tempfile::tempdir()?;
/// let directory = LogDir::new(scratch.path());
/// let lock = directory.lock(Duration::ZERO)?;
/// let (mut writer, _) = directory.recover(&lock, Expected::default())?.finish()?;
///
/// let mut reader = directory.read(Expected::default())?; // in any process
/// assert!(reader.next_frame()?.is_none());
/// assert_eq!(writer.append(&["one sync", "for both"])?, 1..3);
/// assert_eq!(reader.next_frame()?.map(|entry| entry.payload), Some(&b"one sync"[..]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct LogDir {
    files: Files,
}

impl LogDir {
    /// A directory of the real file system. Nothing is touched yet.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self::on(Arc::new(FileSystem), path)
    }

    /// A directory of the given storage. Nothing is touched yet.
    pub fn on(storage: Arc<dyn Storage>, path: impl AsRef<Path>) -> Self {
        Self {
            files: Files {
                storage,
                directory: path.as_ref().into(),
            },
        }
    }

    /// Whether the directory holds a log file. The header decides, since other programs make
    /// names such as `20240101.log` too.
    pub fn holds_log(&self) -> Result<bool> {
        for number in self.files.numbers()? {
            match self.files.open_damaged(number) {
                Ok(_) | Err(Error::NewerVersion { .. }) => return Ok(true),
                Err(error) if error.is_damage() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    }

    /// Durably creates the directory, if it is absent.
    pub fn create(&self) -> Result<()> {
        let Files { storage, directory } = &self.files;
        create_dir_durably(&**storage, directory).context("create", directory)
    }

    /// Becomes the one writer, waiting up to `wait` for another to finish.
    pub fn lock(&self, wait: Duration) -> Result<WriterLock> {
        WriterLock::take(&self.files, wait)
    }

    /// Starts to open the log for writing. With no log and none expected, it makes a new one.
    /// Any earlier [`Writer`] made with this lock must not be used again.
    pub fn recover(&self, lock: &WriterLock, expected: Expected) -> Result<Recovery> {
        lock.require_for(&self.files)?;
        Recovery::new(self.files.clone(), lock.clone(), expected)
    }

    /// Starts to read the log, which needs no lock and no write access.
    pub fn read(&self, expected: Expected) -> Result<Reader> {
        Reader::new(self.files.clone(), expected)
    }

    /// Checks every frame, changing nothing.
    pub fn verify(&self, expected: Expected) -> Result<Report> {
        Ok(self.read(expected)?.finish()?.0)
    }

    /// Truncates the log: removes the files that hold no frame after `sequence`, and says how
    /// many there were. The newest file always stays, so [rotate](Writer::rotate) first.
    ///
    /// This may run while the writer appends.
    pub fn remove_through(&self, lock: &WriterLock, sequence: u64) -> Result<usize> {
        lock.require_for(&self.files)?;
        let mut numbers = self.files.numbers()?;
        while let Some(number) = numbers.pop() {
            if numbers.is_empty() || self.files.open(number)?.header.first_sequence - 1 <= sequence
            {
                break;
            }
        }
        self.retire(&numbers, |path| {
            self.files.storage.remove(path).context("remove", path)
        })
    }

    /// Starts to read every intact frame of a damaged log, changing nothing.
    ///
    /// To repair a log, save what this gives, call [`start_over`](Self::start_over) past its
    /// [last sequence number](Salvage::last_sequence), then
    /// [`set_aside_before`](Self::set_aside_before) the new file.
    pub fn salvage(&self, expected: Expected) -> Result<Salvage> {
        Salvage::new(self.files.clone(), expected)
    }

    /// Starts an empty file after all others, without reading them. The log then opens with
    /// [`Expected::first_sequence`] set to `first_sequence`, whatever state they are in.
    pub fn start_over(&self, lock: &WriterLock, first_sequence: u64) -> Result<Writer> {
        lock.require_for(&self.files)?;
        let number = self.files.highest_number_used()?.saturating_add(1);
        let opened = NewFile::empty(&self.files, number, first_sequence)?.publish(&self.files)?;
        Ok(Writer::new(self.files.clone(), lock.clone(), opened))
    }

    /// Takes the files before `file_number` out of the log by adding `.damaged` to their names,
    /// and says how many there were.
    pub fn set_aside_before(&self, lock: &WriterLock, file_number: u64) -> Result<usize> {
        lock.require_for(&self.files)?;
        let mut numbers = self.files.numbers()?;
        numbers.retain(|&number| number < file_number);
        let storage = &self.files.storage;
        self.retire(&numbers, |path| {
            storage
                .rename(path, &with_suffix(path, DAMAGED_SUFFIX))
                .context("rename", path)
        })
    }

    /// Takes files out oldest first, with a sync on each side of each, so that no power cut leaves
    /// a gap in the numbers or loses the file that makes them needless.
    fn retire(&self, numbers: &[u64], take_out: impl Fn(&Path) -> Result<()>) -> Result<usize> {
        if !numbers.is_empty() {
            self.files.sync_dir()?;
        }
        for &number in numbers {
            take_out(&self.files.path_of(number))?;
            self.files.sync_dir()?;
        }
        Ok(numbers.len())
    }
}
