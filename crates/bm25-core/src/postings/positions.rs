//! The positions of one posting.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::bits::{self, Unpacker};
use crate::simd::{LANES, prefetch};

/// Yields them ascending.
#[derive(Clone, Copy)]
pub(crate) struct Positions<'a> {
    deltas: &'a [u8],
    width: u32,
    next: usize,
    left: usize,
    position: u32,
}

/// With more positions than this, a sketch would have too many bits set to rule anything out.
pub(crate) const SKETCHED_POSITIONS: usize = 24;

impl<'a> Positions<'a> {
    #[inline(always)]
    pub(super) fn new(deltas: &'a [u8], width: u32, first: usize, count: usize) -> Self {
        let left = count.min(deltas.len().saturating_mul(8));
        prefetch(deltas.get(first.wrapping_mul(width as usize) / 8));
        Self {
            deltas,
            width,
            next: first,
            left,
            position: 0,
        }
    }

    /// Gives all of them, and then [`LANES`] of the largest number.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn decode<S: Simd>(self, simd: S, buffer: &mut Vec<u32>) -> &[u32] {
        let (skipped, unpacker) = (self.next % 8, Unpacker::new(simd, self.deltas, self.width));
        let end = skipped + self.left;
        if buffer.len() < end + LANES {
            buffer.resize(2 * (end + LANES), 0);
        }
        let mut before = u32x16::splat(simd, 0);
        let mut is_own = u32x16::from_fn(simd, |lane| lane as u32).simd_ge(skipped as u32);
        let runs = buffer
            .as_chunks_mut::<LANES>()
            .0
            .iter_mut()
            .take(end.div_ceil(LANES));
        for (run, out) in runs.enumerate() {
            let deltas = is_own.select(
                unpacker.sixteen(self.next / 8 + 2 * run),
                u32x16::splat(simd, 0),
            );
            bits::store_sums(deltas, &mut before, out);
            is_own |= !is_own;
        }
        buffer[end..][..LANES].fill(u32::MAX);
        &buffer[skipped..end + LANES]
    }

    /// A word in which at least the bit of each position, modulo 64, is set.
    #[inline(always)]
    pub(crate) fn sketch(self) -> u64 {
        if self.left > SKETCHED_POSITIONS {
            return u64::MAX;
        }
        if self.width > 14 {
            return self.fold(0, |sketch, position| sketch | 1 << (position % 64));
        }
        // Four at a time, whatever the count, so that the loop's length is predictable.
        let (mut sketch, mut position, mut done) = (0, 0, 0);
        while done < self.left {
            let wanted_bits = (self.left - done).min(4) as u32 * self.width;
            let mut four = bits::word_from(self.deltas, self.width, self.next.wrapping_add(done))
                & ((1 << wanted_bits) - 1);
            for _ in 0..4 {
                position += four & ((1 << self.width) - 1);
                sketch |= 1 << (position % 64);
                four >>= self.width;
            }
            done += 4;
        }
        sketch
    }
}

impl Iterator for Positions<'_> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        self.left = self.left.checked_sub(1)?;
        self.position = self
            .position
            .wrapping_add(bits::get(self.deltas, self.width, self.next));
        self.next = self.next.wrapping_add(1);
        Some(self.position)
    }
}
