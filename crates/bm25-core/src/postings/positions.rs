//! The positions of one posting.

use super::bits;

/// Yields them ascending.
pub(crate) struct Positions<'a> {
    deltas: &'a [u8],
    width: u32,
    next: usize,
    left: usize,
    position: u32,
}

/// With more positions than this, a sketch would have too many bits set to rule anything out.
const SKETCHED_POSITIONS: usize = 24;

impl<'a> Positions<'a> {
    #[inline(always)]
    pub(super) fn new(deltas: &'a [u8], width: u32, first: usize, count: usize) -> Self {
        let left = count.min(deltas.len().saturating_mul(8));
        Self {
            deltas,
            width,
            next: first,
            left,
            position: 0,
        }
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
