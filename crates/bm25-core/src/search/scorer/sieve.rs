//! Finds the documents that may reach a floor, 64 at a time.
//!
//! For a strip of documents, each clause gives a bitmap, and for each word of it a bound in one byte.
//! A long list has both stored. The bounds are summed for whole words first, and then, in the words
//! that pass, for each document over the clauses that it is in.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use super::stream::Stream;
use super::units::Scale;
use super::{BoxedScorer, Matches};
use crate::bitmap::spill_word;
use crate::postings::{BLOCK, CLASSES, Word};
use crate::simd::dispatch;

/// In ascending order, strips start short, so that the floor has risen by the time that they are long.
const FIRST_STRIP_WORDS: usize = 8;
const STRIP_WORDS: usize = 256;
/// Bounds the memory of a query with very many clauses.
const WORDS_OF_ALL_CLAUSES: usize = 1 << 16;
/// In any order, a strip with many candidates gives about this many of its best first, and is then
/// sifted again with the floor that they set. Each such band is larger than the last.
const FIRST_BAND: u32 = 40;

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
    bound: f64,
    /// For each clause, the summed bounds of the others.
    others_bounds: Vec<f64>,
    /// For each clause that has no bitmap of its own.
    streams: Vec<Option<Box<Stream>>>,
    /// The longest strip.
    stride: usize,
    strip: std::ops::Range<usize>,
    /// None if candidates must ascend.
    band: Option<u32>,
    /// The documents of the strip that have been given, if it is to be sifted again.
    banded: Option<Box<[u64; STRIP_WORDS]>>,
    /// For each clause: the bound of each word of the strip, and then those of its classes.
    units: Vec<u8>,
    /// The words that have candidates, as indexes into the strip, with their bits and sums.
    words: Vec<u8>,
    masks: Vec<u64>,
    sums: Vec<[u8; 64]>,
    given: usize,
}

/// What one run over the clauses adds up.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// One for each clause.
    Counting,
    /// The clauses that have no impacts,
    WordBounds,
    /// and then the others.
    Impacts,
}

impl Sieve {
    /// `bounds_from` has, for each clause and then for none, its bound plus those of the later ones.
    pub(super) fn new(
        documents: u32,
        clauses: &[BoxedScorer<'_>],
        bounds_from: &[f64],
        is_any_order: bool,
    ) -> Self {
        // Subtracting from the total instead would lose small bounds beside a heavily boosted one.
        let (mut others_bounds, mut before) = (bounds_from[1..].to_vec(), 0.0);
        for (others, clause) in others_bounds.iter_mut().zip(clauses) {
            *others += before;
            before += clause.bound();
        }
        let stride = (WORDS_OF_ALL_CLAUSES / clauses.len())
            .min(documents.div_ceil(64) as usize)
            .clamp(1, STRIP_WORDS);
        let stream =
            |clause: &BoxedScorer<'_>| clause.as_bitmap().is_none().then(|| Stream::new(stride));
        Self {
            documents,
            bound: bounds_from[0],
            others_bounds,
            streams: clauses.iter().map(stream).collect(),
            stride,
            strip: 0..0,
            band: is_any_order.then_some(FIRST_BAND),
            banded: None,
            units: vec![0; (stride + CLASSES) * clauses.len()],
            words: Vec::with_capacity(stride),
            masks: Vec::with_capacity(stride),
            sums: Vec::new(),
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
        dispatch!(simd => self.fill(simd, clauses, rule, out))
    }

    /// What knows a clause's scores of the candidates last given, unless it has a bitmap.
    #[inline(always)]
    pub(super) fn stream(&self, clause: usize) -> Option<&Stream> {
        self.streams[clause].as_deref()
    }

    #[cfg_attr(optimised, inline(always))]
    fn fill<S: Simd>(
        &mut self,
        simd: S,
        clauses: &mut [BoxedScorer<'_>],
        rule: Rule,
        out: &mut Matches,
    ) -> bool {
        out.len = 0;
        loop {
            while let Some(&mask) = self.masks.get(self.given) {
                if out.len + mask.count_ones() as usize > BLOCK {
                    break;
                }
                let word = self.strip.start + usize::from(self.words[self.given]);
                out.len += spill_word(simd, mask, word as u32 * 64, &mut out.docs[out.len..]);
                self.given += 1;
            }
            if out.len > 0 || self.banded.is_none() && !self.advance(clauses, rule.floor) {
                out.clear_scores();
                return out.len > 0;
            }
            self.sift(simd, clauses, rule);
        }
    }

    /// Moves to the next strip, if there is one.
    #[inline(always)]
    fn advance(&mut self, clauses: &mut [BoxedScorer<'_>], floor: f64) -> bool {
        let (first, words) = (self.strip.end, self.documents.div_ceil(64) as usize);
        let longest = self
            .band
            .map_or(first.max(FIRST_STRIP_WORDS), |_| STRIP_WORDS);
        let len = longest.min(self.stride).min(words - first);
        self.strip = first..first + len;
        for ((stream, clause), others_bound) in self
            .streams
            .iter_mut()
            .zip(clauses)
            .zip(&self.others_bounds)
        {
            if let Some(stream) = stream.as_mut().filter(|_| len > 0) {
                stream.advance(clause, floor - others_bound, first, len);
            } else if let Some(term) = clause.as_bitmap() {
                term.bitmap
                    .prefetch(first + len..words.min(first + 2 * len));
            }
        }
        len > 0
    }

    /// Finds the candidates of the strip that have not been given.
    #[cfg_attr(optimised, inline(always))]
    fn sift<S: Simd>(&mut self, simd: S, clauses: &[BoxedScorer<'_>], rule: Rule) {
        let is_ranking = self.band.is_some() && self.strip.start == 0;
        let headroom = if is_ranking { 1.5 } else { 1.05 };
        let scale = Scale::new(rule.floor, self.bound, &self.others_bounds, headroom);
        let mut impact_totals = [0; STRIP_WORDS];
        self.sift_words(simd, clauses, rule, scale, &mut impact_totals);
        if rule.needed > rule.required.max(1) {
            self.add_units(simd, clauses, Pass::Counting);
            self.keep_words(simd, |_| rule.needed.min(255) as u8);
        }
        // Impacts cost the most to read, so they wait until the other clauses have had their say.
        self.add_units(simd, clauses, Pass::WordBounds);
        self.keep_words(simd, |index| {
            scale.least.saturating_sub(impact_totals[index])
        });
        self.add_units(simd, clauses, Pass::Impacts);
        self.keep_words(simd, |_| scale.least);
        self.take_band(simd, scale.least);
        self.given = 0;
    }

    /// Keeps the words whose bounds reach the floor, and sums those of the clauses that have impacts.
    #[cfg_attr(optimised, inline(always))]
    fn sift_words<S: Simd>(
        &mut self,
        simd: S,
        clauses: &[BoxedScorer<'_>],
        rule: Rule,
        scale: Scale,
        impact_totals: &mut [u8; STRIP_WORDS],
    ) {
        let (first, len) = (self.strip.start, self.strip.len());
        let mut totals = [0u8; STRIP_WORDS];
        let mut alive = [u64::MAX; STRIP_WORDS];
        if let Some(given) = &self.banded {
            alive
                .iter_mut()
                .zip(given.iter())
                .for_each(|(alive, given)| *alive = !given);
        }
        let all_units = self.units.chunks_mut(self.stride + CLASSES);
        for (number, (clause, units)) in clauses.iter().zip(all_units).enumerate() {
            let (units, class_units) = units.split_at_mut(self.stride);
            let (others_bound, stream) = (self.others_bounds[number], &self.streams[number]);
            if let Some(stream) = stream {
                scale
                    .of(others_bound)
                    .quantise(&stream.words, &stream.best, &mut units[..len]);
            } else if let Some(term) = clause.as_bitmap() {
                let (bitmap, scale) = (term.bitmap, scale.of(others_bound));
                (term.context).quantise_bounds(
                    term.curve,
                    scale,
                    &bitmap.word_bounds[first..],
                    &mut units[..len],
                );
                if let Some(impacts) = bitmap.impacts {
                    add_to(impact_totals, &units[..len]);
                    (term.context).quantise_bounds(term.curve, scale, impacts.bounds, class_units);
                }
            }
            add_to(&mut totals, &units[..len]);
            if number < rule.required || others_bound < rule.floor {
                for (alive, word) in alive[..len].iter_mut().zip(strip(stream, clause, first)) {
                    *alive &= u64::from_le_bytes(*word);
                }
            }
        }
        self.words.resize(len, 0);
        self.masks.resize(len, 0);
        let mut kept = 0;
        for (run, totals) in totals.as_chunks::<64>().0.iter().enumerate() {
            let mut passing = u8x64::load_array_ref(simd, totals)
                .simd_ge(scale.least)
                .to_bitmask();
            while passing != 0 {
                let index = run * 64 + passing.trailing_zeros() as usize;
                (self.words[kept], self.masks[kept]) = (index as u8, alive[index]);
                kept += usize::from(alive[index] != 0);
                passing &= passing - 1;
            }
        }
        self.words.truncate(kept);
        self.masks.truncate(kept);
    }

    /// Adds some clauses to the sums of their documents.
    #[cfg_attr(optimised, inline(always))]
    fn add_units<S: Simd>(&mut self, simd: S, clauses: &[BoxedScorer<'_>], pass: Pass) {
        if pass != Pass::Impacts {
            self.sums.clear();
            self.sums.resize(self.words.len(), [0; 64]);
        }
        let all_units = self.units.chunks(self.stride + CLASSES);
        for ((clause, stream), units) in clauses.iter().zip(&self.streams).zip(all_units) {
            let bitmap = clause.as_bitmap().map(|term| term.bitmap);
            let own = strip(stream, clause, self.strip.start);
            let rows = self
                .sums
                .iter_mut()
                .zip(self.words.iter().map(|index| usize::from(*index)));
            match (
                pass,
                bitmap.and_then(|bitmap| Some((bitmap, bitmap.impacts?))),
            ) {
                (Pass::Counting, _) | (Pass::WordBounds, None) => {
                    for (sums, index) in rows {
                        let old = u8x64::load_array_ref(simd, sums);
                        let new = old.saturating_add(if pass == Pass::Counting {
                            1
                        } else {
                            units[index]
                        });
                        mask8x64::from_bitmask(simd, u64::from_le_bytes(own[index]))
                            .select(new, old)
                            .store_array(sums);
                    }
                }
                (Pass::Impacts, Some((bitmap, impacts))) => {
                    for (sums, index) in rows {
                        let (word, rank) = (
                            u64::from_le_bytes(own[index]),
                            bitmap.word_rank(self.strip.start + index),
                        );
                        let spread =
                            impacts.spread(simd, word, rank, units.last_chunk().unwrap_or(&[0; _]));
                        spread
                            .min(units[index])
                            .saturating_add(u8x64::load_array_ref(simd, sums))
                            .store_array(sums);
                    }
                }
                _ => {}
            }
        }
    }

    /// Clears the documents whose sums are below the least for their word, and drops empty words.
    #[cfg_attr(optimised, inline(always))]
    fn keep_words<S: Simd>(&mut self, simd: S, least: impl Fn(usize) -> u8) {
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

    /// If the candidates are many, keeps only the best, and leaves the strip to be sifted again.
    #[cfg_attr(optimised, inline(always))]
    fn take_band<S: Simd>(&mut self, simd: S, mut least: u8) {
        let count: u32 = self.masks.iter().map(|mask| mask.count_ones()).sum();
        let Some(band) = self.band.filter(|band| count / 3 > *band) else {
            return self.banded = None;
        };
        let mut most = u8::MAX;
        while least < most {
            let (middle, mut count) = (least + (most - least).div_ceil(2), 0);
            for (mask, sums) in self.masks.iter().zip(&self.sums) {
                count += (mask & reaching(simd, sums, middle)).count_ones();
            }
            (least, most) = if count >= band {
                (middle, most)
            } else {
                (least, middle - 1)
            };
        }
        let given = self.banded.get_or_insert_with(|| Box::new([0; _]));
        let mut room = 3 * band;
        for ((mask, sums), index) in self.masks.iter_mut().zip(&self.sums).zip(&self.words) {
            *mask &= if room > 0 {
                reaching(simd, sums, least)
            } else {
                0
            };
            room = room.saturating_sub(mask.count_ones());
            given[usize::from(*index)] |= *mask;
        }
        self.band = Some(2 * band);
    }
}

#[inline(always)]
fn add_to(totals: &mut [u8], units: &[u8]) {
    for (total, units) in totals.iter_mut().zip(units) {
        *total = total.saturating_add(*units);
    }
}

#[cfg_attr(optimised, inline(always))]
fn reaching<S: Simd>(simd: S, sums: &[u8; 64], least: u8) -> u64 {
    u8x64::load_array_ref(simd, sums)
        .simd_ge(least)
        .to_bitmask()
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
