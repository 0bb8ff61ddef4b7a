//! The positions of one block of postings.
//!
//! Each run of 16 postings has its own width, and a table says where it begins. So one long document
//! widens little, and a posting's positions are found from the frequencies of its run alone.

use super::bits;
use super::{BLOCK, RUNS};
use crate::simd::LANES;

const WIDTH_BITS: u32 = 5;

/// `deltas` has as many values as the frequencies sum to. Returns the width that the caller keeps:
/// that of the only run, or else that of the offsets in the table.
#[inline(always)]
pub(super) fn write(frequencies: &[u32], deltas: &[u32], out: &mut Vec<u8>) -> u32 {
    // Never 0, so that a list's size bounds how many positions it can claim.
    let width_of = |deltas: &[u32]| bits::width_of(deltas).max(1);
    if frequencies.len() <= LANES {
        let width = width_of(deltas);
        bits::pack(deltas, width, out);
        return width;
    }
    let (mut runs, mut widths, mut ends) = ([deltas; RUNS], [0; RUNS], [0; RUNS]);
    let (mut rest, mut end, len) = (deltas, 0, frequencies.len().min(BLOCK).div_ceil(LANES));
    for (run, frequencies) in frequencies.chunks(LANES).take(RUNS).enumerate() {
        let count = frequencies.iter().map(|tf| *tf as usize).sum();
        runs[run] = rest.split_off(..count).unwrap_or_default();
        widths[run] = width_of(runs[run]);
        end += bits::packed_bytes(count, widths[run]);
        // A list that is too large for this is refused when it is finished.
        ends[run] = end.min(i32::MAX as usize) as u32;
    }
    let offset_width = bits::width_of(&ends[..len - 1]);
    bits::pack(&widths[..len], WIDTH_BITS, out);
    bits::pack(&ends[..len - 1], offset_width, out);
    for (deltas, width) in runs.iter().zip(&widths[..len]) {
        bits::pack(deltas, *width, out);
    }
    offset_width
}

/// Where in a block of `len` postings a run's deltas begin, and their width.
#[inline(always)]
pub(super) fn run(block: &[u8], len: usize, kept_width: u32, run: usize) -> (usize, u32) {
    if len <= LANES {
        return (0, kept_width.max(1));
    }
    let runs = len.div_ceil(LANES);
    let widths_bytes = bits::packed_bytes(runs, WIDTH_BITS);
    let offsets = block.get(widths_bytes..).unwrap_or_default();
    let offset = bits::get(offsets, kept_width, run.saturating_sub(1)) * u32::from(run > 0);
    let table_bytes = widths_bytes + bits::packed_bytes(runs - 1, kept_width);
    (
        table_bytes + offset as usize,
        bits::get(block, WIDTH_BITS, run).max(1),
    )
}
