//! A set of document numbers, one bit each.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};

use crate::simd::{LANES, dispatch};

/// Numbers outside the range given at creation are ignored.
#[derive(Clone)]
pub(crate) struct Bitmap {
    pub(crate) words: Vec<u64>,
    documents: u32,
}

impl Bitmap {
    pub(crate) fn new(documents: u32) -> Self {
        let words = vec![0; documents.div_ceil(64) as usize];
        Self { words, documents }
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, doc: u32) {
        if let Some(word) = self.words.get_mut(doc as usize / 64) {
            *word |= 1 << (doc % 64);
        }
    }

    #[inline(always)]
    pub(crate) fn contains(&self, doc: u32) -> bool {
        (self.words.get(doc as usize / 64)).is_some_and(|word| word >> (doc % 64) & 1 == 1)
    }

    pub(crate) fn invert(&mut self) {
        self.words.iter_mut().for_each(|word| *word = !*word);
        let spare = self.words.len() as u32 * 64 - self.documents;
        if let Some(last) = self.words.last_mut() {
            *last &= u64::MAX >> spare;
        }
    }

    pub(crate) fn combine(&mut self, other: &Self, operation: impl Fn(u64, u64) -> u64) {
        for (word, other) in self.words.iter_mut().zip(&other.words) {
            *word = operation(*word, *other);
        }
    }

    pub(crate) fn len(&self) -> u32 {
        count_ones(&self.words)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> {
        ones(&self.words)
    }
}

pub(crate) fn count_ones(words: &[u64]) -> u32 {
    dispatch!(_ => words.iter().map(|word| u64::from(word.count_ones())).sum::<u64>() as u32)
}

/// The positions of the set bits, ascending.
pub(crate) fn ones(words: &[u64]) -> impl Iterator<Item = u32> {
    let (mut word, mut next) = (0u64, 0);
    std::iter::from_fn(move || {
        while word == 0 {
            word = *words.get(next)?;
            next += 1;
        }
        let bit = word.trailing_zeros();
        word &= word - 1;
        Some((next as u32 - 1) * 64 + bit)
    })
}

/// Writes `base` plus the position of each set bit, and returns how many there are. `out` needs room
/// for 64, and what follows the last is overwritten.
#[cfg_attr(optimised, inline(always))]
pub(crate) fn spill_word<S: Simd>(simd: S, mut word: u64, base: u32, out: &mut [u32]) -> usize {
    let count = word.count_ones() as usize;
    // Narrower vectors have no instruction for this.
    if S::u32s::LEN == LANES {
        let (out, mut docs) = (
            &mut out[..64],
            u32x16::from_fn(simd, |lane| lane as u32) + base,
        );
        for first in [0, 16, 32, 48] {
            let before = (word & ((1 << first) - 1)).count_ones() as usize;
            docs.compress(mask32x16::from_bitmask(simd, word >> first & 0xffff))
                .store_slice(&mut out[before..][..LANES]);
            docs += LANES as u32;
        }
        return count;
    }
    // Eight at a time whatever the count, so that the loop's length is predictable.
    for eight in out[..64].as_chunks_mut::<8>().0 {
        for doc in eight {
            *doc = base + word.trailing_zeros();
            word &= word.wrapping_sub(1);
        }
        if word == 0 {
            break;
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::on_every_level;

    #[test]
    fn every_instruction_set_spills_the_set_bits() {
        let mut random = fastrand::Rng::with_seed(1);
        let sparse = (0..200)
            .map(|round| (0..round % 5).fold(random.u64(..), |word, _| word & random.u64(..)));
        for word in sparse.chain([0, 1, 1 << 63, u64::MAX]) {
            let expected: Vec<u32> = ones(&[word]).map(|bit| 640 + bit).collect();
            on_every_level!(simd => {
                let mut docs = [0; 64];
                let len = spill_word(simd, word, 640, &mut docs);
                assert_eq!(docs[..len], expected);
            });
        }
    }
}
