//! A tree over the sort prefixes of the term blocks, which finds a block in a few cache misses.
//!
//! Each level has the last of every [`FAN_OUT`] prefixes of the level below, and leaves out a short
//! run at its end. The lowest level is that of the blocks themselves, and is not stored here.

use super::chunks::{Chunks, Sink};
use crate::Result;

pub(super) const FAN_OUT: u64 = 16;
const PART: &str = "term dictionary";

/// Writes the levels, from the top down.
pub(super) fn write(prefixes: &[u64], sink: &mut Sink<'_>) {
    let above: Vec<u64> = (prefixes.chunks_exact(FAN_OUT as usize))
        .filter_map(|run| run.last().copied())
        .collect();
    if !above.is_empty() {
        write(&above, sink);
        above
            .iter()
            .for_each(|prefix| sink.put(&prefix.to_le_bytes()));
    }
}

/// The first of [`FAN_OUT`] blocks, such that those before them have a lower prefix than `prefix`,
/// and those after them do not.
#[inline]
pub(super) fn first_block(chunks: &Chunks, offset: u64, blocks: u64, prefix: u64) -> Result<u64> {
    let (mut first, mut level_offset) = (0, offset);
    for level in (1..=blocks.max(1).ilog(FAN_OUT)).rev() {
        let len = blocks >> (level * FAN_OUT.ilog2());
        let node = chunks.read(
            level_offset + first * 8,
            (len - first).min(FAN_OUT - 1) * 8,
            PART,
        )?;
        first = (first + count_below::<8>(node, prefix)) * FAN_OUT;
        level_offset += len * 8;
    }
    Ok(first)
}

/// How many records of `N` bytes begin with a lower prefix.
#[inline(always)]
pub(super) fn count_below<const N: usize>(records: &[u8], prefix: u64) -> u64 {
    let is_below = |record: &[u8; N]| {
        record
            .first_chunk()
            .is_some_and(|own| u64::from_le_bytes(*own) < prefix)
    };
    records
        .as_chunks::<N>()
        .0
        .iter()
        .map(|record| u64::from(is_below(record)))
        .sum()
}
