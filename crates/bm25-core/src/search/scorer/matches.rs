//! The blocks of documents that scorers hand to each other.

use crate::postings::{BLOCK, DocBuffer};

pub(crate) struct Matches {
    pub(crate) len: usize,
    pub(crate) docs: DocBuffer,
    pub(crate) scores: [f64; BLOCK],
    /// Travels with each document, for whichever scorer is working on the block.
    pub(super) tags: [u32; BLOCK],
}

impl Matches {
    #[inline]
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
        self.scores[..self.len].fill(0.0);
        self.number_tags(0);
    }

    #[inline(always)]
    pub(super) fn number_tags(&mut self, first: u32) {
        for (index, tag) in self.tags[..self.len].iter_mut().enumerate() {
            *tag = first.wrapping_add(index as u32);
        }
    }

    /// Takes each document, score and tag. It has no branch to mispredict.
    #[inline(always)]
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(u32, f64, u32) -> bool) {
        let mut kept = 0;
        for index in 0..self.len.min(BLOCK) {
            let (doc, score, tag) = (self.docs[index], self.scores[index], self.tags[index]);
            (
                self.docs[kept % BLOCK],
                self.scores[kept % BLOCK],
                self.tags[kept % BLOCK],
            ) = (doc, score, tag);
            kept += usize::from(keep(doc, score, tag));
        }
        self.len = kept;
    }

    /// Drops the scores below a floor. Usually that is all of them or none, which a vector loop
    /// finds out.
    #[inline(always)]
    pub(super) fn retain_from(&mut self, floor: f64) {
        if floor <= 0.0 {
            return;
        }
        let passing = self.scores[..self.len]
            .iter()
            .filter(|score| **score >= floor)
            .count();
        if passing == 0 {
            self.len = 0;
        } else if passing < self.len {
            self.retain(|_, score, _| score >= floor);
        }
    }

    /// Keeps the documents at these ascending indexes.
    #[inline(always)]
    pub(super) fn keep_slots(&mut self, slots: &[u8]) {
        for (kept, slot) in slots.iter().enumerate().take(BLOCK) {
            let slot = usize::from(*slot) % BLOCK;
            (self.docs[kept], self.scores[kept], self.tags[kept]) =
                (self.docs[slot], self.scores[slot], self.tags[slot]);
        }
        self.len = slots.len();
    }

    /// Keeps the documents that were found, and adds what they scored.
    #[inline(always)]
    pub(crate) fn keep_found(&mut self, found: &Found) {
        self.keep_slots(found.slots());
        self.scores[..found.len]
            .iter_mut()
            .zip(&found.scores)
            .for_each(|(sum, score)| *sum += score);
    }
}

/// The matches among some documents.
pub(crate) struct Found {
    pub(crate) len: usize,
    /// Indexes into the documents, ascending.
    pub(super) slots: [u8; BLOCK],
    pub(crate) scores: [f64; BLOCK],
}

impl Found {
    #[inline]
    pub(crate) fn new() -> Self {
        Self {
            len: 0,
            slots: [0; _],
            scores: [0.0; _],
        }
    }

    #[inline(always)]
    pub(super) fn slots(&self) -> &[u8] {
        &self.slots[..self.len]
    }

    /// Takes matches whose tags have their indexes in the low byte.
    #[inline(always)]
    pub(super) fn copy_tagged(&mut self, matches: &Matches) {
        self.len = matches.len;
        self.scores[..self.len].copy_from_slice(&matches.scores[..self.len]);
        self.slots[..self.len]
            .iter_mut()
            .zip(&matches.tags)
            .for_each(|(slot, tag)| *slot = *tag as u8);
    }
}
