//! Scores one term.

use fearless_simd::Simd;

use super::context::{Context, Curve, Purpose};
use super::weighting::Split;
use super::{BoxedScorer, Found, Matches, Scorer, Weighting, mark_one_by_one};
use crate::bitmap::Bitmap;
use crate::picks::Picks;
use crate::postings::{BLOCK, Cursor, Dense, List, Postings, bound};
use crate::simd::{LANES, dispatch};

/// How many blocks the first pass takes, when the best go first. Each later pass takes more.
const FIRST_PASS_BLOCKS: usize = 8;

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
    pub(super) bitmap: &'a Dense<'a>,
    pub(super) context: &'a Context<'a>,
    pub(super) curve: Curve,
}

impl BitmapTerm<'_> {
    /// Each score, plus the most that the term gives any document of the same word.
    #[inline(always)]
    pub(super) fn with_word_bounds(&self, matches: &Matches) -> [f64; BLOCK] {
        let (mut codes, mut sums) = ([0; BLOCK], matches.scores);
        for (code, doc) in codes.iter_mut().zip(matches.docs()) {
            let found = self.bitmap.word_bounds.get(*doc as usize / 64);
            *code = found.copied().unwrap_or(bound::NO_POSTINGS);
        }
        let runs = (sums.as_chunks_mut::<LANES>().0.iter_mut()).zip(codes.as_chunks::<LANES>().0);
        for (sums, codes) in runs.take(matches.len.div_ceil(LANES)) {
            for lane in 0..LANES {
                sums[lane] += self.context.bound(self.curve, codes[lane]);
            }
        }
        sums
    }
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

/// Replaces the list's scores with exact ones, and keeps the matches that reach the floor.
#[cfg_attr(optimised, inline(always))]
fn correct<S: Simd>(
    simd: S,
    correction: &mut Correction<'_>,
    context: &Context<'_>,
    curve: Curve,
    floor: f64,
    matches: &mut Matches,
) {
    let Correction {
        weighting,
        whole,
        minor,
    } = correction;
    let (mut ranks, mut outside) = ([0; BLOCK], [0; BLOCK]);
    if weighting.split.is_some() {
        let found = minor.locate(simd, matches.docs(), &mut ranks);
        found.for_each(|nth, index| outside[index] = minor.list.frequency(ranks[nth]));
    }
    let found = whole.locate(simd, matches.docs(), &mut ranks);
    found.compress(simd, &mut outside);
    matches.keep(simd, found);
    for index in 0..matches.len {
        let (doc, rank, outside) = (matches.docs[index], ranks[index], outside[index]);
        let score = |tf| {
            if tf > 0.0 {
                context.score(curve, tf, context.lengths.get(doc))
            } else {
                -1.0
            }
        };
        if let Some(split) = weighting.split {
            let inside = whole.list.frequency(rank).saturating_sub(outside);
            matches.scores[index] =
                score(split.major * f64::from(inside) + split.minor * f64::from(outside));
            if split.is_exact || outside == 0 || matches.scores[index] < floor {
                continue;
            }
        }
        matches.scores[index] = score(weighting.frequency(simd, context, &whole.list, doc, rank));
    }
    matches.retain_from(simd, floor.max(0.0));
}

impl Correction<'_> {
    fn apply(&mut self, context: &Context<'_>, curve: Curve, floor: f64, matches: &mut Matches) {
        dispatch!(simd => correct(simd, self, context, curve, floor, matches));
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
        self.next_among(&mut [], floor, out)
    }

    fn next_among(
        &mut self,
        others: &mut [BoxedScorer<'_>],
        floor: f64,
        out: &mut Matches,
    ) -> bool {
        dispatch!(simd => next(simd, self, others, floor, out))
    }

    fn narrow(&mut self, docs: &[u32]) -> Picks {
        dispatch!(simd => self.cursor.find(simd, docs))
    }

    fn probe(&mut self, docs: &[u32], floor: f64, out: &mut Found) {
        let Some(correction) = &mut self.correction else {
            return dispatch!(simd => probe(simd, self, docs, out));
        };
        let mut matches = Matches::new();
        matches.fill(docs.iter().copied());
        correction.apply(self.context, self.curve, floor, &mut matches);
        out.copy_tagged(&matches);
    }

    fn as_bitmap(&self) -> Option<BitmapTerm<'_>> {
        self.cursor.list.is_bitmap().then_some(BitmapTerm {
            bitmap: &self.cursor.list.bitmap,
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

#[cfg_attr(optimised, inline(always))]
fn next<S: Simd>(
    simd: S,
    term: &mut TermScorer<'_>,
    others: &mut [BoxedScorer<'_>],
    floor: f64,
    out: &mut Matches,
) -> bool {
    let Some(code) = term.context.largest_code(term.curve, floor) else {
        return false;
    };
    // With a floor that most postings reach, looking them up in a list of gaps is not spared by
    // scoring them first.
    let lenient_code = bound::code_at_most(1.2);
    let mut frequencies = [0; BLOCK];
    while let Some(block) = term.next_block(code) {
        let list = &term.cursor.list;
        list.prefetch(block + 2);
        if term.needs_scores() {
            out.len = list.decode_within(simd, block, code, &mut out.docs, &mut frequencies);

            for other in &mut *others {
                let is_worthwhile = match other.as_bitmap() {
                    Some(_) => other.cost() < u64::from(term.context.documents / 2),
                    None => code >= lenient_code,
                };
                if is_worthwhile && out.len > 0 {
                    let picks = other.narrow(out.docs());
                    picks.compress(simd, &mut out.docs);
                    picks.compress(simd, &mut frequencies);
                    out.len = picks.len();
                }
            }

            term.context
                .keep_reaching(simd, term.curve, &frequencies, floor, out);
        } else {
            out.len = list.decode_docs(simd, block, &mut out.docs);
            out.clear_scores();
        }
        if let Some(correction) = term.correction.as_mut().filter(|_| out.len > 0) {
            correction.apply(term.context, term.curve, floor, out);
        }
        if out.len > 0 {
            return true;
        }
    }
    false
}

#[cfg_attr(optimised, inline(always))]
fn probe<S: Simd>(simd: S, term: &mut TermScorer<'_>, docs: &[u32], out: &mut Found) {
    if !term.needs_scores() {
        out.picks = term.cursor.find(simd, docs);
        return;
    }
    let mut ranks = [0; BLOCK];
    out.picks = term.cursor.locate(simd, docs, &mut ranks);
    let len = out.picks.len();
    if len == 0 {
        return;
    }
    let mut frequencies = [0; BLOCK];
    term.cursor
        .list
        .frequencies(simd, &ranks[..len], &mut frequencies);
    let mut found = docs;
    if len < docs.len() {
        out.picks.for_each(|nth, index| ranks[nth] = docs[index]);
        found = &ranks[..len];
    }
    term.context
        .score_block(term.curve, found, &frequencies, &mut out.scores);
}
