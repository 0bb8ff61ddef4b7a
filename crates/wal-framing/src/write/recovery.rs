//! Turns a log that has been read through into one that can be appended to.

use std::sync::Arc;

use super::new_file::{ActiveFile, NewFile, Opened};
use super::writer::Writer;
use crate::error::{Context, Error, Result};
use crate::files::Files;
use crate::frame::Codec;
use crate::lock::WriterLock;
use crate::read::{Entry, Expected, Place, Reader, Report, Tail};

/// A log being opened by its writer, from [`LogDir::recover`](crate::LogDir::recover).
///
/// Replay the frames with [`next_frame`](Self::next_frame), then call [`finish`](Self::finish).
/// No file changes before that, and the last frames are not durable before that.
#[derive(Debug)]
pub struct Recovery {
    files: Files,
    lock: WriterLock,
    expected: Expected,
    reader: Reader,
}

impl Recovery {
    pub(crate) fn new(files: Files, lock: WriterLock, expected: Expected) -> Result<Self> {
        Ok(Self {
            reader: Reader::new(files.clone(), expected)?,
            files,
            lock,
            expected,
        })
    }

    /// The next frame, or `None` at the end of the log.
    #[inline]
    pub fn next_frame(&mut self) -> Result<Option<Entry<'_>>> {
        if self.reader.is_caught_up() {
            return Ok(None);
        }
        self.reader.next_frame()
    }

    /// Verifies any frames not yet read, and makes the result final: every later open shows
    /// these frames, and none that this one cut.
    ///
    /// If that needs space and there is none, it still succeeds, so that the data can be used. The
    /// writer then has the [`failure`](Writer::failure) [`Error::Unsealed`], and frames after
    /// [`Report::synced_through`] may yet vanish, or a cut one appear.
    pub fn finish(self) -> Result<(Writer, Report)> {
        let Self {
            files,
            lock,
            expected,
            reader,
        } = self;
        let (mut report, mut tail) = reader.finish()?;
        if let Some(torn) = &report.torn_tail {
            tracing::warn!(path = ?torn.path, torn.offset, torn.size_bytes, "cutting a torn tail off the log");
        }
        let opened = match &mut tail {
            None => create(&files),
            Some(tail)
                if report.torn_tail.is_none() && report.synced_through >= report.last_sequence =>
            {
                resume(&files, tail, &expected)
            }
            Some(tail) => seal(&files, tail, &mut report),
        };
        let writer = match opened {
            Ok(opened) => Writer::new(files, lock, opened),
            Err(error) if error.is_out_of_space() => {
                tracing::warn!(%error, "the log is readable, but cannot take appends");
                let (file_number, end) = match tail {
                    Some(tail) => (tail.scanner.file_header().number, tail.end),
                    None => (
                        0,
                        Place {
                            offset: 0,
                            sequence: 1,
                        },
                    ),
                };
                Writer::failed(
                    files,
                    lock,
                    file_number,
                    end,
                    Error::Unsealed {
                        cause: Arc::new(error),
                    },
                )
            }
            Err(error) => return Err(error),
        };
        tracing::debug!(
            report.frames,
            report.last_sequence,
            report.copied_frames,
            "recovered the log"
        );
        Ok((writer, report))
    }
}

/// Makes a new log. What its owner put in the directory before, such as a manifest, must be durable
/// first: the process that wrote it may have died before syncing its name.
fn create(files: &Files) -> Result<Opened> {
    files.sync_dir()?;
    NewFile::empty(files, 1, 1)?.publish(files)
}

/// Goes on in the newest file, in which every frame is synced and nothing follows them.
///
/// The next frame overwrites any close mark. The mark's own sync may have failed, and a frame
/// behind a hole would be lost.
fn resume(files: &Files, tail: &Tail, expected: &Expected) -> Result<Opened> {
    let header = *tail.scanner.file_header();
    // The last writer may have died between naming the file and syncing its name. An owner learns
    // a file's number only after both.
    if expected.newest_file != Some(header.number) {
        files.sync_dir()?;
    }
    let path = tail.scanner.path().to_owned();
    let file = ActiveFile {
        handle: files.storage.open_writable(&path).context("open", &path)?,
        codec: Codec::new(header.salt),
        size_bytes: tail.scanner.size_bytes()?,
        is_vouched_for: tail.has_close_mark || header.synced_through + 1 == tail.end.sequence,
        path,
    };
    Ok(Opened {
        file,
        header,
        end: tail.end,
    })
}

/// Starts a new file, whose header cuts the old one off, with a copy of the frames that nothing
/// vouches for. Syncing them in place would prove nothing if their first sync failed.
fn seal(files: &Files, tail: &mut Tail, report: &mut Report) -> Result<Opened> {
    // Otherwise a power cut could keep the new file's name and lose that of the one before.
    files.sync_dir()?;
    if report.synced_through >= report.last_sequence {
        tail.last_group = tail.end;
    }
    let opened = NewFile::copy_of(files, tail)?.publish(files)?;
    report.copied_frames = tail.end.sequence - tail.last_group.sequence;
    report.synced_through = report.last_sequence;
    Ok(opened)
}
