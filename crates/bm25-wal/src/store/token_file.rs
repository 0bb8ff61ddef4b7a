//! A file of token records, sorted by key, each under its own checksum.
#![deny(clippy::indexing_slicing)]

use std::cmp::Ordering;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;

use super::directory::{Directory, FileName};
use crate::format::manifest::TokenFile;
use crate::format::record::{Key, Record};
use crate::format::wire::take_u32;
use crate::{Error, Result};

const SLOT_BYTES: usize = Record::SIZE_BYTES + 4;
const BUFFER_BYTES: usize = 256 << 10;

#[derive(Clone)]
pub(crate) struct MappedTokens {
    pub(crate) file: TokenFile,
    pub(crate) bytes: Bytes,
    path: Arc<Path>,
}

impl MappedTokens {
    pub(crate) fn open(directory: &Directory, file: TokenFile) -> Result<Self> {
        let name = FileName::Tokens(file.number);
        let size_bytes = file.records.saturating_mul(SLOT_BYTES as u64);
        Ok(Self {
            file,
            bytes: directory.map(name, Some(size_bytes))?,
            path: directory.path_of(name).into(),
        })
    }

    /// Opens a file that no manifest describes. A last record that is cut off counts as a damaged one.
    pub(crate) fn open_unlisted(directory: &Directory, number: u64) -> Result<Self> {
        let name = FileName::Tokens(number);
        let bytes = directory.map(name, None)?;
        let file = TokenFile {
            number,
            records: bytes.len().div_ceil(SLOT_BYTES) as u64,
            ..TokenFile::default()
        };
        let path = directory.path_of(name).into();
        let mut mapped = Self { file, bytes, path };
        let mut newest = file.newest;
        (mapped.records().flatten()).for_each(|record| newest.raise_to(&record));
        mapped.file.newest = newest;
        Ok(mapped)
    }

    /// `records` must ascend by key.
    pub(crate) fn write(
        directory: &Directory,
        number: u64,
        records: impl Iterator<Item = Result<Record>>,
    ) -> Result<Self> {
        let name = FileName::Tokens(number);
        let mut file = TokenFile {
            number,
            ..TokenFile::default()
        };
        let bytes = directory.write_file(name, |out| {
            let mut buffer = Vec::new();
            for record in records {
                let record = record?;
                record.put(&mut buffer);
                let encoded = buffer.split_at(buffer.len() - Record::SIZE_BYTES).1;
                let checksum = checksum(number, file.records, encoded);
                buffer.extend_from_slice(&checksum.to_le_bytes());
                file.records += 1;
                file.newest.raise_to(&record);
                if buffer.len() >= BUFFER_BYTES {
                    out.put(&buffer)?;
                    buffer.clear();
                }
            }
            out.put(&buffer)
        })?;
        let path = directory.path_of(name).into();
        Ok(Self { file, bytes, path })
    }

    fn get(&self, position: u64) -> Result<Record> {
        let read = || {
            let mut slot = self.bytes.get(position as usize * SLOT_BYTES..)?;
            let mut encoded = slot.split_off(..Record::SIZE_BYTES)?;
            let is_intact = take_u32(&mut slot)? == checksum(self.file.number, position, encoded);
            Record::take(&mut encoded).filter(|_| is_intact)
        };
        read().ok_or_else(|| Error::damaged(&self.path, "a record's checksum does not match"))
    }

    pub(crate) fn find(&self, key: Key) -> Result<Option<Record>> {
        let (mut low, mut high) = (0, self.file.records);
        while low < high {
            let middle = low.midpoint(high);
            let record = self.get(middle)?;
            match record.key.cmp(&key) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Ok(Some(record)),
                Ordering::Greater => high = middle,
            }
        }
        Ok(None)
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = Result<Record>> {
        (0..self.file.records).map(|position| self.get(position))
    }

    pub(crate) fn verify(&self) -> Result<()> {
        self.records().try_for_each(|record| record.map(drop))
    }
}

/// Covers the record's place too, so that a sector written to the wrong one is noticed.
fn checksum(file_number: u64, position: u64, record: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&file_number.to_le_bytes());
    hasher.update(&position.to_le_bytes());
    hasher.update(record);
    hasher.finalize()
}
