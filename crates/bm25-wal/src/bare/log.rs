//! Appending to, replaying and truncating a bare log.

use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bm25_core::Change;
use wal_framing::storage::{FileSystem, FileWriter, Storage, StorageFile};

use super::scan::{Replay, Scan};
use crate::format::entry::{change_size_bytes, put_change};
use crate::store::directory::unless_absent;
use crate::{Error, MemoryIndex, Result};

/// How much is handed over at a time, since analysis is fastest in large runs.
const RUN_BYTES: usize = 4 << 20;

/// A log in VelesDB's format. The format has no lock, so only one may append at a time.
#[derive(Debug)]
pub struct BareLog {
    pub(super) storage: Arc<dyn Storage>,
    pub(super) path: PathBuf,
    /// The size after this handle's last append. At any other size, the tail may be torn.
    sound_bytes: Option<u64>,
}

impl BareLog {
    /// The log in this file, which need not exist. Nothing is read or created yet.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self::on(Arc::new(FileSystem), path)
    }

    /// The same, on other storage than the file system.
    pub fn on(storage: Arc<dyn Storage>, path: impl Into<PathBuf>) -> Self {
        Self {
            storage,
            path: path.into(),
            sound_bytes: None,
        }
    }

    /// Appends and syncs an addition.
    ///
    /// A cut-off final entry would hide it, so that is first moved to a file beside the log, whose
    /// name ends in `.torn`.
    pub fn append_add(&mut self, id: u64, text: &str) -> Result<()> {
        self.append(&Change::Add(id.into(), text.into()))
    }

    /// Appends and syncs a removal, as [`append_add`](Self::append_add) does an addition.
    pub fn append_remove(&mut self, id: u64) -> Result<()> {
        self.append(&Change::Remove(id.into()))
    }

    fn append(&mut self, change: &Change) -> Result<()> {
        change.validate()?;
        let mut entry = Vec::with_capacity(change_size_bytes(change));
        put_change(&mut entry, change);
        let failed = || Error::io("append to", &self.path);
        let existing = unless_absent(self.storage.open_writable(&self.path)).map_err(failed())?;
        let file = existing
            .map_or_else(|| self.storage.create(&self.path), Ok)
            .map_err(failed())?;
        let mut end = file.size_bytes().map_err(failed())?;
        if self.sound_bytes.take() != Some(end) {
            end = self.mend_tail(&*file, end)?;
        }
        if let Err(error) = file.write_all_at(&entry, end).and_then(|()| file.sync()) {
            // After a failed sync the entry can be read but may never reach the disk, and later
            // entries must not be built on it.
            let _the_next_append_looks_again = file.set_size(end);
            return Err(failed()(error));
        }
        self.sound_bytes = Some(end + entry.len() as u64);
        Ok(())
    }

    /// Makes the file's name durable and its last entry whole, and gives its size.
    fn mend_tail(&self, file: &dyn StorageFile, size_bytes: u64) -> Result<u64> {
        let mut scan = Scan::new(reader(file, 0), size_bytes, &self.path);
        while scan.next_body()?.is_some() {}
        let end = scan.offset;
        let mend = || {
            // With no checksum, a damaged length looks like a torn tail, so the bytes are kept.
            if end < size_bytes {
                let mut kept = self.path.clone().into_os_string();
                kept.push(format!(".{:016x}.torn", self.storage.random_u64()));
                let mut copy = FileWriter::new(self.storage.create(kept.as_ref())?);
                io::copy(&mut reader(file, end), &mut copy)?;
                copy.finish()?;
            }
            self.storage.sync_dir(self.directory())?;
            if end < size_bytes {
                file.set_size(end)?;
                file.sync()?;
                tracing::warn!(
                    offset = end,
                    cut_bytes = size_bytes - end,
                    "cut a bare log's torn tail"
                );
            }
            Ok(end)
        };
        mend().map_err(Error::io("mend the end of", &self.path))
    }

    pub(super) fn directory(&self) -> &Path {
        let parent = self
            .path
            .parent()
            .filter(|parent| !parent.as_os_str().is_empty());
        parent.unwrap_or(Path::new("."))
    }

    /// Empties the log, durably. A missing one stays missing.
    pub fn truncate(&mut self) -> Result<()> {
        self.sound_bytes = None;
        let emptied = self.storage.open_writable(&self.path).and_then(|file| {
            file.set_size(0)?;
            file.sync()
        });
        unless_absent(emptied)
            .map(drop)
            .map_err(Error::io("truncate", &self.path))
    }

    /// Applies the entries to an index in memory. A missing log has none.
    ///
    /// It warns of, reports and skips an unknown opcode, an entry too short for its header, a text
    /// that runs past its entry and a cut-off final entry.
    ///
    /// # Errors
    ///
    /// Text that is not UTF-8 is an [`Error::MalformedBareLog`], with its entry's offset. Earlier
    /// entries may have been applied.
    pub fn replay(&self, index: &mut MemoryIndex) -> Result<Replay> {
        self.read_in_runs(|changes| Ok(index.write(&changes)?))
    }

    pub(super) fn read_in_runs<E: From<Error>>(
        &self,
        mut take_run: impl FnMut(Vec<Change>) -> Result<(), E>,
    ) -> Result<Replay, E> {
        let failed = || Error::io("read", &self.path);
        let Some(file) = unless_absent(self.storage.open(&self.path)).map_err(failed())? else {
            return Ok(Replay::default());
        };
        let size_bytes = file.size_bytes().map_err(failed())?;
        let mut scan = Scan::new(reader(&*file, 0), size_bytes, &self.path);
        let (mut run, mut run_bytes) = (Vec::new(), 0);
        while let Some(change) = scan.next_change()? {
            run_bytes += change_size_bytes(&change);
            run.push(change);
            if run_bytes >= RUN_BYTES {
                take_run(std::mem::take(&mut run))?;
                run_bytes = 0;
            }
        }
        if !run.is_empty() {
            take_run(run)?;
        }
        Ok(scan.report)
    }
}

fn reader(file: &dyn StorageFile, offset: u64) -> impl Read {
    struct Cursor<'a>(&'a dyn StorageFile, u64);

    impl Read for Cursor<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let length = self.0.read_at(buffer, self.1)?;
            self.1 += length as u64;
            Ok(length)
        }
    }

    BufReader::with_capacity(64 << 10, Cursor(file, offset))
}
