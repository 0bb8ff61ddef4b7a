//! Scores a combination of required, optional and excluded clauses.
//!
//! Candidates come from the first clauses, and are looked up in the later ones, in order. Before each
//! lookup, a candidate is dropped if the bounds of the remaining clauses cannot lift it to the floor.
//! A union stops taking candidates at the clause from which the bounds sum to less than the floor.
//! Where walking the clauses would give many candidates, a [`Sieve`] finds far fewer.

use fearless_simd::Simd;

use super::sieve::{Rule, Sieve};
use super::{BoxedScorer, Context, ENOUGH_CANDIDATES, Found, Matches, Scorer, mark_one_by_one};
use crate::bitmap::Bitmap;
use crate::picks::Picks;
use crate::postings::BLOCK;
use crate::simd::{LANES, dispatch};

/// A candidate's tag counts the clauses that it was found in, above a byte for its index.
const MATCHED_ONE: u32 = 1 << 8;

/// With more clauses left than this, a closer bound on the next one rules out too little.
const BOUNDED_BY_WORD: usize = 3;

/// Where candidates come from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// The clause before the first that is left to score them.
    Lead,
    Sieve,
    Caller,
}

pub(crate) struct GroupScorer<'a> {
    context: &'a Context<'a>,
    /// The required ones first.
    clauses: Vec<BoxedScorer<'a>>,
    required: usize,
    /// How many clauses must match, the required ones included.
    needed: usize,
    excluded: Vec<BoxedScorer<'a>>,
    /// For each clause, its bound plus those of the clauses after it. Ends with a 0.
    bounds_from: Vec<f64>,
    /// Whether a union may take its candidates from one whole clause after another. A document that
    /// comes again then lacks the earlier clause's score, and the caller keeps its best.
    may_repeat: bool,
    /// The first clause that still has candidates to give, and whether it has begun to.
    lead: usize,
    has_lead_begun: bool,
    sieve: Option<Box<Sieve>>,
    /// What the lead has given beyond the last candidates.
    surplus: Option<Box<Matches>>,
}

impl<'a> GroupScorer<'a> {
    pub(crate) fn new(
        context: &'a Context<'a>,
        clauses: Vec<BoxedScorer<'a>>,
        required: usize,
        needed: usize,
        excluded: Vec<BoxedScorer<'a>>,
        may_repeat: bool,
    ) -> Self {
        let mut bounds_from = vec![0.0; clauses.len() + 1];
        for (index, clause) in clauses.iter().enumerate().rev() {
            bounds_from[index] = bounds_from[index + 1] + clause.bound();
        }
        context.clauses.update(|all| all + clauses.len());
        Self {
            context,
            clauses,
            required,
            needed,
            excluded,
            bounds_from,
            may_repeat,
            lead: 0,
            has_lead_begun: false,
            sieve: None,
            surplus: None,
        }
    }

    /// The clause from which on no candidate need be taken.
    fn leads_end(&self, floor: f64) -> usize {
        let by_count = if self.required > 0 {
            1
        } else {
            self.clauses.len() + 1 - self.needed
        };
        self.bounds_from[..by_count].partition_point(|bound| *bound >= floor)
    }

    /// Whether to sieve the clauses that are left, rather than walk the lead.
    fn prefers_sieve(&self, end: usize) -> bool {
        let (lead, later) = (&self.clauses[self.lead], &self.clauses[self.lead + 1..]);
        if !self.may_repeat && end - self.lead > 1 {
            return true;
        }
        if later.is_empty() || self.required > 0 && lead.as_bitmap().is_none() {
            return false;
        }
        // Costs are in rough nanoseconds.
        let words = u64::from(self.context.documents) / 64;
        let sieving = |clause: &BoxedScorer<'_>| {
            200 + words / 4
                + if clause.as_bitmap().is_some() {
                    words / 2
                } else {
                    4 * clause.cost()
                }
        };
        let sieving = sieving(lead) + later.iter().map(sieving).sum::<u64>();
        let per_posting = 2 + 2 * later.len().min(16) as u64;
        let walking =
            |clause: &BoxedScorer<'_>| clause.cost() * per_posting + 30 * later.len() as u64;
        // A short walk is worth making first, as it raises the floor for the rest.
        let is_short = self.lead < 16 && walking(lead) * 4 < sieving;
        let is_last_few = lead.as_bitmap().is_none() && later.len() <= 3;
        !is_short
            && !is_last_few
            && self.clauses[self.lead..end]
                .iter()
                .map(walking)
                .sum::<u64>()
                > sieving
    }

    fn refine(&mut self, first: usize, origin: Origin, floor: f64, matches: &mut Matches) {
        dispatch!(simd => refine(simd, self, first, origin, floor, matches));
    }

    /// Takes candidates from the lead. Where its blocks have few, several are joined, so that their
    /// lookups wait for memory together.
    fn gather(&mut self, floor: f64, out: &mut Matches) -> bool {
        let (lead, later) = self.clauses[self.lead..].split_at_mut(1);
        let (lead, others) = (&mut lead[0], &mut later[..self.required.saturating_sub(1)]);
        let own_floor = floor - self.bounds_from[self.lead + 1];
        out.len = 0;
        if let Some(surplus) = &mut self.surplus {
            out.take_from(surplus);
        }
        if out.len == 0 && !lead.next_among(others, own_floor, out) {
            return false;
        }
        let is_long = lead.cost() > 4 * BLOCK as u64;
        while is_long && out.len < ENOUGH_CANDIDATES {
            let surplus = self.surplus.get_or_insert_with(|| Box::new(Matches::new()));
            if !lead.next_among(others, own_floor, surplus) {
                surplus.len = 0;
                break;
            }
            if !out.take_from(surplus) {
                break;
            }
        }
        true
    }

    /// Gives candidates, and the first clause that they have not been scored by.
    fn candidates(&mut self, floor: f64, out: &mut Matches) -> Option<usize> {
        loop {
            let end = self.leads_end(floor);
            if self.lead >= end {
                return None;
            }
            if let Some(sieve) = &mut self.sieve {
                let rule = Rule {
                    required: self.required,
                    needed: self.needed,
                    floor,
                };
                return sieve
                    .next(&mut self.clauses[self.lead..], rule, out)
                    .then_some(self.lead);
            }
            if !self.has_lead_begun && self.prefers_sieve(end) {
                self.sieve = Some(Box::new(Sieve::new(
                    self.context,
                    &self.clauses[self.lead..],
                    &self.bounds_from[self.lead..],
                    self.may_repeat,
                )));
                continue;
            }
            if self.may_repeat && !self.has_lead_begun {
                self.clauses[self.lead].allow_any_order();
            }
            self.has_lead_begun = self.gather(floor, out);
            if self.has_lead_begun {
                return Some(self.lead + 1);
            }
            self.lead += 1;
        }
    }
}

/// Drops the candidates that cannot reach the floor by the bounds of their words in the next
/// clause, if it is a bitmap. Those are a few bytes that stay in cache, where a lookup misses it thrice.
#[cfg_attr(optimised, inline(always))]
fn keep_within_word_bounds<S: Simd>(
    simd: S,
    group: &GroupScorer<'_>,
    first: usize,
    floor: f64,
    matches: &mut Matches,
) {
    let later = &group.clauses[first..];
    if later.len() > BOUNDED_BY_WORD {
        return;
    }
    let Some(term) = later.first().and_then(|clause| clause.as_bitmap()) else {
        return;
    };
    let bounds = term.with_word_bounds(matches);
    let least = floor - group.bounds_from[first + 1];
    matches.keep(simd, Picks::reaching(simd, &bounds, matches.len, least));
}

/// Scores candidates by the clauses from `first` on, and keeps the matches.
#[cfg_attr(optimised, inline(always))]
fn refine<S: Simd>(
    simd: S,
    group: &mut GroupScorer<'_>,
    first: usize,
    origin: Origin,
    floor: f64,
    matches: &mut Matches,
) {
    let (mut found, clauses) = (Found::new(), group.clauses.len());
    matches.number_tags();
    if origin == Origin::Lead && floor > 0.0 && matches.len > LANES / 2 {
        keep_within_word_bounds(simd, group, first, floor, matches);
    }
    for index in first..=clauses {
        let mut kept = Picks::reaching(
            simd,
            &matches.scores,
            matches.len,
            floor - group.bounds_from[index],
        );
        let least_matched = (group.needed + index)
            .saturating_sub(clauses)
            .max(group.required.min(index));
        let least_found = least_matched.saturating_sub((origin == Origin::Lead).into());
        if least_found > 0 {
            kept = kept
                & Picks::at_least(
                    simd,
                    &matches.tags,
                    matches.len,
                    least_found as u32 * MATCHED_ONE,
                );
        }
        matches.keep(simd, kept);
        let Some(clause) = group.clauses.get_mut(index).filter(|_| matches.len > 0) else {
            break;
        };
        let sieve = group.sieve.as_ref().filter(|_| origin == Origin::Sieve);
        match sieve.and_then(|sieve| sieve.stream(index - first)) {
            Some(stream) => stream.probe(matches.docs(), &mut found),
            None => clause.probe(matches.docs(), f64::NEG_INFINITY, &mut found),
        }
        matches.add(simd, &found, MATCHED_ONE);
    }
    for clause in &mut group.excluded {
        if matches.len == 0 {
            return;
        }
        clause.probe(matches.docs(), f64::NEG_INFINITY, &mut found);
        matches.keep(simd, Picks::first(matches.len) & !found.picks);
    }
}

impl Scorer for GroupScorer<'_> {
    fn bound(&self) -> f64 {
        self.bounds_from[0]
    }

    fn cost(&self) -> u64 {
        self.clauses[..self.leads_end(f64::NEG_INFINITY)]
            .iter()
            .map(|clause| clause.cost())
            .sum()
    }

    fn next(&mut self, floor: f64, out: &mut Matches) -> bool {
        while let Some(first) = self.candidates(floor, out) {
            let origin = self.sieve.as_ref().map_or(Origin::Lead, |_| Origin::Sieve);
            self.refine(first, origin, floor, out);
            if out.len > 0 {
                return true;
            }
        }
        false
    }

    fn probe(&mut self, docs: &[u32], floor: f64, out: &mut Found) {
        let mut matches = Matches::new();
        matches.fill(docs.iter().copied());
        self.refine(0, Origin::Caller, floor, &mut matches);
        out.copy_tagged(&matches);
    }

    fn may_repeat(&self) -> bool {
        self.lead > 0
    }

    fn prefers_marking(&self) -> bool {
        let is_cheap =
            |clauses: &[BoxedScorer<'_>]| clauses.iter().all(|clause| clause.prefers_marking());
        match (self.required, self.needed) {
            (0, 1) => true,
            (required, needed) => required == needed && is_cheap(&self.clauses[..required]),
        }
    }

    fn mark(&mut self, set: &mut Bitmap) {
        if !self.prefers_marking() {
            return mark_one_by_one(self, set);
        }
        let (all, any) = self.clauses.split_at_mut(self.required);
        let (all, any) = match all.split_first_mut() {
            Some((first, rest)) => (rest, std::slice::from_mut(first)),
            None => (Default::default(), any),
        };
        if all.is_empty() && self.excluded.is_empty() {
            return any.iter_mut().for_each(|clause| clause.mark(set));
        }
        let union = |clauses: &mut [BoxedScorer<'_>]| {
            let mut union = Bitmap::new(self.context.documents);
            clauses
                .iter_mut()
                .for_each(|clause| clause.mark(&mut union));
            union
        };
        let mut own = union(any);
        all.chunks_mut(1)
            .for_each(|clause| own.combine(&union(clause), |a, b| a & b));
        if !self.excluded.is_empty() {
            own.combine(&union(&mut self.excluded), |a, b| a & !b);
        }
        set.combine(&own, |a, b| a | b);
    }
}
