//! Scores one term.

use super::context::{Context, Curve, Purpose};
use super::weighting::Split;
use super::{Found, Matches, Scorer, Weighting, mark_one_by_one};
use crate::bitmap::Bitmap;
use crate::postings::{BLOCK, Cursor, List, Located, Postings};
use crate::simd::dispatched;

/// How many blocks the first pass takes, when the best go first. Each later pass takes more.
const FIRST_PASS_BLOCKS: usize = 12;

pub(crate) struct TermScorer<'a> {
    context: &'a Context<'a>,
    /// Has every match, and scores each at least as high as it is.
    cursor: Cursor<'a>,
    curve: Curve,
    /// None if the list's scores are exact.
    correction: Option<Box<Correction<'a>>>,
    pass: Pass,
}

/// One run through the list, over the blocks whose bound codes are in a range.
struct Pass {
    next_block: usize,
    least_code: u8,
    /// None until the pass begins.
    greatest_code: Option<u8>,
    /// At least how many blocks this pass and those before it take.
    blocks: usize,
}

/// What it takes to weigh each occurrence by its field.
struct Correction<'a> {
    weighting: Weighting,
    whole: Cursor<'a>,
    minor: Cursor<'a>,
}

/// A term whose documents, and bounds on their scores, can be read 64 at a time.
pub(crate) struct BitmapTerm<'a> {
    pub(super) words: &'a [[u8; 8]],
    pub(super) word_bounds: &'a [u8],
    pub(super) context: &'a Context<'a>,
    pub(super) curve: Curve,
}

impl<'a> TermScorer<'a> {
    #[inline]
    pub(crate) fn new(
        context: &'a Context<'a>,
        postings: &'a Postings<'a>,
        base: f64,
        weight: f64,
        weighting: Weighting,
    ) -> Self {
        let curve = Curve {
            base,
            weight,
            largest_count: weighting.largest,
        };
        let whole = || Cursor::new(List::new(postings, context.documents));
        let minor = || Cursor::new(List::minor(postings, context.documents));
        let (cursor, is_exact) = match weighting.split {
            Some(Split {
                major: 0.0,
                is_exact,
                ..
            }) => (minor(), is_exact),
            _ => (whole(), weighting.is_uniform()),
        };
        let correction = (!is_exact).then(|| {
            Box::new(Correction {
                weighting,
                whole: whole(),
                minor: minor(),
            })
        });
        let pass = Pass {
            next_block: 0,
            least_code: 0,
            greatest_code: None,
            blocks: usize::MAX,
        };
        Self {
            context,
            cursor,
            curve,
            correction,
            pass,
        }
    }

    fn needs_scores(&self) -> bool {
        self.context.purpose == Purpose::Rank || self.correction.is_some()
    }

    /// The next block whose bound code is at most `code`.
    #[inline(always)]
    fn next_block(&mut self, code: u8) -> Option<usize> {
        let (list, pass) = (&self.cursor.list, &mut self.pass);
        loop {
            let greatest = match pass.greatest_code {
                Some(greatest) => greatest,
                None if pass.blocks >= list.blocks() / 2 => u8::MAX,
                None => list.code_of_best(pass.blocks).max(pass.least_code),
            };
            pass.greatest_code = Some(greatest);
            let block =
                list.next_block_within(pass.next_block, pass.least_code, greatest.min(code));
            pass.next_block = block.map_or(usize::MAX, |block| block + 1);
            if block.is_some() || greatest >= code {
                return block;
            }
            *pass = Pass {
                next_block: 0,
                least_code: greatest + 1,
                greatest_code: None,
                blocks: pass.blocks * 4,
            };
        }
    }
}

dispatched! {
    /// Replaces the list's scores with exact ones, and keeps the matches that reach the floor.
    fn correct(correction: &mut Correction<'_>, context: &Context<'_>, curve: Curve, floor: f64, matches: &mut Matches) {
        let Correction { weighting, whole, minor } = correction;
        let (mut located, mut outside) = (Located::new(), [0; BLOCK]);
        if weighting.split.is_some() {
            minor.locate(matches.docs(), &mut located);
            for (slot, rank) in located.slots.iter().zip(&located.ranks).take(located.len) {
                outside[usize::from(*slot)] = minor.list.frequency(*rank);
            }
        }
        whole.locate(matches.docs(), &mut located);
        matches.scores[..matches.len].fill(-1.0);
        for (slot, rank) in located.slots.iter().zip(&located.ranks).take(located.len) {
            let (slot, doc) = (usize::from(*slot), matches.docs[usize::from(*slot)]);
            let score = |tf| if tf > 0.0 { context.score(curve, tf, context.lengths.get(doc)) } else { -1.0 };
            if let Some(split) = weighting.split {
                let inside = whole.list.frequency(*rank).saturating_sub(outside[slot]);
                matches.scores[slot] = score(split.major * f64::from(inside) + split.minor * f64::from(outside[slot]));
                if split.is_exact || outside[slot] == 0 || matches.scores[slot] < floor {
                    continue;
                }
            }
            matches.scores[slot] = score(weighting.frequency(context, &whole.list, doc, *rank));
        }
        matches.retain(|_, score, _| score >= floor.max(0.0));
    }
}

impl Scorer for TermScorer<'_> {
    fn bound(&self) -> f64 {
        match self.cursor.list.len() {
            0 => 0.0,
            _ => self.context.bound(self.curve, self.cursor.list.bound()),
        }
    }

    fn cost(&self) -> u64 {
        self.cursor.list.len().into()
    }

    fn next(&mut self, floor: f64, out: &mut Matches) -> bool {
        next(self, floor, out)
    }

    fn probe(&mut self, docs: &[u32], floor: f64, out: &mut Found) {
        let Some(correction) = &mut self.correction else {
            return probe(self, docs, out);
        };
        let mut matches = Matches::new();
        matches.fill(docs.iter().copied());
        correct(correction, self.context, self.curve, floor, &mut matches);
        out.copy_tagged(&matches);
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

    fn allow_any_order(&mut self) {
        self.pass.blocks = FIRST_PASS_BLOCKS;
    }

    fn prefers_marking(&self) -> bool {
        self.cursor.list.is_bitmap() && self.correction.is_none()
    }

    fn mark(&mut self, set: &mut Bitmap) {
        match self.correction {
            None => self.cursor.list.mark(set, &mut [0; _]),
            Some(_) => mark_one_by_one(self, set),
        }
    }
}

dispatched! {
    fn next(term: &mut TermScorer<'_>, floor: f64, out: &mut Matches) -> bool {
        let Some(code) = term.context.largest_code(term.curve, floor) else {
            return false;
        };
        let mut frequencies = [0; BLOCK];
        while let Some(block) = term.next_block(code) {
            if term.needs_scores() {
                out.len = term.cursor.list.decode_within(block, code, &mut out.docs, &mut frequencies);
                term.context.score_block(term.curve, &out.docs[..out.len], &frequencies, &mut out.scores);
                out.retain_from(floor);
            } else {
                out.len = term.cursor.list.decode_docs(block, &mut out.docs);
                out.scores[..out.len].fill(0.0);
            }
            if let Some(correction) = term.correction.as_mut().filter(|_| out.len > 0) {
                correct(correction, term.context, term.curve, floor, out);
            }
            if out.len > 0 {
                return true;
            }
        }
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
        let (mut found, mut frequencies) = ([0; BLOCK], [0; BLOCK]);
        term.cursor.list.frequencies(&located.ranks[..out.len], &mut frequencies);
        let mut found_docs = docs;
        if out.len < docs.len() {
            found.iter_mut().zip(out.slots()).for_each(|(doc, slot)| *doc = docs[usize::from(*slot)]);
            found_docs = &found[..out.len];
        }
        term.context.score_block(term.curve, found_docs, &frequencies, &mut out.scores);
    }
}
