//! Scores one term.

use super::context::{Context, Curve, Purpose};
use super::{Found, Matches, Scorer, Weighting, mark_one_by_one};
use crate::bitmap::Bitmap;
use crate::postings::{BLOCK, Cursor, List, Located};
use crate::simd::dispatched;

pub(crate) struct TermScorer<'a> {
    context: &'a Context<'a>,
    cursor: Cursor<'a>,
    curve: Curve,
    weighting: Weighting,
    next_block: usize,
}

/// A term whose documents, and bounds on their scores, can be read 64 at a time.
pub(crate) struct BitmapTerm<'a> {
    pub(super) words: &'a [[u8; 8]],
    pub(super) word_bounds: &'a [u8],
    pub(super) context: &'a Context<'a>,
    pub(super) curve: Curve,
}

impl<'a> TermScorer<'a> {
    pub(crate) fn new(
        context: &'a Context<'a>,
        list: List<'a>,
        base: f64,
        weight: f64,
        weighting: Weighting,
    ) -> Self {
        let curve = Curve {
            base,
            weight,
            largest_count: weighting.largest,
        };
        Self {
            context,
            cursor: Cursor::new(list),
            curve,
            weighting,
            next_block: 0,
        }
    }

    fn needs_scores(&self) -> bool {
        self.context.purpose == Purpose::Rank || !self.weighting.is_uniform()
    }

    /// A posting's score by the weights of its fields, or a negative number if none has any.
    #[inline(always)]
    fn weighted_score(&self, doc: u32, rank: u32) -> f64 {
        let tf = self
            .weighting
            .frequency(self.context, &self.cursor.list, doc, rank);
        if tf > 0.0 {
            self.context
                .score(self.curve, tf, self.context.lengths.get(doc))
        } else {
            -1.0
        }
    }
}

impl Scorer for TermScorer<'_> {
    fn bound(&self) -> f64 {
        self.context.bound(self.curve, self.cursor.list.bound())
    }

    fn cost(&self) -> u64 {
        self.cursor.list.len().into()
    }

    fn next(&mut self, floor: f64, out: &mut Matches) -> bool {
        next(self, floor, out)
    }

    fn probe(&mut self, docs: &[u32], _floor: f64, out: &mut Found) {
        probe(self, docs, out);
    }

    fn as_bitmap(&self) -> Option<BitmapTerm<'_>> {
        let List {
            words, word_bounds, ..
        } = self.cursor.list;
        (!words.is_empty()).then_some(BitmapTerm {
            words,
            word_bounds,
            context: self.context,
            curve: self.curve,
        })
    }

    fn prefers_marking(&self) -> bool {
        self.cursor.list.is_bitmap() && self.weighting.is_uniform()
    }

    fn mark(&mut self, set: &mut Bitmap) {
        if self.weighting.is_uniform() {
            self.cursor.list.mark(set, &mut [0; _]);
        } else {
            mark_one_by_one(self, set);
        }
    }
}

dispatched! {
    fn next(term: &mut TermScorer<'_>, floor: f64, out: &mut Matches) -> bool {
        let (context, list) = (term.context, &term.cursor.list);
        let Some(code) = context.largest_code(term.curve, floor) else {
            return false;
        };
        let mut frequencies = [0; BLOCK];
        while let Some(block) = list.next_block_within(term.next_block, code) {
            term.next_block = block + 1;
            out.len = list.decode_docs(block, &mut out.docs);
            if term.needs_scores() {
                list.decode_frequencies(block, &mut frequencies);
                context.score_block(term.curve, &out.docs[..out.len], &frequencies, &mut out.scores);
                if !term.weighting.is_uniform() {
                    out.number_tags((block * BLOCK) as u32);
                }
                out.retain_from(floor);
            } else {
                out.scores[..out.len].fill(0.0);
            }
            if !term.weighting.is_uniform() {
                for index in 0..out.len {
                    out.scores[index] = term.weighted_score(out.docs[index], out.tags[index]);
                }
                out.retain(|_, score, _| score >= floor.max(0.0));
            }
            if out.len > 0 {
                return true;
            }
        }
        term.next_block = list.blocks();
        false
    }
}

dispatched! {
    fn probe(term: &mut TermScorer<'_>, docs: &[u32], out: &mut Found) {
        let mut located = Located::new();
        match term.needs_scores() {
            true => term.cursor.locate(docs, &mut located),
            false => term.cursor.find(docs, &mut located),
        }
        (out.len, out.slots) = (located.len, located.slots);
        if out.len == 0 || !term.needs_scores() {
            return out.scores[..out.len].fill(0.0);
        }
        let hits = located.slots.iter().zip(&located.ranks).take(located.len);
        let (context, list) = (term.context, &term.cursor.list);
        if term.weighting.is_uniform() {
            let (mut found, mut frequencies) = ([0; BLOCK], [0; BLOCK]);
            for ((slot, rank), (doc, tf)) in hits.zip(found.iter_mut().zip(&mut frequencies)) {
                (*doc, *tf) = (docs[usize::from(*slot)], list.frequency(*rank));
            }
            return context.score_block(term.curve, &found[..out.len], &frequencies, &mut out.scores);
        }
        out.len = 0;
        for (slot, rank) in hits {
            let score = term.weighted_score(docs[usize::from(*slot)], *rank);
            (out.slots[out.len], out.scores[out.len]) = (*slot, score);
            out.len += usize::from(score >= 0.0);
        }
    }
}
