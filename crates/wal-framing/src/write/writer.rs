//! Appends groups of frames, and knows after a failure what it may have left behind.

use std::io::{self, Write};
use std::ops::Range;
use std::{fmt, mem};

use super::new_file::{ActiveFile, NewFile, Opened};
use crate::error::{AppendError, Context, Error, Result};
use crate::files::Files;
use crate::frame::{Codec, HEADER_BYTES, MAX_PAYLOAD_BYTES};
use crate::header::{FILE_HEADER_BYTES, NUMBER_LIMIT};
use crate::lock::WriterLock;
use crate::read::Place;
use crate::storage::WriteCursor;

/// A group up to this size is one write. A longer payload is written from where it lies.
const BUFFER_BYTES: usize = 256 << 10;

/// The one owner of a log's end, from [`Recovery::finish`](crate::Recovery::finish).
///
/// [`Log`](crate::Log) shares one between threads. Dropping a writer is as safe as a crash, and
/// [`close`](Self::close) is better.
pub struct Writer {
    files: Files,
    lock: Option<WriterLock>,
    /// The file, or why there may be no more appends.
    active: Result<ActiveFile>,
    file_number: u64,
    end: Place,
    buffer: Vec<u8>,
}

impl Writer {
    pub(crate) fn new(files: Files, lock: WriterLock, opened: Opened) -> Self {
        Self {
            active: Ok(opened.file),
            ..Self::failed(files, lock, opened.header.number, opened.end, Error::Closed)
        }
    }

    pub(super) fn failed(
        files: Files,
        lock: WriterLock,
        file_number: u64,
        end: Place,
        reason: Error,
    ) -> Self {
        Self {
            files,
            lock: Some(lock),
            active: Err(reason),
            file_number,
            end,
            buffer: Vec::new(),
        }
    }

    /// Appends each payload as a frame, syncs once, and gives their sequence numbers.
    ///
    /// Each frame is atomic, and the group is not: a crash during the call may keep only its
    /// first few frames.
    pub fn append(&mut self, payloads: &[impl AsRef<[u8]>]) -> Result<Range<u64>, AppendError> {
        let file = self
            .active
            .as_mut()
            .map_err(|reason| AppendError::Unavailable(reason.clone()))?;
        let sequences = self.end.sequence..self.end.sequence + payloads.len() as u64;
        if payloads.is_empty() {
            return Ok(sequences);
        }
        let size_bytes = group_bytes(payloads, &sequences).map_err(AppendError::NotWritten)?;
        file.reserve(self.end.offset, size_bytes)
            .map_err(AppendError::NotWritten)?;

        let mut cursor = WriteCursor {
            file: &*file.handle,
            offset: self.end.offset,
        };
        let written = write_group(
            &file.codec,
            sequences.start,
            payloads,
            &mut self.buffer,
            &mut cursor,
        );
        let synced = match written.context("write", &file.path) {
            // A copy-on-write file system can run out of space even inside the file.
            Err(error) if error.is_out_of_space() && cursor.offset == self.end.offset => {
                return Err(AppendError::NotWritten(error));
            }
            Err(error) => Err(error),
            Ok(()) => file.handle.sync().context("sync", &file.path),
        };
        file.is_vouched_for = false;
        synced.map_err(|error| AppendError::Indeterminate(self.fail(error)))?;
        self.end = Place {
            offset: self.end.offset + size_bytes,
            sequence: sequences.end,
        };
        Ok(sequences)
    }

    /// Starts a new file, so that every frame so far can be removed by
    /// [`LogDir::remove_through`](crate::LogDir::remove_through). With no frame in the current
    /// file, it does nothing.
    ///
    /// After an error the log goes on in its old file, unless [`failure`](Self::failure) says
    /// otherwise.
    pub fn rotate(&mut self) -> Result<()> {
        self.active.as_ref().map_err(Error::clone)?;
        if self.file_bytes() == 0 {
            return Ok(());
        }
        let next = NewFile::empty(&self.files, self.file_number + 1, self.end.sequence)?;
        let opened = next
            .publish(&self.files)
            .map_err(|error| self.fail(error))?;
        (self.active, self.file_number, self.end) =
            (Ok(opened.file), opened.header.number, opened.end);
        Ok(())
    }

    /// Marks every frame as synced, so that later damage to the last ones is not taken for a torn
    /// tail, and gives up this writer's share of the lock. Closing again does nothing.
    ///
    /// An error, which on a failed log is the reason it failed, loses no acknowledged frame.
    pub fn close(&mut self) -> Result<()> {
        let _lock = self.lock.take();
        match mem::replace(&mut self.active, Err(Error::Closed)) {
            Ok(file) if file.is_vouched_for => Ok(()),
            Ok(ActiveFile {
                handle,
                path,
                codec,
                ..
            }) => {
                let mark = codec.close_mark(self.end.sequence);
                handle
                    .write_all_at(&mark, self.end.offset)
                    .context("write", &path)?;
                handle
                    .set_size(self.end.offset + mark.len() as u64)
                    .context("trim", &path)?;
                handle.sync().context("sync", &path)
            }
            Err(Error::Closed) => Ok(()),
            Err(reason) => Err(reason),
        }
    }

    /// The number that the next frame will get.
    pub fn next_sequence(&self) -> u64 {
        self.end.sequence
    }

    /// The newest file, for [`Expected::newest_file`](crate::Expected::newest_file). Only recovery
    /// and [`rotate`](Self::rotate) change it. It is 0 if there was no space to create the log.
    pub fn file_number(&self) -> u64 {
        self.file_number
    }

    /// The size of the frames in the newest file.
    pub fn file_bytes(&self) -> u64 {
        self.end.offset.saturating_sub(FILE_HEADER_BYTES as u64)
    }

    /// Why appends are refused until the log is reopened, if they are.
    pub fn failure(&self) -> Option<&Error> {
        self.active.as_ref().err()
    }

    // A failed sync is never tried again: Linux marks the pages clean, so the next would succeed
    // without writing them.
    fn fail(&mut self, error: Error) -> Error {
        tracing::error!(%error, next_sequence = self.end.sequence, "the log failed and must be reopened");
        self.active = Err(error.clone());
        error
    }
}

pub(crate) fn require_framable(payload: &[u8]) -> Result<()> {
    let (size_bytes, limit_bytes) = (payload.len() as u64, MAX_PAYLOAD_BYTES.into());
    if size_bytes > limit_bytes {
        return Err(Error::PayloadTooLarge {
            size_bytes,
            limit_bytes,
        });
    }
    Ok(())
}

fn group_bytes(payloads: &[impl AsRef<[u8]>], sequences: &Range<u64>) -> Result<u64> {
    if sequences.end >= NUMBER_LIMIT || u32::try_from(payloads.len()).is_err() {
        return Err(Error::OutOfNumbers);
    }
    let frame_bytes =
        |payload: &[u8]| require_framable(payload).map(|()| (HEADER_BYTES + payload.len()) as u64);
    payloads.iter().map(AsRef::as_ref).map(frame_bytes).sum()
}

// Not a `BufWriter`, which would write again when dropped after a failure.
fn write_group(
    codec: &Codec,
    first_sequence: u64,
    payloads: &[impl AsRef<[u8]>],
    buffer: &mut Vec<u8>,
    output: &mut impl Write,
) -> io::Result<()> {
    buffer.clear();
    for (position, payload) in (0..).zip(payloads.iter().map(AsRef::as_ref)) {
        buffer.extend_from_slice(&codec.header(
            first_sequence + u64::from(position),
            position,
            payload,
        ));
        if buffer.len() + payload.len() <= BUFFER_BYTES {
            buffer.extend_from_slice(payload);
        } else {
            output.write_all(buffer)?;
            output.write_all(payload)?;
            buffer.clear();
        }
    }
    output.write_all(buffer)
}

impl fmt::Debug for Writer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Writer");
        fields
            .field("file_number", &self.file_number)
            .field("end", &self.end);
        fields
            .field("failure", &self.failure())
            .finish_non_exhaustive()
    }
}
