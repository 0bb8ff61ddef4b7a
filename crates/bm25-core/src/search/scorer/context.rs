//! What all of the scorers of one part share, the BM25 formula included.

use std::cell::{Cell, OnceCell};

use fearless_simd::Simd;

use super::Matches;
use super::units::{Units, units_above};
use crate::fields::{FieldSpan, decode_spans};
use crate::lengths::Lengths;
use crate::postings::BLOCK;
use crate::postings::bound::{self, Reference};
use crate::search::request::Bm25;
use crate::simd::LANES;
use crate::source::Source;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Rank,
    /// Scores are not read, so they need not be computed.
    Count,
}

pub(crate) struct Context<'a> {
    source: &'a dyn Source,
    pub(crate) documents: u32,
    pub(crate) lengths: Lengths<'a>,
    pub(super) purpose: Purpose,
    pub(super) has_field_spans: bool,
    /// `k1 * (1 - b)`
    a: f64,
    /// `k1 * b / avgdl`
    b: f64,
    penalty_scale: f64,
    /// How many clauses all of the groups have. Their sieves share one allowance of memory.
    pub(super) clauses: Cell<usize>,
    fields: OnceCell<Vec<(String, usize)>>,
    /// Damage met while scoring, which voids the whole search.
    fault: &'a Cell<Option<Error>>,
}

/// How a term's or a phrase's frequency becomes its score: from `base` up towards `base + weight`.
#[derive(Clone, Copy)]
pub(super) struct Curve {
    pub(super) base: f64,
    pub(super) weight: f64,
    /// The most that one occurrence can count for.
    pub(super) largest_count: f64,
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        source: &'a dyn Source,
        bm25: Bm25,
        average_length: f64,
        purpose: Purpose,
        fault: &'a Cell<Option<Error>>,
    ) -> Result<Self> {
        let (a, b) = (
            bm25.k1() * (1.0 - bm25.b()),
            bm25.k1() * bm25.b() / average_length,
        );
        Ok(Self {
            source,
            documents: source.documents(),
            lengths: source.lengths()?,
            purpose,
            has_field_spans: source.has_field_spans(),
            a,
            b,
            penalty_scale: Reference::new(source.documents(), source.tokens()).scale(a, b),
            clauses: Cell::new(0),
            fields: OnceCell::new(),
            fault,
        })
    }

    pub(crate) fn major_field(&self) -> Option<usize> {
        self.source.major_field()
    }

    /// The name and number of each field that a document may have, by name.
    pub(crate) fn fields(&self) -> Result<&[(String, usize)]> {
        if let Some(fields) = self.fields.get() {
            return Ok(fields);
        }
        let mut fields: Vec<_> = self.source.field_names()?.into_iter().zip(0..).collect();
        if !self.has_field_spans {
            // Any other name is left from a removed document, and must lend no phrase its weight.
            fields.truncate(1);
        }
        fields.sort_unstable();
        Ok(self.fields.get_or_init(|| fields))
    }

    #[inline]
    pub(super) fn field_spans(&self, doc: u32) -> impl Iterator<Item = FieldSpan> {
        let row = self
            .source
            .field_spans(doc)
            .map_err(|error| self.fault.set(Some(error)));
        decode_spans(row.unwrap_or_default(), self.lengths.get(doc))
    }

    /// Every score comes from here, so that all ways to it give the same bits.
    #[inline(always)]
    pub(super) fn score(&self, curve: Curve, tf: f64, length: u32) -> f64 {
        // A signed conversion is one instruction, and lengths are far below 2^31.
        let length = f64::from(length as i32 & i32::MAX);
        curve.base + curve.weight * (tf / (tf + (self.a + self.b * length)))
    }

    /// Scores documents as if every occurrence counted for the most.
    #[inline(always)]
    pub(super) fn score_block(
        &self,
        curve: Curve,
        docs: &[u32],
        frequencies: &[u32; BLOCK],
        scores: &mut [f64; BLOCK],
    ) {
        let mut lengths = [0; BLOCK];
        self.lengths.gather(docs, &mut lengths);
        let inputs = frequencies
            .as_chunks::<LANES>()
            .0
            .iter()
            .zip(lengths.as_chunks::<LANES>().0);
        let runs = scores.as_chunks_mut::<LANES>().0.iter_mut().zip(inputs);
        for (scores, (frequencies, lengths)) in runs.take(docs.len().div_ceil(LANES)) {
            for lane in 0..LANES {
                let tf = curve.largest_count * f64::from((frequencies[lane] as i32).max(1));
                scores[lane] = self.score(curve, tf, lengths[lane]);
            }
        }
    }

    /// Scores matches as [`score_block`](Self::score_block) does, and drops those below the floor.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn keep_reaching<S: Simd>(
        &self,
        simd: S,
        curve: Curve,
        frequencies: &[u32; BLOCK],
        floor: f64,
        matches: &mut Matches,
    ) {
        self.score_block(
            curve,
            &matches.docs[..matches.len],
            frequencies,
            &mut matches.scores,
        );
        matches.retain_from(simd, floor);
    }

    /// The most that a block with this bound code can score.
    #[inline(always)]
    pub(super) fn bound(&self, curve: Curve, code: u8) -> f64 {
        curve.base
            + curve.weight * curve.largest_count
                / (curve.largest_count + f64::from(bound::penalty(code)) * self.penalty_scale)
    }

    /// For each code, more than its [bound](Self::bound) in units, or else 255.
    #[inline(always)]
    pub(super) fn quantise_bounds(
        &self,
        curve: Curve,
        scale: Units,
        codes: &[u8],
        units: &mut [u8],
    ) {
        let [base, weight] = [curve.base - scale.base, curve.weight]
            .map(|score| (score * scale.per_score).min(1e30) as f32);
        // Its cap is far below the weight's, so that a capped weight still gives 255.
        let penalty_scale = (self.penalty_scale / curve.largest_count).min(1e20) as f32;
        for (units, code) in units.iter_mut().zip(codes) {
            let bound = base + weight / (1.0 + bound::penalty(*code) * penalty_scale);
            let rounded_up = units_above(bound);
            *units = if *code == bound::NO_POSTINGS {
                0
            } else {
                rounded_up
            };
        }
    }

    /// The largest bound code of a block that may reach the floor.
    #[inline(always)]
    pub(super) fn largest_code(&self, curve: Curve, floor: f64) -> Option<u8> {
        if floor <= curve.base {
            return Some(u8::MAX);
        }
        let penalty = curve.weight / (floor - curve.base) - 1.0;
        (penalty >= 0.0).then(|| {
            bound::code_at_most((penalty * curve.largest_count / self.penalty_scale) as f32)
        })
    }
}
