//! The blocks of documents that scorers hand to each other.

use fearless_simd::Simd;

use crate::picks::Picks;
use crate::postings::{BLOCK, DocBuffer};
use crate::simd::{LANES, dispatch};

pub(crate) struct Matches {
    pub(crate) len: usize,
    pub(crate) docs: DocBuffer,
    pub(crate) scores: [f64; BLOCK],
    /// Travels with each document, for whichever scorer is working on the block.
    pub(super) tags: [u32; BLOCK],
}

impl Matches {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self {
            len: 0,
            docs: [0; _],
            scores: [0.0; _],
            tags: [0; _],
        }
    }

    #[inline(always)]
    pub(crate) fn docs(&self) -> &[u32] {
        &self.docs[..self.len]
    }

    /// Starts from at most a block of documents, each with score 0 and its index as its tag.
    #[inline(always)]
    pub(crate) fn fill(&mut self, docs: impl Iterator<Item = u32>) {
        self.len = self.docs[..BLOCK]
            .iter_mut()
            .zip(docs)
            .map(|(slot, doc)| *slot = doc)
            .count();
        self.clear_scores();
        self.number_tags();
    }

    /// Moves the documents and scores of `other` here, if they fit and keep the order.
    #[inline]
    pub(super) fn take_from(&mut self, other: &mut Self) -> bool {
        let (start, end) = (self.len, self.len + other.len);
        let can_take = end <= BLOCK && self.docs().last() < other.docs().first();
        if can_take {
            self.docs[start..end].copy_from_slice(other.docs());
            self.scores[start..end].copy_from_slice(&other.scores[..other.len]);
            (self.len, other.len) = (end, 0);
        }
        can_take
    }

    /// Whole vectors, here and below, spare the loop a tail and a call to `memset`.
    #[inline(always)]
    pub(super) fn clear_scores(&mut self) {
        self.scores[..LANES].fill(0.0);
        if self.len > LANES {
            self.scores[LANES..].fill(0.0);
        }
    }

    #[inline(always)]
    pub(super) fn number_tags(&mut self) {
        self.tags = std::array::from_fn(|index| index as u32);
    }

    /// For callers outside the hot loops. Takes each document and its score.
    #[inline(always)]
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(u32, f64) -> bool) {
        let picks = Picks::of(self.docs(), |index, doc| keep(doc, self.scores[index]));
        self.keep_dispatched(picks);
    }

    fn keep_dispatched(&mut self, picks: Picks) {
        dispatch!(simd => self.keep(simd, picks));
    }

    /// Drops the scores below a floor.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn retain_from<S: Simd>(&mut self, simd: S, floor: f64) {
        self.keep(simd, Picks::reaching(simd, &self.scores, self.len, floor));
    }

    #[cfg_attr(optimised, inline(always))]
    pub(super) fn keep<S: Simd>(&mut self, simd: S, picks: Picks) {
        if std::mem::replace(&mut self.len, picks.len()) == picks.len() {
            return;
        }
        for run in picks.runs() {
            run.compress(simd, &mut self.docs);
            run.compress(simd, &mut self.tags);
            run.compress_scores(simd, &mut self.scores);
        }
    }

    /// Adds to the scores and the tags of the documents that were found.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn add<S: Simd>(&mut self, simd: S, found: &Found, tag: u32) {
        for run in found.picks.runs() {
            run.add_scores(simd, &mut self.scores, &found.scores);
            run.add(simd, &mut self.tags, tag);
        }
    }

    /// Keeps the documents that were found, with the scores that they were given.
    pub(crate) fn keep_found(&mut self, found: &Found) {
        self.keep_dispatched(found.picks);
        self.scores[..self.len].copy_from_slice(&found.scores[..self.len]);
    }
}

/// The matches among some documents.
pub(crate) struct Found {
    pub(crate) picks: Picks,
    /// One for each pick.
    pub(crate) scores: [f64; BLOCK],
}

impl Found {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self {
            picks: Picks::default(),
            scores: [0.0; _],
        }
    }

    /// Takes the documents that have a score.
    #[inline(always)]
    pub(super) fn collect(&mut self, docs: &[u32], mut score: impl FnMut(u32) -> Option<f64>) {
        let mut len = 0;
        self.picks = Picks::of(docs, |_, doc| {
            let score = score(doc);
            self.scores[len % BLOCK] = score.unwrap_or_default();
            len += usize::from(score.is_some());
            score.is_some()
        });
    }

    /// Takes matches whose tags have their indexes in the low byte.
    #[inline(always)]
    pub(super) fn copy_tagged(&mut self, matches: &Matches) {
        self.scores[..matches.len].copy_from_slice(&matches.scores[..matches.len]);
        let tags = matches.tags[..matches.len].iter();
        self.picks = Picks(tags.fold(0, |bits, tag| bits | 1 << (*tag as usize % BLOCK)));
    }
}
