//! Reads a log's frames in order, and follows it as it grows.

use std::collections::VecDeque;
use std::fmt;

use super::chain;
use super::decision::{Gap, Verdict, decide};
use super::report::{Entry, Expected, Report, TornTail};
use super::scanner::Scanner;
use crate::error::{Error, Result};
use crate::files::Files;
use crate::frame::Header;
use crate::header::{FILE_HEADER_BYTES, FileHeader};

/// Once the whole of a file's zero-filled tail has been checked, this much is checked again.
const TAILING_HORIZON_BYTES: u64 = 2 << 10;

/// Where a frame starts, or would.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) offset: u64,
    pub(crate) sequence: u64,
}

/// The end of a log that has been read through, as recovery needs it.
pub(crate) struct Tail {
    pub(crate) scanner: Scanner,
    pub(crate) last_group: Place,
    pub(crate) end: Place,
    pub(crate) has_close_mark: bool,
}

/// Reads a log without changing or locking it, from [`LogDir::read`](crate::LogDir::read).
///
/// Any number of readers, in any process, may run beside the writer. One may show a frame whose
/// append is still in flight or was indeterminate, but never one that was not written. If a
/// recovery then rewrites such a frame, or the files are replaced by a copy that lacks one, the
/// reader says [`Error::Superseded`].
pub struct Reader {
    files: Files,
    expected: Expected,
    /// `None` until the log has a file.
    scanner: Option<Scanner>,
    later_files: VecDeque<FileHeader>,
    next: Place,
    /// Only the last group can be unsynced, and so be replaced after it was read.
    last_group: Place,
    last_group_digest: u64,
    has_close_mark: bool,
    has_checked_tail: bool,
    is_caught_up: bool,
    report: Report,
}

impl Reader {
    pub(crate) fn new(files: Files, expected: Expected) -> Result<Self> {
        let mut reader = Self {
            files,
            expected,
            scanner: None,
            later_files: VecDeque::new(),
            next: Place {
                offset: 0,
                sequence: 1,
            },
            last_group: Place::default(),
            last_group_digest: 0,
            has_close_mark: false,
            has_checked_tail: false,
            is_caught_up: false,
            report: Report {
                synced_through: expected.vouches_through(),
                ..Report::default()
            },
        };
        reader.look_again()?;
        Ok(reader)
    }

    /// The next frame, or `None` when there is no more for now. Calling again then picks up
    /// whatever has been appended since, at a cost that does not grow with the log.
    #[inline]
    pub fn next_frame(&mut self) -> Result<Option<Entry<'_>>> {
        if self.is_caught_up {
            self.look_again()?;
            self.is_caught_up = false;
        }
        while let Some(header) = self.find_next()? {
            let offset = self.next.offset;
            self.step_over(&header);
            if header.sequence >= self.expected.first_sequence.unwrap_or(0) {
                self.report.frames += 1;
                return Ok(self
                    .scanner
                    .as_ref()
                    .map(|scanner| scanner.entry(offset, &header)));
            }
        }
        self.is_caught_up = true;
        Ok(None)
    }

    /// What has been found so far. Beside a writer, a torn tail may be a write in progress.
    pub fn report(&self) -> Report {
        Report {
            last_sequence: self.next.sequence - 1,
            ..self.report.clone()
        }
    }

    pub(crate) fn is_caught_up(&self) -> bool {
        self.is_caught_up
    }

    /// Reads through whatever is left.
    pub(crate) fn finish(mut self) -> Result<(Report, Option<Tail>)> {
        while !self.is_caught_up {
            self.next_frame()?;
        }
        let report = self.report();
        let Self {
            last_group,
            next: end,
            has_close_mark,
            ..
        } = self;
        Ok((
            report,
            self.scanner.map(|scanner| Tail {
                scanner,
                last_group,
                end,
                has_close_mark,
            }),
        ))
    }

    #[inline]
    fn step_over(&mut self, header: &Header) {
        if header.unsynced_before == 0 {
            (self.last_group, self.last_group_digest) = (self.next, 0);
        }
        self.last_group_digest = digest(self.last_group_digest, header);
        self.report.synced_through = self.report.synced_through.max(header.synced_through());
        self.next = Place {
            offset: self.next.offset + header.frame_bytes(),
            sequence: header.sequence + 1,
        };
    }

    #[inline]
    fn find_next(&mut self) -> Result<Option<Header>> {
        while self
            .later_files
            .front()
            .is_some_and(|file| file.first_sequence == self.next.sequence)
        {
            self.enter_next_file()?;
        }
        let Some(scanner) = &mut self.scanner else {
            return Ok(None);
        };
        match scanner.frame_at(self.next.offset, self.next.sequence..=self.next.sequence)? {
            Some(header) if !header.is_close_mark() => Ok(Some(header)),
            other => self.explain_gap(other.is_some()),
        }
    }

    #[cold]
    fn explain_gap(&mut self, has_close_mark: bool) -> Result<Option<Header>> {
        let Some(scanner) = &mut self.scanner else {
            return Ok(None);
        };
        let Place { offset, sequence } = self.next;
        self.has_close_mark = has_close_mark;
        if has_close_mark {
            self.report.synced_through = self.report.synced_through.max(sequence - 1);
        }
        let vouched_by_later_file = self
            .later_files
            .front()
            .map_or(0, |file| file.first_sequence - 1);
        let gap = Gap {
            offset,
            sequence,
            has_close_mark,
            synced_through: self.report.synced_through.max(vouched_by_later_file),
            horizon_bytes: if self.has_checked_tail {
                TAILING_HORIZON_BYTES
            } else {
                u64::MAX
            },
        };
        let verdict = decide(scanner, &gap)?;
        scanner.forget();
        let path = scanner.path().to_owned();
        self.report.torn_tail = match verdict {
            Verdict::End => None,
            Verdict::Torn { size_bytes } => Some(TornTail {
                path,
                offset,
                size_bytes,
            }),
            // A writer may have filled the gap between our reading it and reading what vouches for it.
            Verdict::Corrupt => match scanner.frame_at(offset, sequence..=sequence)? {
                Some(header) if !header.is_close_mark() => return Ok(Some(header)),
                _ => {
                    return Err(Error::Corrupt {
                        path,
                        offset,
                        sequence,
                    });
                }
            },
        };
        self.has_checked_tail = true;
        Ok(None)
    }

    fn enter_next_file(&mut self) -> Result<()> {
        let Some(header) = self.later_files.front().copied() else {
            return Ok(());
        };
        self.scanner = Some(Scanner::new(self.files.open(header.number)?));
        self.later_files.pop_front();
        self.next = Place {
            offset: FILE_HEADER_BYTES as u64,
            sequence: header.first_sequence,
        };
        (self.last_group, self.last_group_digest) = (self.next, 0);
        self.report.synced_through = self.report.synced_through.max(header.synced_through);
        self.has_checked_tail = false;
        Ok(())
    }

    /// Finds new files, and checks that the frames already shown still stand.
    fn look_again(&mut self) -> Result<()> {
        let current = self
            .scanner
            .as_ref()
            .map(|scanner| scanner.file_header().number);
        self.later_files = chain::find(&self.files, &self.expected, current)?;
        let Some(scanner) = &mut self.scanner else {
            return self.enter_next_file();
        };

        // An open file outlives its name, which a restored copy may since have taken.
        let is_replaced = match scanner.reopen(&self.files) {
            // The frames checked below bear the file's salt. With none, its header must speak.
            Ok(()) => {
                self.last_group == self.next
                    && self.files.open(scanner.file_header().number)?.header
                        != *scanner.file_header()
            }
            // A truncation removed it, and what it held can still be read.
            Err(Error::MissingFile { .. }) if !self.later_files.is_empty() => false,
            Err(error) => return Err(error),
        };
        let is_cut = self
            .later_files
            .front()
            .is_some_and(|file| file.first_sequence < self.next.sequence);
        let (mut offset, mut found_digest) = (self.last_group.offset, 0);
        scanner.forget();
        while offset < self.next.offset
            && let Some(header) = scanner.header_at(offset)?
        {
            offset += header.frame_bytes();
            found_digest = digest(found_digest, &header);
        }
        if is_replaced
            || is_cut
            || (offset, found_digest) != (self.next.offset, self.last_group_digest)
        {
            return Err(Error::Superseded {
                path: scanner.path().to_owned(),
            });
        }
        Ok(())
    }
}

/// Folds in a header's checksum, which covers that of its payload.
#[inline]
fn digest(so_far: u64, header: &Header) -> u64 {
    const ODD_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    (so_far ^ u64::from(header.header_crc)).wrapping_mul(ODD_MULTIPLIER)
}

impl fmt::Debug for Reader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Reader");
        fields
            .field("directory", &self.files.directory)
            .field("next", &self.next)
            .finish_non_exhaustive()
    }
}
