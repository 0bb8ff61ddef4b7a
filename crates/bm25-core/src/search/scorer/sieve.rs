//! Finds the documents that may reach a floor, 64 at a time.
//!
//! For a strip of documents, each clause gives a bitmap, and for each word of it a bound in one byte.
//! A long list has both stored. The bounds are summed for whole words first, and then, in the words
//! that pass, for each document over the clauses that it is in.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use super::context::units_above;
use super::{BoxedScorer, Matches};
use crate::bitmap::spill_word;
use crate::postings::{BLOCK, Word};
use crate::simd::dispatch;

/// Strips start short, so that the floor has risen by the time that they are long.
const FIRST_STRIP_WORDS: usize = 8;
const STRIP_WORDS: usize = 256;
/// Bounds the memory of a query with very many clauses.
const WORDS_OF_ALL_CLAUSES: usize = 1 << 16;
/// The floor, in the units that bounds are summed in. Sums saturate a little above it.
const FLOOR_UNITS: u8 = 250;

/// What a document must do to be a candidate.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    /// Be in this many of the first clauses,
    pub(super) required: usize,
    /// and in this many in all,
    pub(super) needed: usize,
    /// and have bounds that sum to this.
    pub(super) floor: f64,
}

pub(super) struct Sieve {
    documents: u32,
    /// For each clause, the summed bounds of the others.
    others_bounds: Vec<f64>,
    next_word: usize,
    /// The longest strip.
    stride: usize,
    /// For each clause, the strip's bounds.
    units: Vec<u8>,
    /// For each clause, the bound of its documents that are not strong.
    weak_units: Vec<u8>,
    /// For each clause that has no bitmap of its own.
    streams: Vec<Option<Box<Stream>>>,
    /// The words that have candidates, as indexes into the strip, and their bits.
    words: Vec<u8>,
    masks: Vec<u64>,
    sums: Vec<[u8; 64]>,
    first_word: usize,
    given: usize,
}

/// Turns the matches of a clause into strips.
struct Stream {
    matches: Matches,
    taken: usize,
    is_done: bool,
    words: Vec<Word>,
}

impl Stream {
    #[inline(always)]
    fn write_strip(
        &mut self,
        clause: &mut BoxedScorer<'_>,
        floor: f64,
        scale: f64,
        first: usize,
        units: &mut [u8],
    ) {
        let words = &mut self.words[..units.len()];
        words.fill([0; 8]);
        units.fill(0);
        while !self.is_done {
            let rest = self.matches.docs()[self.taken..]
                .iter()
                .zip(&self.matches.scores[self.taken..]);
            for (taken, (doc, score)) in rest.enumerate() {
                let index = (*doc as usize / 64).wrapping_sub(first);
                let Some(word) = words.get_mut(index) else {
                    return self.taken += taken;
                };
                word[*doc as usize / 8 % 8] |= 1 << (doc % 8);
                units[index] = units[index].max(units_above((score * scale) as f32));
            }
            (self.taken, self.is_done) = (0, !clause.next(floor, &mut self.matches));
        }
    }
}

/// Each lane's units if its bit is set, and else `otherwise`.
#[inline(always)]
fn where_set<S: Simd>(simd: S, word: Word, units: u8x64<S>, otherwise: u8x64<S>) -> u8x64<S> {
    mask8x64::from_bitmask(simd, u64::from_le_bytes(word)).select(units, otherwise)
}

impl Sieve {
    /// `bounds_after` has, for each clause, the summed bounds of the later ones.
    pub(super) fn new(documents: u32, clauses: &[BoxedScorer<'_>], bounds_after: &[f64]) -> Self {
        // Subtracting from the total instead would lose small bounds beside a heavily boosted one.
        let (mut others_bounds, mut before) = (bounds_after.to_vec(), 0.0);
        for (others, clause) in others_bounds.iter_mut().zip(clauses) {
            *others += before;
            before += clause.bound();
        }
        let stride = (WORDS_OF_ALL_CLAUSES / clauses.len())
            .min(documents.div_ceil(64) as usize)
            .clamp(1, STRIP_WORDS);
        let stream = || {
            Box::new(Stream {
                matches: Matches::new(),
                taken: 0,
                is_done: false,
                words: vec![[0; 8]; stride],
            })
        };
        Self {
            documents,
            others_bounds,
            next_word: 0,
            stride,
            units: vec![0; stride * clauses.len()],
            weak_units: vec![0; clauses.len()],
            streams: clauses
                .iter()
                .map(|clause| clause.as_bitmap().is_none().then(stream))
                .collect(),
            words: Vec::with_capacity(stride),
            masks: Vec::with_capacity(stride),
            sums: Vec::new(),
            first_word: 0,
            given: 0,
        }
    }

    /// Gives the next candidates, each with score 0.
    pub(super) fn next(
        &mut self,
        clauses: &mut [BoxedScorer<'_>],
        rule: Rule,
        out: &mut Matches,
    ) -> bool {
        dispatch!(simd => next(simd, self, clauses, rule, out))
    }

    #[inline(always)]
    fn sift_strip<S: Simd>(&mut self, simd: S, clauses: &mut [BoxedScorer<'_>], rule: Rule) {
        let (first, words) = (self.next_word, self.documents.div_ceil(64) as usize);
        let len = first
            .max(FIRST_STRIP_WORDS)
            .min(self.stride)
            .min(words - first);
        (self.first_word, self.next_word, self.given) = (first, first + len, 0);
        let (scale, least) = match rule.floor > 1e-30 {
            true => (f64::from(FLOOR_UNITS) / rule.floor, FLOOR_UNITS),
            false => (0.0, 1),
        };
        let mut is_tiered = false;
        let (mut totals, mut alive) = ([0u8; STRIP_WORDS], [u64::MAX; STRIP_WORDS]);
        for (index, (clause, units)) in clauses
            .iter_mut()
            .zip(self.units.chunks_mut(self.stride))
            .enumerate()
        {
            let (units, others_bound) = (&mut units[..len], self.others_bounds[index]);
            if let Some(stream) = &mut self.streams[index] {
                stream.write_strip(clause, rule.floor - others_bound, scale, first, units);
            } else if let Some(term) = clause.as_bitmap() {
                term.context.quantise_bounds(
                    term.curve,
                    scale,
                    &term.bitmap.word_bounds[first..],
                    units,
                );
                term.context.quantise_bounds(
                    term.curve,
                    scale,
                    &[term.bitmap.weak_bound],
                    &mut self.weak_units[index..=index],
                );
                is_tiered |= !term.bitmap.strong_words.is_empty();
            }
            totals
                .iter_mut()
                .zip(units)
                .for_each(|(total, units)| *total = total.saturating_add(*units));
            if index < rule.required || others_bound < rule.floor {
                let own = strip(&self.streams[index], clause, first);
                alive[..len]
                    .iter_mut()
                    .zip(own)
                    .for_each(|(alive, word)| *alive &= u64::from_le_bytes(*word));
            }
        }
        self.words.resize(len, 0);
        let mut kept = 0;
        for (index, (total, alive)) in totals[..len].iter().zip(&alive).enumerate() {
            self.words[kept] = index as u8;
            kept += usize::from((*total >= least) & (*alive != 0));
        }
        self.words.truncate(kept);
        self.masks.clear();
        self.masks
            .extend(self.words.iter().map(|index| alive[usize::from(*index)]));
        if rule.required < clauses.len() || is_tiered {
            self.sift_documents(simd, clauses, least, false);
        }
        if rule.needed > rule.required.max(1) {
            self.sift_documents(simd, clauses, rule.needed.min(255) as u8, true);
        }
    }

    /// Clears the documents whose clauses have fewer than `least` units, or one each if `counting`.
    #[inline(always)]
    fn sift_documents<S: Simd>(
        &mut self,
        simd: S,
        clauses: &[BoxedScorer<'_>],
        least: u8,
        counting: bool,
    ) {
        self.sums.clear();
        self.sums.resize(self.words.len(), [0; 64]);
        for (number, (clause, units)) in clauses
            .iter()
            .zip(self.units.chunks(self.stride))
            .enumerate()
        {
            let own = strip(&self.streams[number], clause, self.first_word);
            let strong = (clause.as_bitmap().filter(|_| !counting))
                .and_then(|term| term.bitmap.strong_words.get(self.first_word..))
                .unwrap_or_default();
            let weak_units = u8x64::splat(simd, self.weak_units[number]);
            for (sums, index) in self.sums.iter_mut().zip(&self.words) {
                let index = usize::from(*index);
                let mut units = u8x64::splat(simd, if counting { 1 } else { units[index] });
                if let Some(strong) = strong.get(index) {
                    units = where_set(simd, *strong, units, units.min(weak_units));
                }
                let old = u8x64::load_array_ref(simd, sums);
                where_set(simd, own[index], old.saturating_add(units), old).store_array(sums);
            }
        }
        for (mask, sums) in self.masks.iter_mut().zip(&self.sums) {
            *mask &= u8x64::load_array_ref(simd, sums)
                .simd_ge(least)
                .to_bitmask();
        }
    }
}

/// A clause's bitmap from the strip's first word on.
#[inline(always)]
fn strip<'a>(
    stream: &'a Option<Box<Stream>>,
    clause: &'a BoxedScorer<'_>,
    first: usize,
) -> &'a [Word] {
    match stream {
        Some(stream) => &stream.words,
        None => clause
            .as_bitmap()
            .map_or(&[], |term| &term.bitmap.words[first..]),
    }
}

#[inline(always)]
fn next<S: Simd>(
    simd: S,
    sieve: &mut Sieve,
    clauses: &mut [BoxedScorer<'_>],
    rule: Rule,
    out: &mut Matches,
) -> bool {
    out.len = 0;
    loop {
        while let Some(&mask) = sieve.masks.get(sieve.given) {
            if mask != 0 {
                if out.len + mask.count_ones() as usize > BLOCK {
                    break;
                }
                let word = sieve.first_word + usize::from(sieve.words[sieve.given]);
                out.len += spill_word(simd, mask, word as u32 * 64, &mut out.docs[out.len..]);
            }
            sieve.given += 1;
        }
        if out.len >= 16 || sieve.next_word * 64 >= sieve.documents as usize {
            out.clear_scores();
            return out.len > 0;
        }
        sieve.sift_strip(simd, clauses, rule);
    }
}
