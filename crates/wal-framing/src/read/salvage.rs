//! Reads every intact frame of a damaged log, and says what is not there.

use std::collections::VecDeque;
use std::path::PathBuf;

use super::report::{Entry, Expected};
use super::scanner::Scanner;
use crate::error::{Context, Result};
use crate::files::Files;
use crate::frame::Header;
use crate::header::{FILE_HEADER_BYTES, FileHeader};

/// A run of frames that could not be salvaged.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// The first frame lost.
    pub first_sequence: u64,
    /// The last, or `None` if the newest file or its end is gone, and with it all word of how many
    /// frames it held (perhaps none).
    pub last_sequence: Option<u64>,
    /// The file in which the run began.
    pub path: PathBuf,
    /// Where in that file.
    pub offset: u64,
}

/// Reads what is left of a log, changing nothing, from [`LogDir::salvage`](crate::LogDir::salvage).
///
/// An intact frame after a damaged one is given even if nothing says that it was ever synced.
pub struct Salvage {
    files: Files,
    scanner: Option<Scanner>,
    later_files: VecDeque<FileHeader>,
    /// The newest file that is known to have existed, if it cannot be read or ends within its header.
    lost_newest_file: Option<u64>,
    /// The end of the last good frame, which a loss is reported at.
    file_number: u64,
    offset: u64,
    next_sequence: u64,
    synced_through: u64,
    losses: Vec<Loss>,
}

impl Salvage {
    pub(crate) fn new(files: Files, expected: Expected) -> Result<Self> {
        let numbers = files.numbers()?;
        let first_wanted = expected.first_wanted().unwrap_or(0);
        let mut later_files = VecDeque::<FileHeader>::new();
        let mut is_newest_cut = false;
        for &number in numbers.iter().rev() {
            match files.open_damaged(number) {
                Ok((file, _)) => {
                    if later_files.is_empty() {
                        let size_bytes = file.handle.size_bytes().context("read", &file.path)?;
                        is_newest_cut = size_bytes < FILE_HEADER_BYTES as u64;
                    }
                    later_files.push_front(file.header);
                }
                Err(error) if error.is_damage() => continue,
                Err(error) => return Err(error),
            }
            if later_files
                .front()
                .is_some_and(|file| file.first_sequence <= first_wanted)
            {
                break;
            }
        }
        let newest = numbers.last().copied().max(expected.newest_file);
        let oldest = numbers.first().copied().or(newest).unwrap_or(1);
        let first_readable = later_files.front();
        let start = first_readable
            .filter(|file| file.number == oldest)
            .map_or(1, |file| file.first_sequence);
        Ok(Self {
            scanner: None,
            lost_newest_file: newest
                .filter(|_| is_newest_cut || newest > later_files.back().map(|file| file.number)),
            file_number: first_readable.map_or(oldest, |file| file.number.saturating_sub(1).max(1)),
            offset: 0,
            next_sequence: expected.first_sequence.unwrap_or(start).max(1),
            synced_through: expected.vouches_through(),
            losses: Vec::new(),
            later_files,
            files,
        })
    }

    /// The next intact frame. Sequence numbers rise, and skip what is lost.
    pub fn next_frame(&mut self) -> Result<Option<Entry<'_>>> {
        loop {
            if let Some((offset, header)) = self.search_file()? {
                self.lose_before(header.sequence);
                self.synced_through = self.synced_through.max(header.synced_through());
                self.offset = offset + header.frame_bytes();
                if header.is_close_mark() {
                    continue;
                }
                self.next_sequence = header.sequence + 1;
                return Ok(self
                    .scanner
                    .as_ref()
                    .map(|scanner| scanner.entry(offset, &header)));
            }
            let Some(header) = self.later_files.front().copied() else {
                self.close_accounts();
                return Ok(None);
            };
            self.scanner = Some(Scanner::new(self.files.open_damaged(header.number)?.0));
            self.later_files.pop_front();
            self.lose_before(header.first_sequence);
            self.synced_through = self.synced_through.max(header.synced_through);
            (self.file_number, self.offset) = (header.number, FILE_HEADER_BYTES as u64);
        }
    }

    /// What has been found lost so far: all of it, once [`Self::next_frame`] has given `None`.
    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }

    /// The highest sequence number so far that is known to have been used.
    pub fn last_sequence(&self) -> u64 {
        self.next_sequence - 1
    }

    fn search_file(&mut self) -> Result<Option<(u64, Header)>> {
        let Some(scanner) = &mut self.scanner else {
            return Ok(None);
        };
        let superseded_from = self
            .later_files
            .front()
            .map_or(u64::MAX, |file| file.first_sequence);
        let found = scanner.search(self.offset, self.next_sequence)?;
        Ok(found.filter(|(_, header)| header.sequence < superseded_from))
    }

    fn lose_before(&mut self, sequence: u64) {
        if sequence > self.next_sequence {
            self.lose(Some(sequence - 1));
            self.next_sequence = sequence;
        }
    }

    fn lose(&mut self, last_sequence: Option<u64>) {
        let path = self.files.path_of(self.file_number);
        self.losses.push(Loss {
            first_sequence: self.next_sequence,
            last_sequence,
            path,
            offset: self.offset,
        });
    }

    fn close_accounts(&mut self) {
        self.scanner = None;
        let lost_newest_file = self.lost_newest_file.take();
        if let Some(number) = lost_newest_file {
            (self.file_number, self.offset) = (number, 0);
        }
        // With nothing intact after a frame that was synced, more may have followed it.
        let is_end_lost = lost_newest_file.is_some() || self.synced_through >= self.next_sequence;
        self.lose_before(self.synced_through.saturating_add(1));
        if is_end_lost {
            self.lose(None);
        }
    }
}
