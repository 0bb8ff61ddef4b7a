//! Looking after an open index.

use std::path::Path;
use std::sync::Arc;

use wal_framing::storage::Storage;

use super::{Index, Role};
use crate::store::directory::Directory;
use crate::sync::lock;
use crate::{Error, Recovery, Result, Stats};

impl Index {
    /// Moves what the log holds into a segment file and truncates the log, so that the next open
    /// replays nothing. This also happens by itself as the log grows, and on closing.
    pub fn checkpoint(&self) -> Result<()> {
        self.writer()?.checkpoint()
    }

    /// Checkpoints, then merges the segments into one without removed documents, which is the
    /// fastest to search. Writes go on meanwhile.
    pub fn compact(&self) -> Result<()> {
        self.writer()?.compact()
    }

    /// Checkpoints and releases the lock, for every clone. A long merge is abandoned. Afterwards
    /// writes are confirmed failures, and searches see the last state.
    ///
    /// # Errors
    ///
    /// The checkpoint failed, the log had failed, or there is a
    /// [background error](Self::background_error). The index is closed all the same, and no
    /// acknowledged write is lost.
    pub fn close(&self) -> Result<()> {
        self.writer().map_or(Ok(()), |writer| writer.close())
    }

    /// Makes a read-only handle show the writes made since it last looked, and gives its sequence
    /// number. It reads only what the log has gained, or the new files after a checkpoint. A
    /// writer is always up to date.
    ///
    /// If the directory now holds a restored backup, the handle shows that, so its sequence number
    /// can go down.
    ///
    /// # Errors
    ///
    /// After [`Error::RefreshIncomplete`] the handle has caught up. After any other error it shows
    /// what it showed before.
    pub fn catch_up(&self) -> Result<u64> {
        match &self.role {
            Role::Writer(_) => Ok(self.sequence()),
            Role::Follower(follower) => follower.catch_up(),
        }
    }

    /// Makes an index whose log has failed writable again, for every clone, and so settles each
    /// indeterminate write. Searches go on meanwhile. If the log is sound, it does nothing.
    ///
    /// # Errors
    ///
    /// The disk still fails or is full, and the call can be repeated. After
    /// [`Error::RefreshIncomplete`] the index has recovered.
    pub fn recover(&self) -> Result<Recovery> {
        self.writer()?.recover()
    }

    /// What was replayed, skipped and cut when the index was last opened or recovered.
    pub fn recovery(&self) -> Recovery {
        lock(&self.view.recovery).clone()
    }

    /// The failure of work that no caller was waiting for.
    ///
    /// That of a checkpoint or a merge stays until one succeeds. That of a late write's
    /// invalidators is given once.
    pub fn background_error(&self) -> Option<Error> {
        self.writer().ok()?.background_error()
    }

    /// The index's size and settings.
    pub fn stats(&self) -> Stats {
        let published = self.view.published.load();
        let snapshot = &published.snapshot;
        let segments = snapshot.segments();
        let files = || segments.iter().filter(|info| !info.in_memory);
        Stats {
            documents: snapshot.len(),
            deleted_documents: segments
                .iter()
                .map(|info| u64::from(info.deletions.len()))
                .sum(),
            tokens: snapshot.token_count(),
            sequence: snapshot.sequence,
            checkpoint_sequence: published.checkpoint_sequence,
            segments: files().count() as u64,
            segment_bytes: files().map(|info| info.segment.size_bytes()).sum(),
            log_bytes: published.tail.size_bytes,
            memory_bytes: published.memory_bytes,
            analyzer: snapshot.settings().analyzer.identity(),
            store_text: snapshot.settings().store_text,
        }
    }

    /// Copies the index as it is now into a new or empty directory, while writes go on, and gives
    /// the copy's sequence number. Every byte is verified on the way, and the copy is durable.
    pub fn backup(&self, to: impl AsRef<Path>) -> Result<u64> {
        self.backup_into(&Directory::real(to.as_ref())?)
    }

    /// A [`backup`](Self::backup) to other storage than the file system.
    pub fn backup_on(&self, storage: Arc<dyn Storage>, to: impl AsRef<Path>) -> Result<u64> {
        self.backup_into(&Directory::on(storage, to.as_ref()))
    }

    fn backup_into(&self, target: &Directory) -> Result<u64> {
        let image = match &self.role {
            Role::Writer(writer) => writer.image(),
            Role::Follower(follower) => follower.image(),
        };
        image?.write_to(target)
    }
}
