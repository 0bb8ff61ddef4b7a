//! A choice among the documents of one block.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask32x16, mask64x8, u32x16};

use crate::postings::BLOCK;
use crate::simd::LANES;

/// A bit for each index.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Picks(pub(crate) u128);

impl Picks {
    /// The first `len`, of at most a block.
    #[inline(always)]
    pub(crate) fn first(len: usize) -> Self {
        Self(u128::MAX.unbounded_shr((BLOCK - len) as u32))
    }

    /// Tests at most a block of items, in order, with no branch to mispredict.
    #[inline(always)]
    pub(crate) fn of<T: Copy>(items: &[T], mut test: impl FnMut(usize, T) -> bool) -> Self {
        let mut halves = [0u64; 2];
        for (half, items) in items.chunks(64).take(2).enumerate() {
            let mut bits = 0;
            for (index, item) in items.iter().enumerate() {
                bits |= u64::from(test(half * 64 + index, *item)) << index;
            }
            halves[half] = bits;
        }
        Self(u128::from(halves[0]) | u128::from(halves[1]) << 64)
    }

    /// Those of the first `len` scores that reach the floor.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn reaching<S: Simd>(
        simd: S,
        scores: &[f64; BLOCK],
        len: usize,
        floor: f64,
    ) -> Self {
        Self::of_runs(
            scores,
            len,
            #[inline(always)]
            |scores| {
                let low = f64x8::from_slice(simd, &scores[..8]).simd_ge(floor);
                let high = f64x8::from_slice(simd, &scores[8..]).simd_ge(floor);
                low.to_bitmask() | high.to_bitmask() << 8
            },
        )
    }

    /// Those of the first `len` values that are at least `least`.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn at_least<S: Simd>(
        simd: S,
        values: &[u32; BLOCK],
        len: usize,
        least: u32,
    ) -> Self {
        Self::of_runs(
            values,
            len,
            #[inline(always)]
            |values| {
                u32x16::load_array_ref(simd, values)
                    .simd_ge(least)
                    .to_bitmask()
            },
        )
    }

    /// Tests the first `len` items a run at a time. `test` gives a bit for each of a run.
    #[inline(always)]
    fn of_runs<T>(items: &[T; BLOCK], len: usize, test: impl Fn(&[T; LANES]) -> u64) -> Self {
        let mut bits = 0u128;
        for run in items.as_chunks().0[..len.div_ceil(LANES)].iter().rev() {
            bits = bits << LANES | u128::from(test(run));
        }
        Self(bits) & Self::first(len)
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline(always)]
    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Visits each index, ascending, after the number of those before it.
    #[inline(always)]
    pub(crate) fn for_each(self, mut visit: impl FnMut(usize, usize)) {
        let mut nth = 0;
        for (first, mut bits) in [(0, self.0 as u64), (64, (self.0 >> 64) as u64)] {
            while bits != 0 {
                visit(nth % BLOCK, first + bits.trailing_zeros() as usize);
                (nth, bits) = (nth + 1, bits & (bits - 1));
            }
        }
    }

    /// The runs up to the last that has any picks.
    #[inline(always)]
    pub(crate) fn runs(self) -> Runs {
        Runs {
            rest: self.0,
            start: 0,
            before: 0,
        }
    }

    /// Moves the picked values to the front.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn compress<S: Simd>(self, simd: S, values: &mut [u32]) {
        for run in self.runs() {
            run.compress(simd, values);
        }
    }
}

impl std::ops::Not for Picks {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl std::ops::BitAnd for Picks {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

pub(crate) struct Runs {
    rest: u128,
    start: usize,
    before: usize,
}

/// [`LANES`] neighbouring indexes.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    start: usize,
    /// How many picks come before it.
    before: usize,
    bits: u16,
}

impl Iterator for Runs {
    type Item = Run;

    #[inline(always)]
    fn next(&mut self) -> Option<Run> {
        if self.rest == 0 {
            return None;
        }
        // The minimums change nothing, and spare the checks of bounds.
        let run = Run {
            start: self.start.min(BLOCK - LANES),
            before: self.before.min(BLOCK - LANES),
            bits: self.rest as u16,
        };
        self.rest >>= LANES;
        self.start += LANES;
        self.before += run.bits.count_ones() as usize;
        Some(run)
    }
}

impl Run {
    /// Moves its picked values to follow those of the runs before.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn compress<S: Simd>(self, simd: S, values: &mut [u32]) {
        u32x16::from_slice(simd, &values[self.start..][..LANES])
            .compress(mask32x16::from_bitmask(simd, self.bits.into()))
            .store_slice(&mut values[self.before..][..LANES]);
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn compress_scores<S: Simd>(self, simd: S, scores: &mut [f64; BLOCK]) {
        for (start, before, bits) in self.halves() {
            f64x8::from_slice(simd, &scores[start..][..8])
                .compress(mask64x8::from_bitmask(simd, bits))
                .store_slice(&mut scores[before..][..8]);
        }
    }

    /// Adds to each picked sum. `scores` has one for each pick.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn add_scores<S: Simd>(
        self,
        simd: S,
        sums: &mut [f64; BLOCK],
        scores: &[f64; BLOCK],
    ) {
        for (start, before, bits) in self.halves() {
            let (sums, picked) = (&mut sums[start..][..8], mask64x8::from_bitmask(simd, bits));
            let spread = f64x8::from_slice(simd, &scores[before..][..8]).expand(picked);
            (f64x8::from_slice(simd, sums) + spread).store_slice(sums);
        }
    }

    /// Adds to each picked value.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn add<S: Simd>(self, simd: S, values: &mut [u32; BLOCK], step: u32) {
        let values = &mut values[self.start..][..LANES];
        let old = u32x16::from_slice(simd, values);
        let picked = mask32x16::from_bitmask(simd, self.bits.into());
        picked.select(old + step, old).store_slice(values);
    }

    #[inline(always)]
    fn halves(self) -> [(usize, usize, u64); 2] {
        let [low, high] = self.bits.to_le_bytes();
        let between = self.before + low.count_ones() as usize;
        [
            (self.start, self.before, low.into()),
            (self.start + 8, between, high.into()),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::on_every_level;

    #[test]
    fn every_instruction_set_picks_moves_and_adds_alike() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in 0..=BLOCK {
            let least = random.u32(..110);
            let values: [u32; BLOCK] = std::array::from_fn(|_| random.u32(..100));
            let scores = values.map(f64::from);
            let picks = Picks::of(&values[..len], |_, value| value >= least);
            let kept: Vec<u32> = values[..len]
                .iter()
                .copied()
                .filter(|value| *value >= least)
                .collect();
            let mut visited = Vec::new();
            picks.for_each(|nth, index| visited.insert(nth, values[index]));
            assert_eq!(visited, kept);
            let is_picked = |index: usize| u32::from(index < len && values[index] >= least);

            on_every_level!(simd => {
                assert_eq!(Picks::at_least(simd, &values, len, least), picks);
                assert_eq!(Picks::reaching(simd, &scores, len, least.into()), picks);
                let (mut moved, mut moved_scores) = (values, scores);
                picks.compress(simd, &mut moved);
                picks.runs().for_each(|run| run.compress_scores(simd, &mut moved_scores));
                assert_eq!(moved[..kept.len()], kept);
                assert_eq!(moved_scores[..kept.len()], moved.map(f64::from)[..kept.len()]);

                let (mut sums, mut counts) = ([0.5; BLOCK], [1; BLOCK]);
                for run in picks.runs() {
                    run.add_scores(simd, &mut sums, &moved_scores);
                    run.add(simd, &mut counts, 2);
                }
                for index in 0..BLOCK {
                    assert_eq!(sums[index], 0.5 + f64::from(values[index] * is_picked(index)));
                    assert_eq!(counts[index], 1 + 2 * is_picked(index));
                }
            });
        }
    }
}
