//! The candidates of one strip, a word of 64 at a time, and a sum for each.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use crate::postings::Word;

/// A word's index in its strip fits a byte.
pub(super) const STRIP_WORDS: usize = 256;

#[derive(Default)]
pub(super) struct Tally {
    /// The words that have candidates, as indexes into the strip, and their bits and sums.
    words: Vec<u8>,
    masks: Vec<u64>,
    sums: Vec<[u8; 64]>,
    given: usize,
}

impl Tally {
    /// Starts from the documents that are alive in the words whose totals are at least `least`.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn start<S: Simd>(
        &mut self,
        simd: S,
        totals: &[u8; STRIP_WORDS],
        least: u8,
        alive: &[u64],
    ) {
        self.words.resize(alive.len(), 0);
        self.masks.resize(alive.len(), 0);
        let mut kept = 0;
        for (run, totals) in totals.as_chunks::<64>().0.iter().enumerate() {
            let mut passing = reaching(simd, totals, least);
            while passing != 0 {
                let index = run * 64 + passing.trailing_zeros() as usize;
                (self.words[kept], self.masks[kept]) = (index as u8, alive[index]);
                kept += usize::from(alive[index] != 0);
                passing &= passing - 1;
            }
        }
        self.words.truncate(kept);
        self.masks.truncate(kept);
        self.given = 0;
        self.clear_sums();
    }

    #[inline(always)]
    pub(super) fn clear_sums(&mut self) {
        self.sums.clear();
        self.sums.resize(self.words.len(), [0; 64]);
    }

    /// Adds each word's units to the documents that a clause has in it.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn add_words<S: Simd>(&mut self, simd: S, own: &[Word], units: &[u8]) {
        for (sums, index) in self.sums.iter_mut().zip(&self.words) {
            let (index, old) = (usize::from(*index), u8x64::load_array_ref(simd, sums));
            mask8x64::from_bitmask(simd, u64::from_le_bytes(own[index]))
                .select(old.saturating_add(units[index]), old)
                .store_array(sums);
        }
    }

    /// Adds to each document its own units, which are asked for by word.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn add_documents<S: Simd>(&mut self, simd: S, units: impl Fn(usize) -> u8x64<S>) {
        for (sums, index) in self.sums.iter_mut().zip(&self.words) {
            let old = u8x64::load_array_ref(simd, sums);
            old.saturating_add(units(usize::from(*index)))
                .store_array(sums);
        }
    }

    /// Drops the documents whose sums are below the least for their word.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn keep<S: Simd>(&mut self, simd: S, least: impl Fn(usize) -> u8) {
        let mut kept = 0;
        for at in 0..self.masks.len() {
            let (index, sums) = (self.words[at], self.sums[at]);
            let mask = self.masks[at] & reaching(simd, &sums, least(index.into()));
            (self.words[kept], self.masks[kept], self.sums[kept]) = (index, mask, sums);
            kept += usize::from(mask != 0);
        }
        self.words.truncate(kept);
        self.masks.truncate(kept);
    }

    #[inline(always)]
    pub(super) fn len(&self) -> u32 {
        self.masks.iter().map(|mask| mask.count_ones()).sum()
    }

    /// Keeps at least `wanted` of the highest sums, though not many more, and adds them to `kept`.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn keep_best<S: Simd>(
        &mut self,
        simd: S,
        mut least: u8,
        wanted: u32,
        kept: &mut [u64; STRIP_WORDS],
    ) {
        let mut most = u8::MAX;
        while least < most {
            let (middle, mut count) = (least + (most - least).div_ceil(2), 0);
            for (mask, sums) in self.masks.iter().zip(&self.sums) {
                count += (mask & reaching(simd, sums, middle)).count_ones();
            }
            match count >= wanted {
                true => least = middle,
                false => most = middle - 1,
            }
        }
        let mut room = 3 * wanted;
        for ((mask, sums), index) in self.masks.iter_mut().zip(&self.sums).zip(&self.words) {
            *mask &= reaching(simd, sums, least) * u64::from(room > 0);
            room = room.saturating_sub(mask.count_ones());
            kept[usize::from(*index)] |= *mask;
        }
    }

    /// The next word and its candidates, unless they are more than `room`.
    #[inline(always)]
    pub(super) fn take(&mut self, room: usize) -> Option<(usize, u64)> {
        let mask =
            (self.masks.get(self.given)).filter(|mask| mask.count_ones() as usize <= room)?;
        self.given += 1;
        Some((self.words[self.given - 1].into(), *mask))
    }
}

#[cfg_attr(optimised, inline(always))]
fn reaching<S: Simd>(simd: S, sums: &[u8; 64], least: u8) -> u64 {
    u8x64::load_array_ref(simd, sums)
        .simd_ge(least)
        .to_bitmask()
}
