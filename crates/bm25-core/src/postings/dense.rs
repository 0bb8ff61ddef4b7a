//! The documents of a common term, as a bitmap.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use super::bound::NO_POSTINGS;
use super::{BLOCK, DocBuffer};
use crate::bitmap::spill_word;
use crate::picks::Picks;

/// There is a running count before every this many words.
const RANK_WORDS: usize = 4;
/// At most one of this many postings is strong.
const STRONG_RARITY: usize = 8;

pub(crate) type Word = [u8; 8];

/// How a list of more than one block keeps its documents.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Gaps = 0,
    Bitmap = 1,
    /// With a second bitmap, of the documents that score best.
    Tiered = 2,
}

/// Empty if the list has gaps instead.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dense<'a> {
    pub(crate) words: &'a [Word],
    /// The bound code of each word.
    pub(crate) word_bounds: &'a [u8],
    /// For each group of words: the bits before it, and for each word those before it in the group.
    ranks: &'a [[u8; 8]],
    /// Empty unless the list is tiered. A word's bound is that of its best document, which says
    /// little where it has dozens.
    pub(crate) strong_words: &'a [Word],
    /// The bound code of the documents that are not strong.
    pub(crate) weak_bound: u8,
}

fn groups(documents: u32) -> usize {
    (documents as usize).div_ceil(RANK_WORDS * 64)
}

impl<'a> Dense<'a> {
    #[inline]
    pub(super) fn parse(input: &mut &'a [u8], layout: u8, documents: u32) -> Option<Self> {
        let mut dense = Self::default();
        if layout == Layout::Gaps as u8 {
            return Some(dense);
        }
        let words = groups(documents) * RANK_WORDS;
        dense.words = input.split_off(..words * 8)?.as_chunks().0;
        dense.ranks = input.split_off(..groups(documents) * 8)?.as_chunks().0;
        dense.word_bounds = input.split_off(..words)?;
        if layout == Layout::Tiered as u8 {
            dense.weak_bound = *input.split_off_first()?;
            dense.strong_words = input.split_off(..words * 8)?.as_chunks().0;
        }
        Some(dense)
    }

    #[inline(always)]
    pub(super) fn find(&self, docs: &[u32]) -> Picks {
        Picks::of(docs, |_, doc| {
            word(self.words, doc as usize / 64) >> (doc % 64) & 1 == 1
        })
    }

    /// The rank of a document that the bitmap holds.
    #[inline(always)]
    pub(super) fn rank(&self, doc: u32) -> u32 {
        let index = doc as usize / 64;
        let counts = word(self.ranks, index / RANK_WORDS);
        let in_group = (counts >> (32 + index % RANK_WORDS * 8)) as u8;
        let in_word = (word(self.words, index) & ((1 << (doc % 64)) - 1)).count_ones();
        (counts as u32).wrapping_add(u32::from(in_group) + in_word)
    }

    /// The documents of a word, or at least those whose bound code is at most `code`.
    #[inline(always)]
    pub(crate) fn word_within(&self, index: usize, code: u8) -> u64 {
        let is_in_reach = self
            .word_bounds
            .get(index)
            .is_some_and(|bound| *bound <= code);
        let words = if code < self.weak_bound {
            self.strong_words
        } else {
            self.words
        };
        select_unpredictable(is_in_reach, word(words, index), 0)
    }

    /// Decodes at least a block of documents from `start` on, if there are as many.
    #[inline(always)]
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

/// `codes` has the bound code of each document.
#[inline(always)]
pub(super) fn write(
    layout: Layout,
    docs: &[u32],
    codes: &[u32],
    documents: u32,
    out: &mut Vec<u8>,
) {
    let (start, len) = (out.len(), groups(documents) * RANK_WORDS);
    out.resize(start + (len + groups(documents)) * 8, 0);
    out.resize(out.len() + len, NO_POSTINGS);
    let weak_bound = (layout == Layout::Tiered).then(|| weak_bound(codes));
    if let Some(weak_bound) = weak_bound {
        out.push(weak_bound);
        out.resize(out.len() + len * 8, 0);
    }
    let (words, rest) = out[start..].split_at_mut(len * 8);
    let (ranks, rest) = rest.split_at_mut(groups(documents) * 8);
    let (words, (word_bounds, rest)) = (words.as_chunks_mut::<8>().0, rest.split_at_mut(len));
    set_bits(words, docs, |_| true);
    if let Some(weak_bound) = weak_bound {
        set_bits(rest[1..].as_chunks_mut().0, docs, |rank| {
            codes[rank] < weak_bound.into()
        });
    }
    let (mut last_index, mut least) = (usize::MAX, 0);
    for (doc, code) in docs.iter().zip(codes) {
        let index = *doc as usize / 64;
        least = select_unpredictable(index == last_index, least, *code).min(*code);
        (word_bounds[index], last_index) = (least as u8, index);
    }
    let mut rank = 0u32;
    for (counts, group) in (ranks.as_chunks_mut::<8>().0.iter_mut()).zip(words.chunks(RANK_WORDS)) {
        let before = rank;
        counts[..4].copy_from_slice(&before.to_le_bytes());
        for (in_group, word) in counts[4..].iter_mut().zip(group) {
            *in_group = (rank - before) as u8;
            rank += u64::from_le_bytes(*word).count_ones();
        }
    }
}

/// A word is built up in a register and stored each time, which is quicker than reading it back.
#[inline(always)]
fn set_bits(words: &mut [Word], docs: &[u32], is_set: impl Fn(usize) -> bool) {
    let (mut last_index, mut word) = (usize::MAX, 0u64);
    for (rank, doc) in docs.iter().enumerate() {
        let index = *doc as usize / 64;
        word = select_unpredictable(index == last_index, word, 0)
            | u64::from(is_set(rank)) << (doc % 64);
        (words[index], last_index) = (word.to_le_bytes(), index);
    }
}

/// The greatest code that few enough of the postings are below.
fn weak_bound(codes: &[u32]) -> u8 {
    let mut counts = [0; 256];
    codes
        .iter()
        .for_each(|code| counts[*code as usize % 256] += 1);
    let mut through = 0;
    let passes_share = |count: &usize| {
        through += count;
        through * STRONG_RARITY > codes.len()
    };
    counts.iter().position(passes_share).unwrap_or(0) as u8
}
