//! Sums many clauses over one window of documents after another, at a cost that is linear in their
//! postings however many clauses there are.

use super::{BoxedScorer, Matches};
use crate::bitmap;
use crate::postings::BLOCK;
use crate::simd::dispatched;

/// A candidate's tag counts the clauses that it has matched, above a byte for its index.
pub(super) const MATCHED_ONE: u32 = 1 << 8;

/// The sums of a window fit the first-level cache.
const WINDOW: usize = 4096;

pub(super) struct Windows {
    /// The clauses that are summed. The end never rises.
    first: usize,
    end: usize,
    /// For each clause from the first, the matches that it has given and that are not yet summed.
    pending: Vec<Pending>,
    /// All zero between windows.
    sums: Vec<f64>,
    /// Empty unless more than one clause must match.
    counts: Vec<u32>,
    /// The documents whose sums may yet reach the floor.
    promising: [u64; WINDOW / 64],
    touched: Vec<u32>,
    /// Each with its sum and its tag.
    candidates: Vec<(u32, f64, u32)>,
    given: usize,
}

struct Pending {
    matches: Matches,
    taken: usize,
}

impl Pending {
    #[inline(always)]
    fn rest(&self) -> &[u32] {
        &self.matches.docs()[self.taken..]
    }

    #[inline(always)]
    fn refill(&mut self, clause: &mut BoxedScorer<'_>, floor: f64) {
        self.taken = 0;
        if !clause.next(floor, &mut self.matches) {
            self.matches.len = 0;
        }
    }
}

impl Windows {
    pub(super) fn new(documents: u32, first: usize, clauses: usize, needed: usize) -> Self {
        let size = (documents as usize).next_power_of_two().clamp(64, WINDOW);
        Self {
            first,
            end: clauses,
            pending: Vec::new(),
            sums: vec![0.0; size],
            counts: vec![0; if needed > 1 { size } else { 0 }],
            promising: [0; _],
            touched: Vec::new(),
            candidates: Vec::new(),
            given: 0,
        }
    }

    /// Gives candidates, and the first clause that they have not been scored by. Every match that
    /// reaches the floor is in a clause before `leads_end`.
    pub(super) fn next(
        &mut self,
        clauses: &mut [BoxedScorer<'_>],
        leads_end: usize,
        bounds_from: &[f64],
        floor: f64,
        out: &mut Matches,
    ) -> Option<usize> {
        if self.given == self.candidates.len() {
            if leads_end <= self.first {
                return None;
            }
            self.end = self.end.min(self.worth_summing(clauses, leads_end));
            self.candidates.clear();
            self.given = 0;
            gather(self, clauses, bounds_from, floor);
        }
        let rest = &self.candidates[self.given..];
        out.len = rest.len().min(BLOCK);
        for (index, candidate) in rest[..out.len].iter().enumerate() {
            (out.docs[index], out.scores[index], out.tags[index]) = *candidate;
        }
        self.given += out.len;
        (out.len > 0).then_some(self.end)
    }

    /// Summing a clause that need not lead is still cheaper than looking the candidates up in it,
    /// unless it is much longer than they are.
    fn worth_summing(&self, clauses: &[BoxedScorer<'_>], leads_end: usize) -> usize {
        let leading: u64 = clauses[self.first..leads_end]
            .iter()
            .map(|clause| clause.cost())
            .sum();
        leads_end
            + clauses[leads_end..]
                .iter()
                .take_while(|clause| clause.cost() <= leading)
                .count()
    }

    /// Adds a clause's matches below `base + size` to the sums, and says whether it needs more.
    #[inline(always)]
    fn add(&mut self, clause: usize, base: u32, least_sum: f64) -> bool {
        let (pending, size) = (&mut self.pending[clause], self.sums.len());
        let rest = pending.rest();
        let count = rest
            .iter()
            .take_while(|doc| (doc.saturating_sub(base) as usize) < size)
            .count();
        let (docs, sums) = (&rest[..count], &mut self.sums[..size]);
        for (doc, score) in docs.iter().zip(&pending.matches.scores[pending.taken..]) {
            let index = *doc as usize & (size - 1);
            sums[index] += score;
            self.promising[index / 64 % (WINDOW / 64)] |=
                u64::from(sums[index] >= least_sum) << (index % 64);
        }
        if !self.counts.is_empty() {
            docs.iter()
                .for_each(|doc| self.counts[*doc as usize & (size - 1)] += MATCHED_ONE);
        }
        self.touched.extend_from_slice(docs);
        let is_used_up = count > 0 && count == rest.len();
        pending.taken += count;
        is_used_up
    }

    #[inline(always)]
    fn take_candidates(&mut self, base: u32) {
        let size = self.sums.len();
        for index in bitmap::ones(&self.promising[..size / 64]) {
            let tag = self
                .counts
                .get(index as usize)
                .copied()
                .unwrap_or(MATCHED_ONE);
            self.candidates
                .push((base + index, self.sums[index as usize], tag));
        }
        self.promising.fill(0);
        self.counts.fill(0);
        if self.touched.len() > size / 4 {
            self.sums.fill(0.0);
        } else {
            self.touched
                .iter()
                .for_each(|doc| self.sums[*doc as usize & (size - 1)] = 0.0);
        }
        self.touched.clear();
    }
}

dispatched! {
    /// Sums windows until there are enough candidates to fill a block, or no windows are left.
    fn gather(windows: &mut Windows, clauses: &mut [BoxedScorer<'_>], bounds_from: &[f64], floor: f64) {
        let (first, end) = (windows.first, windows.end);
        let floor_of = |clause: usize| floor - (bounds_from[first] - bounds_from[clause]) - bounds_from[clause + 1];
        windows.pending.truncate(end - first);
        windows.pending.reserve(end - first - windows.pending.len());
        for clause in first + windows.pending.len()..end {
            windows.pending.push(Pending { matches: Matches::new(), taken: 0 });
            windows.pending[clause - first].refill(&mut clauses[clause], floor_of(clause));
        }
        while windows.candidates.len() < BLOCK / 2 {
            let Some(least) = windows.pending.iter().filter_map(|pending| pending.rest().first()).min() else {
                return;
            };
            let base = least & !(windows.sums.len() as u32 - 1);
            for clause in first..end {
                while windows.add(clause - first, base, floor - bounds_from[end]) {
                    windows.pending[clause - first].refill(&mut clauses[clause], floor_of(clause));
                }
            }
            windows.take_candidates(base);
        }
    }
}
