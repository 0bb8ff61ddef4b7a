//! What the index remembers of a committed token.

use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::wire::{put_u64, take_array, take_bool, take_u64};
use crate::Token;

/// A token's hash, which gives every token one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key([u8; 16]);

impl Key {
    pub(crate) fn of(token: &Token, index_id: u64) -> Self {
        Self(xxh3_128_with_seed(token.as_str().as_bytes(), index_id).to_le_bytes())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    pub(crate) key: Key,
    pub(crate) digest: u64,
    pub(crate) sequence: u64,
    pub(crate) is_generated: bool,
}

impl Record {
    pub(crate) const SIZE_BYTES: usize = 33;

    pub(crate) fn put(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.key.0);
        put_u64(out, self.digest);
        put_u64(out, self.sequence);
        out.push(self.is_generated.into());
    }

    pub(crate) fn take(input: &mut &[u8]) -> Option<Self> {
        Some(Self {
            key: Key(take_array(input)?),
            digest: take_u64(input)?,
            sequence: take_u64(input)?,
            is_generated: take_bool(input)?,
        })
    }
}

/// A sequence number for each kind of token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Horizons {
    pub(crate) generated: u64,
    pub(crate) named: u64,
}

impl Horizons {
    pub(crate) fn max(self, other: Self) -> Self {
        Self {
            generated: self.generated.max(other.generated),
            named: self.named.max(other.named),
        }
    }

    pub(crate) fn raise_to(&mut self, record: &Record) {
        let horizon = if record.is_generated {
            &mut self.generated
        } else {
            &mut self.named
        };
        *horizon = record.sequence.max(*horizon);
    }

    pub(crate) fn is_before(&self, record: &Record) -> bool {
        let horizon = if record.is_generated {
            self.generated
        } else {
            self.named
        };
        record.sequence > horizon
    }
}
