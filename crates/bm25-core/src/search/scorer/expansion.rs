//! Scores a prefix or a fuzzy word, for which each document counts its best term.

use super::context::{Context, Curve};
use super::{Found, Matches, Scorer, TermScorer, Weighting, mark_one_by_one};
use crate::bitmap::Bitmap;
use crate::postings::BLOCK;
use crate::search::opened::Expanded;
use crate::simd::dispatch;

/// Reads one term's list after another, and leaves it to the caller to keep each document's best.
pub(crate) struct BestTerm<'a> {
    context: &'a Context<'a>,
    expanded: &'a Expanded<'a>,
    weight: f64,
    weighting: Weighting,
    next_list: usize,
    current: Option<TermScorer<'a>>,
}

impl<'a> BestTerm<'a> {
    pub(crate) fn new(
        context: &'a Context<'a>,
        expanded: &'a Expanded<'a>,
        weight: f64,
        weighting: Weighting,
    ) -> Self {
        Self {
            context,
            expanded,
            weight,
            weighting,
            next_list: 0,
            current: None,
        }
    }

    /// A term at this distance scores between this and twice this.
    fn step(&self, distance: u8) -> f64 {
        self.weight / f64::from(2 << distance)
    }

    fn term(&self, index: usize) -> TermScorer<'a> {
        let (distance, postings) = &self.expanded.lists[index];
        let step = self.step(*distance);
        TermScorer::new(self.context, postings, step, step, self.weighting.clone())
    }
}

impl Scorer for BestTerm<'_> {
    fn bound(&self) -> f64 {
        self.expanded
            .lists
            .first()
            .map_or(0.0, |(distance, _)| 2.0 * self.step(*distance))
    }

    fn cost(&self) -> u64 {
        self.expanded.len.into()
    }

    fn next(&mut self, floor: f64, out: &mut Matches) -> bool {
        while !self
            .current
            .as_mut()
            .is_some_and(|term| term.next(floor, out))
        {
            let Some((distance, postings)) = self.expanded.lists.get(self.next_list) else {
                return false;
            };
            let step = self.step(*distance);
            if 2.0 * step < floor {
                return false;
            }
            // Most terms are rare and out of reach, which one byte shows.
            let curve = Curve {
                base: step,
                weight: step,
                largest_count: self.weighting.largest,
            };
            self.current = None;
            if self.context.bound(curve, postings.bound()) >= floor {
                self.current
                    .insert(self.term(self.next_list))
                    .allow_any_order();
            }
            self.next_list += 1;
        }
        true
    }

    /// Asks every term, which suits a few documents.
    fn probe(&mut self, docs: &[u32], floor: f64, out: &mut Found) {
        let mut matches = Matches::new();
        matches.fill(docs.iter().copied());
        matches.retain(|doc, _| self.expanded.docs.contains(doc));
        matches.scores.fill(-1.0);
        for index in (0..self.expanded.lists.len()).take_while(|_| matches.len > 0) {
            self.term(index)
                .probe(&matches.docs[..matches.len], floor, out);
            out.picks.for_each(|nth, index| {
                matches.scores[index] = matches.scores[index].max(out.scores[nth])
            });
        }
        matches.retain(|_, score| score >= 0.0);
        out.copy_tagged(&matches);
    }

    fn may_repeat(&self) -> bool {
        self.next_list > 1
    }
}

/// The terms' lists merged into one, which can take part in a larger query.
pub(crate) struct Merged<'a> {
    terms: BestTerm<'a>,
    /// How many more lookups of one document in one term cost less than merging would.
    lookups_left: u64,
    merged: Option<MergedList>,
    next_rank: usize,
}

struct MergedList {
    docs: Vec<u32>,
    /// Negative for a document that does not match.
    scores: Vec<f64>,
    /// For each word of the bitmap, how many documents come before it.
    word_ranks: Vec<u32>,
}

impl MergedList {
    #[inline(always)]
    fn rank(&self, set: &Bitmap, doc: u32) -> Option<usize> {
        let index = doc as usize / 64;
        let below = || set.words[index] & ((1 << (doc % 64)) - 1);
        set.contains(doc)
            .then(|| (self.word_ranks[index] + below().count_ones()) as usize)
    }
}

/// Scores below the floor are left out.
#[inline(always)]
fn merge(terms: &mut BestTerm<'_>, floor: f64) -> MergedList {
    let (set, mut rank) = (&terms.expanded.docs, 0);
    let word_ranks = set
        .words
        .iter()
        .map(|word| {
            rank += word.count_ones();
            rank - word.count_ones()
        })
        .collect();
    let docs: Vec<u32> = set.iter().collect();
    let mut list = MergedList {
        scores: vec![-1.0; docs.len()],
        docs,
        word_ranks,
    };
    let mut matches = Matches::new();
    while terms.next(floor, &mut matches) {
        for (doc, score) in matches.docs().iter().zip(&matches.scores) {
            if let Some(rank) = list.rank(set, *doc) {
                list.scores[rank] = list.scores[rank].max(*score);
            }
        }
    }
    list
}

impl<'a> Merged<'a> {
    pub(crate) fn new(terms: BestTerm<'a>) -> Self {
        Self {
            lookups_left: terms.cost() / 2,
            terms,
            merged: None,
            next_rank: 0,
        }
    }
}

impl Scorer for Merged<'_> {
    fn bound(&self) -> f64 {
        self.terms.bound()
    }

    fn cost(&self) -> u64 {
        self.terms.cost()
    }

    fn next(&mut self, floor: f64, out: &mut Matches) -> bool {
        let list = self
            .merged
            .get_or_insert_with(|| dispatch!(_ => merge(&mut self.terms, floor)));
        out.len = 0;
        while out.len == 0 && self.next_rank < list.docs.len() {
            let ranks = self.next_rank..list.docs.len().min(self.next_rank + BLOCK);
            (self.next_rank, out.len) = (ranks.end, ranks.len());
            out.docs[..out.len].copy_from_slice(&list.docs[ranks.clone()]);
            out.scores[..out.len].copy_from_slice(&list.scores[ranks]);
            out.retain(|_, score| score >= floor.max(0.0));
        }
        out.len > 0
    }

    fn probe(&mut self, docs: &[u32], floor: f64, out: &mut Found) {
        let (set, terms) = (&self.terms.expanded.docs, self.terms.expanded.lists.len());
        let present = docs.iter().filter(|doc| set.contains(**doc)).count();
        // Opening a term's list costs as much as several lookups in it.
        let lookups = if present == 0 {
            0
        } else {
            (terms * (present + 8)) as u64
        };
        if self.merged.is_none() && lookups <= self.lookups_left {
            self.lookups_left -= lookups;
            return self.terms.probe(docs, floor, out);
        }
        let list = self
            .merged
            .get_or_insert_with(|| dispatch!(_ => merge(&mut self.terms, f64::NEG_INFINITY)));
        out.collect(docs, |doc| {
            Some(list.scores[list.rank(set, doc)?]).filter(|score| *score >= 0.0)
        });
    }

    fn prefers_marking(&self) -> bool {
        self.terms.weighting.is_uniform()
    }

    fn mark(&mut self, set: &mut Bitmap) {
        if self.prefers_marking() {
            set.combine(&self.terms.expanded.docs, |a, b| a | b);
        } else {
            mark_one_by_one(&mut self.terms, set);
        }
    }
}
