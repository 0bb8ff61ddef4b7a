//! The header of a log file. It is stored twice, because no frame can be read without its salt.
#![deny(clippy::indexing_slicing)]

use std::path::Path;

use bytes::{Buf, BufMut};

use crate::error::{Error, Result};

const MAGIC: [u8; 8] = *b"WALFRAME";
const VERSION: u32 = 1;
const COPY_BYTES: usize = 48;
pub(crate) const FILE_HEADER_BYTES: usize = 2 * COPY_BYTES;

/// Sequence numbers and file numbers stay below this, so that sums of them cannot overflow.
pub(crate) const NUMBER_LIMIT: u64 = 1 << 62;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FileHeader {
    pub(crate) number: u64,
    /// Also where the file before ends: its frames from here on are superseded.
    pub(crate) first_sequence: u64,
    /// The last frame that was durable when this file got its name.
    pub(crate) synced_through: u64,
    pub(crate) salt: u64,
}

impl FileHeader {
    pub(crate) fn is_in_range(&self) -> bool {
        (1..NUMBER_LIMIT).contains(&self.number)
            && (1..NUMBER_LIMIT).contains(&self.first_sequence)
            && (self.first_sequence - 1..NUMBER_LIMIT).contains(&self.synced_through)
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut copy = MAGIC.to_vec();
        copy.put_u32_le(VERSION);
        for field in [
            self.number,
            self.first_sequence,
            self.synced_through,
            self.salt,
        ] {
            copy.put_u64_le(field);
        }
        copy.put_u32_le(crc32fast::hash(&copy));
        copy.repeat(2)
    }

    /// Decodes the header of file `number`, and says whether both copies are intact.
    pub(crate) fn decode(bytes: &[u8], number: u64, path: &Path) -> Result<(Self, bool)> {
        let mut copies = bytes
            .chunks(COPY_BYTES)
            .map(|copy| Self::decode_copy(copy, number));
        match (copies.next().flatten(), copies.next().flatten()) {
            (Some(first), second) => Ok((first, second == Some(first))),
            (None, Some(second)) => Ok((second, false)),
            (None, None) => Err(match version_of(bytes) {
                Some(found) if found > VERSION => Error::NewerVersion {
                    path: path.to_owned(),
                    found,
                    supported: VERSION,
                },
                _ => Error::BadHeader {
                    path: path.to_owned(),
                },
            }),
        }
    }

    fn decode_copy(copy: &[u8], number: u64) -> Option<Self> {
        let (covered, crc) = copy.split_last_chunk()?;
        if version_of(covered)? != VERSION || crc32fast::hash(covered) != u32::from_le_bytes(*crc) {
            return None;
        }
        let mut fields = covered.get(MAGIC.len() + size_of_val(&VERSION)..)?;
        let mut field = || fields.try_get_u64_le().ok();
        let header = Self {
            number: field()?,
            first_sequence: field()?,
            synced_through: field()?,
            salt: field()?,
        };
        (header.number == number && header.is_in_range()).then_some(header)
    }
}

fn version_of(bytes: &[u8]) -> Option<u32> {
    bytes.strip_prefix(&MAGIC)?.try_get_u32_le().ok()
}
