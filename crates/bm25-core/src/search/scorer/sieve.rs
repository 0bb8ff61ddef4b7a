//! Finds the documents that may reach a floor, 64 at a time.
//!
//! For a strip of documents, each clause gives a bitmap, and for each word of it a bound in one byte.
//! A long list has both stored. The bounds are summed for whole words first, and then, in the words
//! that pass, for each document over the clauses that it is in. A very common term has a bound for
//! each document too.

use fearless_simd::prelude::*;

use super::stream::Stream;
use super::tally::{STRIP_WORDS, Tally};
use super::units::Scale;
use super::{BitmapTerm, BoxedScorer, Context, ENOUGH_CANDIDATES, Matches};
use crate::bitmap::spill_word;
use crate::postings::{BLOCK, CLASSES, Word};
use crate::simd::dispatch;

/// In ascending order, strips start short, so that the floor has risen by the time that they are long.
const FIRST_STRIP_WORDS: usize = 8;
/// Bounds the memory of a query with very many clauses, in one group or spread over many. Only a
/// first strip's length is allowed beyond it, which takes about as much as a clause does anyway.
const WORDS_OF_ALL_CLAUSES: usize = 1 << 16;
/// In any order, a strip with many candidates gives about this many of its best first, and is then
/// sifted again with the floor that they set. Each such band is larger than the last.
const FIRST_BAND: u32 = 40;
/// How far above the floor sums can be told apart. A band needs that, and is likeliest in the first
/// strip. Later, finer units are worth more.
const FIRST_HEADROOM: f64 = 1.5;
const HEADROOM: f64 = 1.05;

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
    tally: Tally,
}

impl Sieve {
    /// `bounds_from` has, for each clause and then for none, its bound plus those of the later ones.
    pub(super) fn new(
        context: &Context<'_>,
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
        let documents = context.documents;
        let stride = (WORDS_OF_ALL_CLAUSES / context.clauses.get())
            .max(FIRST_STRIP_WORDS)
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
            tally: Tally::default(),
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
            while let Some((index, mask)) = self.tally.take(BLOCK - out.len) {
                let first = (self.strip.start + index) as u32 * 64;
                out.len += spill_word(simd, mask, first, &mut out.docs[out.len..]);
            }
            let is_full = out.len > 0 && !self.can_join_strips(out.len);
            if is_full || self.banded.is_none() && !self.advance(clauses, rule.floor) {
                out.clear_scores();
                return out.len > 0;
            }
            self.sift(simd, clauses, rule);
        }
    }

    /// Whether a few candidates should wait for those of the next strip, to be looked up with them.
    /// The first ones and a band must raise the floor at once, and a stream knows one strip only.
    #[inline(always)]
    fn can_join_strips(&self, candidates: usize) -> bool {
        // So few leave room for any word, which means that the strip has no more.
        const { assert!(ENOUGH_CANDIDATES + 64 <= BLOCK) };
        candidates < ENOUGH_CANDIDATES
            && self.strip.start > 0
            && self.banded.is_none()
            && self.streams.iter().all(Option::is_none)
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
        let is_first = self.band.is_some() && self.strip.start == 0;
        let headroom = if is_first { FIRST_HEADROOM } else { HEADROOM };
        let scale = Scale::new(rule.floor, self.bound, &self.others_bounds, headroom);
        let mut impact_totals = [0; STRIP_WORDS];
        self.sift_words(simd, clauses, rule, scale, &mut impact_totals);

        let (first, tally) = (self.strip.start, &mut self.tally);
        let rows = || {
            clauses
                .iter()
                .zip(&self.streams)
                .zip(self.units.chunks(self.stride + CLASSES))
        };
        if rule.needed > rule.required.max(1) {
            for ((clause, stream), _) in rows() {
                tally.add_words(simd, strip(stream, clause, first), &[1; STRIP_WORDS]);
            }
            tally.keep(simd, |_| rule.needed.min(255) as u8);
            tally.clear_sums();
        }
        // Impacts cost the most to read, so they wait until the other clauses have had their say.
        for ((clause, stream), units) in rows() {
            if clause
                .as_bitmap()
                .is_none_or(|term| term.bitmap.impacts.is_none())
            {
                tally.add_words(simd, strip(stream, clause, first), units);
            }
        }
        tally.keep(simd, |index| {
            scale.least.saturating_sub(impact_totals[index])
        });
        for ((clause, _), units) in rows() {
            if let Some(BitmapTerm { bitmap, .. }) = clause.as_bitmap()
                && let (Some(impacts), Some(class_units)) = (bitmap.impacts, units.last_chunk())
            {
                tally.add_documents(
                    simd,
                    #[inline(always)]
                    |index| {
                        let word = u64::from_le_bytes(bitmap.words[first + index]);
                        let rank = bitmap.word_rank(first + index);
                        impacts
                            .spread(simd, word, rank, class_units)
                            .min(units[index])
                    },
                );
            }
        }
        tally.keep(simd, |_| scale.least);

        match &mut self.band {
            Some(band) if tally.len() / 3 > *band => {
                let given = self.banded.get_or_insert_with(|| Box::new([0; _]));
                tally.keep_best(simd, scale.least, *band, given);
                *band *= 2;
            }
            _ => self.banded = None,
        }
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
        self.tally.start(simd, &totals, scale.least, &alive[..len]);
    }
}

#[inline(always)]
fn add_to(totals: &mut [u8], units: &[u8]) {
    for (total, units) in totals.iter_mut().zip(units) {
        *total = total.saturating_add(*units);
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

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::Bm25;
    use crate::memtable::Memtable;
    use crate::search::scorer::{Everything, GroupScorer, Purpose};

    #[test]
    fn many_small_groups_share_the_memory_of_one_large_one() {
        let (source, fault) = (Memtable::new(), Cell::new(None));
        let mut context =
            Context::new(&source, Bm25::default(), 1.0, Purpose::Rank, &fault).unwrap();
        context.documents = 1 << 20;
        let pair = || -> Vec<BoxedScorer<'_>> {
            let clause = || Box::new(Everything::new(context.documents));
            vec![clause(), clause()]
        };
        let group = || GroupScorer::new(&context, pair(), 0, 1, Vec::new(), false);
        let stride = || Sieve::new(&context, &pair(), &[0.0; 3], false).stride;
        let mut groups = vec![group()];
        assert_eq!(stride(), STRIP_WORDS);
        groups.resize_with(1000, group);
        assert!(2 * groups.len() * stride() <= WORDS_OF_ALL_CLAUSES);
    }
}
