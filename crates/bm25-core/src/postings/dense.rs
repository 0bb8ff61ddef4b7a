//! The documents of a common term, as a bitmap.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::bound::NO_POSTINGS;
use super::impacts::{self, Impacts};
use super::{BLOCK, DocBuffer};
use crate::bitmap::spill_word;
use crate::picks::Picks;
use crate::simd::prefetch_lines;

/// There is a running count before every this many words.
const RANK_WORDS: usize = 4;

pub(crate) type Word = [u8; 8];

/// How a list of more than one block keeps its documents.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Gaps = 0,
    Bitmap = 1,
    WithImpacts = 2,
}

/// Empty if the list has gaps instead.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dense<'a> {
    pub(crate) words: &'a [Word],
    /// The bound code of each word.
    pub(crate) word_bounds: &'a [u8],
    /// For each group of words: the bits before it, and for each word those before it in the group.
    ranks: &'a [[u8; 8]],
    pub(crate) impacts: Option<Impacts<'a>>,
}

fn groups(documents: u32) -> usize {
    (documents as usize).div_ceil(RANK_WORDS * 64)
}

impl<'a> Dense<'a> {
    #[inline]
    pub(super) fn parse(
        input: &mut &'a [u8],
        layout: u8,
        len: u32,
        documents: u32,
    ) -> Option<Self> {
        let mut dense = Self::default();
        if layout == Layout::Gaps as u8 {
            return Some(dense);
        }
        let words = groups(documents) * RANK_WORDS;
        dense.words = input.split_off(..words * 8)?.as_chunks().0;
        dense.ranks = input.split_off(..groups(documents) * 8)?.as_chunks().0;
        dense.word_bounds = input.split_off(..words)?;
        if layout == Layout::WithImpacts as u8 {
            dense.impacts = Some(Impacts::parse(input, len)?);
        }
        Some(dense)
    }

    #[inline(always)]
    pub(super) fn find(&self, docs: &[u32]) -> Picks {
        Picks::of(docs, |_, doc| {
            word(self.words, doc as usize / 64) >> (doc % 64) & 1 == 1
        })
    }

    /// Starts to fetch what sifting these words reads.
    #[inline(always)]
    pub(crate) fn prefetch(&self, words: Range<usize>) {
        let groups = words.start / RANK_WORDS..words.end / RANK_WORDS;
        prefetch_lines(
            self.word_bounds.get(words.clone()).unwrap_or_default(),
            usize::MAX,
        );
        prefetch_lines(
            self.words.get(words).unwrap_or_default().as_flattened(),
            usize::MAX,
        );
        prefetch_lines(
            self.ranks.get(groups).unwrap_or_default().as_flattened(),
            usize::MAX,
        );
    }

    /// The rank of a document that the bitmap holds.
    #[inline(always)]
    pub(crate) fn rank(&self, doc: u32) -> u32 {
        let index = doc as usize / 64;
        let in_word = (word(self.words, index) & ((1 << (doc % 64)) - 1)).count_ones();
        self.word_rank(index).wrapping_add(in_word)
    }

    /// How many documents come before a word.
    #[inline(always)]
    pub(crate) fn word_rank(&self, index: usize) -> u32 {
        let counts = word(self.ranks, index / RANK_WORDS);
        let in_group = (counts >> (32 + index % RANK_WORDS * 8)) as u8;
        (counts as u32).wrapping_add(in_group.into())
    }

    /// The documents of a word, or none if its bound code is above `code`.
    #[inline(always)]
    pub(crate) fn word_within(&self, index: usize, code: u8) -> u64 {
        let is_in_reach = self
            .word_bounds
            .get(index)
            .is_some_and(|bound| *bound <= code);
        select_unpredictable(is_in_reach, word(self.words, index), 0)
    }

    /// As [`word_within`](Self::word_within), less the documents whose own bound is known to be above.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn documents_within<S: Simd>(&self, simd: S, index: usize, code: u8) -> u64 {
        let word = self.word_within(index, code);
        let Some(impacts) = self.impacts.filter(|_| word != 0) else {
            return word;
        };
        let is_within = impacts.bounds.map(|bound| u8::from(bound <= code));
        impacts
            .spread(simd, word, self.word_rank(index), &is_within)
            .simd_ne(0)
            .to_bitmask()
    }

    /// Decodes at least a block of documents from `start` on, if there are as many.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn decode<S: Simd>(&self, simd: S, start: u32, docs: &mut DocBuffer) -> usize {
        let (mut len, mut base, mut mask) = (0, start & !63, u64::MAX << (start % 64));
        for word in self.words.get(start as usize / 64..).unwrap_or_default() {
            if len >= BLOCK {
                break;
            }
            len += spill_word(
                simd,
                u64::from_le_bytes(*word) & mask,
                base,
                &mut docs[len..],
            );
            (base, mask) = (base + 64, u64::MAX);
        }
        len
    }
}

#[inline(always)]
fn word(words: &[Word], index: usize) -> u64 {
    words.get(index).map_or(0, |word| u64::from_le_bytes(*word))
}

#[derive(Default)]
pub(super) struct DenseWriter {
    words: Vec<Word>,
    word_bounds: Vec<u8>,
    /// The bound code of each posting, if the list is to have impacts.
    codes: Vec<u8>,
}

impl DenseWriter {
    pub(super) fn begin(&mut self, layout: Layout, documents: u32, whole_len: usize) {
        let words = groups(documents) * RANK_WORDS;
        self.words.clear();
        self.words.resize(words, [0; 8]);
        self.word_bounds.clear();
        self.word_bounds.resize(words, NO_POSTINGS);
        self.codes.clear();
        if layout == Layout::WithImpacts {
            self.codes.reserve_exact(whole_len);
        }
    }

    /// `codes` has the bound code of each document.
    #[inline(always)]
    pub(super) fn add(&mut self, layout: Layout, docs: &[u32], codes: &[u32]) {
        let (words, word_bounds) = (&mut self.words[..], &mut self.word_bounds[..]);
        // A word is built up in registers and stored each time, which is quicker than reading it back.
        let mut last_index = docs[0] as usize / 64;
        let mut word = u64::from_le_bytes(words[last_index]);
        let mut least = u32::from(word_bounds[last_index]);
        for (doc, code) in docs.iter().zip(codes) {
            let index = *doc as usize / 64;
            word = select_unpredictable(index == last_index, word, 0) | 1 << (doc % 64);
            least = select_unpredictable(index == last_index, least, *code).min(*code);
            (words[index], word_bounds[index], last_index) =
                (word.to_le_bytes(), least as u8, index);
        }
        if layout == Layout::WithImpacts {
            self.codes.extend(codes.iter().map(|code| *code as u8));
        }
    }

    pub(super) fn write(&self, layout: Layout, out: &mut Vec<u8>) {
        out.extend_from_slice(self.words.as_flattened());
        let mut rank = 0u32;
        for group in self.words.chunks(RANK_WORDS) {
            let (before, mut counts) = (rank, [0; 8]);
            counts[..4].copy_from_slice(&before.to_le_bytes());
            for (in_group, word) in counts[4..].iter_mut().zip(group) {
                *in_group = (rank - before) as u8;
                rank += u64::from_le_bytes(*word).count_ones();
            }
            out.extend(counts);
        }
        out.extend_from_slice(&self.word_bounds);
        if layout == Layout::WithImpacts {
            impacts::write(&self.codes, out);
        }
    }
}
