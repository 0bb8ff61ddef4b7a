//! A log file comes into being whole: written and synced under another name, then renamed.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use crate::error::{Context, Error, Result};
use crate::files::Files;
use crate::frame::Codec;
use crate::header::{FILE_HEADER_BYTES, FileHeader};
use crate::read::{Place, Tail};
use crate::storage::{StorageFile, TEMPORARY_SUFFIX, WriteCursor, with_suffix};

const COPY_BUFFER_BYTES: usize = 256 << 10;

/// A synced file that is not yet part of the log.
pub(crate) struct NewFile {
    handle: Box<dyn StorageFile>,
    header: FileHeader,
    end: Place,
    temporary: PathBuf,
}

/// The file that appends go to.
pub(crate) struct ActiveFile {
    pub(super) handle: Box<dyn StorageFile>,
    pub(super) path: PathBuf,
    pub(super) codec: Codec,
    pub(super) size_bytes: u64,
    /// Whether the file says by itself that all its frames are synced.
    pub(super) is_vouched_for: bool,
}

/// A file to append to, and the place of the next frame in it.
pub(crate) struct Opened {
    pub(super) file: ActiveFile,
    pub(super) header: FileHeader,
    pub(super) end: Place,
}

impl NewFile {
    pub(crate) fn empty(files: &Files, number: u64, first_sequence: u64) -> Result<Self> {
        Self::prepare(files, number, first_sequence, None)
    }

    /// The successor of the tail's file, holding a copy of its last group.
    pub(super) fn copy_of(files: &Files, tail: &mut Tail) -> Result<Self> {
        Self::prepare(
            files,
            tail.scanner.file_header().number + 1,
            tail.last_group.sequence,
            Some(tail),
        )
    }

    fn prepare(
        files: &Files,
        number: u64,
        first_sequence: u64,
        tail: Option<&mut Tail>,
    ) -> Result<Self> {
        let sequence = tail
            .as_ref()
            .map_or(first_sequence, |tail| tail.end.sequence);
        let salt = files.storage.random_u64();
        let header = FileHeader {
            number,
            first_sequence,
            synced_through: sequence.saturating_sub(1),
            salt,
        };
        if !header.is_in_range() {
            return Err(Error::OutOfNumbers);
        }
        let temporary = with_suffix(&files.path_of(number), TEMPORARY_SUFFIX);
        let handle = files
            .storage
            .create(&temporary)
            .context("create", &temporary)?;
        let end = Place {
            offset: FILE_HEADER_BYTES as u64,
            sequence,
        };
        let mut file = Self {
            handle,
            header,
            end,
            temporary,
        };
        if let Err(error) = file.fill(tail) {
            // This only gives the space back: the next attempt replaces the file anyway.
            let _ = files.storage.remove(&file.temporary);
            return Err(error);
        }
        Ok(file)
    }

    fn fill(&mut self, tail: Option<&mut Tail>) -> Result<()> {
        let path = &self.temporary;
        self.handle
            .write_all_at(&self.header.encode(), 0)
            .context("write", path)?;
        if let Some(Tail {
            scanner,
            last_group,
            end,
            ..
        }) = tail
        {
            let codec = Codec::new(self.header.salt);
            let cursor = WriteCursor {
                file: &*self.handle,
                offset: self.end.offset,
            };
            let mut output = BufWriter::with_capacity(COPY_BUFFER_BYTES, cursor);
            let mut offset = last_group.offset;
            for sequence in last_group.sequence..end.sequence {
                // After a failed sync, a frame that was read a moment ago can drop out of the cache.
                let Some(header) = scanner.frame_at(offset, sequence..=sequence)? else {
                    return Err(Error::Superseded {
                        path: scanner.path().to_owned(),
                    });
                };
                let payload = scanner.entry(offset, &header).payload;
                output
                    .write_all(&codec.header(sequence, 0, payload))
                    .context("write", path)?;
                output.write_all(payload).context("write", path)?;
                offset += header.frame_bytes();
            }
            output.flush().context("write", path)?;
            self.end.offset = output.get_ref().offset;
        }
        self.handle.sync().context("sync", path)
    }

    /// Makes the file the log's newest. After a failure it may or may not be, so the file before
    /// it must take no more appends.
    pub(crate) fn publish(self, files: &Files) -> Result<Opened> {
        let Self {
            handle,
            header,
            end,
            temporary,
        } = self;
        let path = files.path_of(header.number);
        files
            .storage
            .rename(&temporary, &path)
            .context("rename", &temporary)?;
        files.sync_dir()?;
        let codec = Codec::new(header.salt);
        Ok(Opened {
            file: ActiveFile {
                handle,
                path,
                codec,
                size_bytes: end.offset,
                is_vouched_for: true,
            },
            header,
            end,
        })
    }
}
