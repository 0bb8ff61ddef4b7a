//! Posting lists: for one term, its documents, their frequencies and the positions.
//!
//! A list's bytes pass their checksum before they get here. Reading never fails: bytes that no
//! writer made give meaningless numbers, but no panic, and no work or memory that
//! their size does not bound.

mod bits;
pub(crate) mod bound;
mod cursor;
mod dense;
mod encode;
mod gaps;
mod impacts;
mod list;
mod list_writer;
mod position_block;
mod positions;
mod scan;

use std::borrow::Cow;

use crate::simd::LANES;
pub(crate) use cursor::Cursor;
pub(crate) use dense::{Dense, Word};
pub(crate) use encode::Encoder;
pub(crate) use impacts::CLASSES;
pub(crate) use list::{DocBuffer, List};

pub(crate) use positions::{Positions, SKETCHED_POSITIONS};
pub(crate) use scan::BlockBuffers;

/// Postings in a block. Scorers work on as many documents at once.
pub(crate) const BLOCK: usize = 128;

/// A block is this many runs, each of one vector.
const RUNS: usize = BLOCK / LANES;
/// The size of a block's entry in the skip table: two offsets and the widths.
const SKIP_BYTES: usize = 10;

/// The encoded list of one term.
#[derive(Clone, Debug)]
pub(crate) struct Postings<'a> {
    /// How many documents the list has, removed ones included.
    pub(crate) len: u32,
    pub(crate) docs: Cow<'a, [u8]>,
    /// Empty unless they were asked for.
    pub(crate) positions: Cow<'a, [u8]>,
    /// The documents that have the term outside the segment's [major field](crate::fields::MajorField),
    /// and how often: their number, and a list without positions.
    pub(crate) minor: (u32, &'a [u8]),
    /// Tells the list from the others of its segment.
    pub(crate) key: u64,
}

impl Postings<'_> {
    /// The bound code of the whole list, without parsing it.
    #[inline]
    pub(crate) fn bound(&self) -> u8 {
        self.docs.first().copied().unwrap_or(0)
    }
}

/// The widths that a block's gaps, frequencies and positions keep outside themselves: five bits each.
#[derive(Clone, Copy, Default)]
struct Widths(u16);

impl Widths {
    fn new(gap: u32, frequency: u32, position: u32) -> Self {
        Self((gap | frequency << 5 | position << 10) as u16)
    }

    #[inline(always)]
    fn gap(self) -> u32 {
        u32::from(self.0) & 31
    }

    #[inline(always)]
    fn frequency(self) -> u32 {
        u32::from(self.0) >> 5 & 31
    }

    #[inline(always)]
    fn position(self) -> u32 {
        u32::from(self.0) >> 10 & 31
    }
}
