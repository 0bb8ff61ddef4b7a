//! Turns the matches of any clause into strips of a bitmap, as a common term has them stored.

use std::hint::select_unpredictable;

use super::{BoxedScorer, Found, Matches};
use crate::picks::Picks;
use crate::postings::Word;

pub(super) struct Stream {
    matches: Matches,
    taken: usize,
    is_done: bool,
    first_word: usize,
    pub(super) words: Vec<Word>,
    /// For each word, the bits of its best score as an `f32`.
    pub(super) best: Vec<u32>,
    /// For each word that has any documents, where their scores end.
    ends: Vec<u32>,
    scores: Vec<f64>,
}

impl Stream {
    pub(super) fn new(stride: usize) -> Box<Self> {
        Box::new(Self {
            matches: Matches::new(),
            taken: 0,
            is_done: false,
            first_word: 0,
            words: vec![[0; 8]; stride],
            best: vec![0; stride],
            ends: vec![0; stride],
            scores: Vec::new(),
        })
    }

    /// Takes the matches in the next strip, which has `len` words from `first` on.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        clause: &mut BoxedScorer<'_>,
        floor: f64,
        first: usize,
        len: usize,
    ) {
        let (words, best, ends) = (
            &mut self.words[..len],
            &mut self.best[..len],
            &mut self.ends[..len],
        );
        words.fill([0; 8]);
        best.fill(0);
        self.scores.clear();
        self.first_word = first;
        // A word is built up in registers and stored each time, which is quicker than reading it back.
        let (mut last_index, mut word, mut most) = (usize::MAX, 0u64, 0);
        while !self.is_done {
            let docs = &self.matches.docs()[self.taken..];
            let scores = &self.matches.scores[self.taken..][..docs.len()];
            let (before, mut count) = (self.scores.len(), 0);
            for (doc, score) in docs.iter().zip(scores) {
                let index = (*doc as usize / 64).wrapping_sub(first);
                if index >= len {
                    break;
                }
                count += 1;
                word = select_unpredictable(index == last_index, word, 0) | 1 << (doc % 64);
                most = select_unpredictable(index == last_index, most, 0)
                    .max((*score as f32).to_bits());
                (words[index], best[index], ends[index]) =
                    (word.to_le_bytes(), most, (before + count) as u32);
                last_index = index;
            }
            self.scores.extend_from_slice(&scores[..count]);
            if count < docs.len() {
                return self.taken += count;
            }
            (self.taken, self.is_done) = (0, !clause.next(floor, &mut self.matches));
        }
    }

    /// As the clause's own `probe`, for documents of the strip.
    #[inline(always)]
    pub(super) fn probe(&self, docs: &[u32], out: &mut Found) {
        let index_of = |doc: u32| doc as usize / 64 - self.first_word;
        let from_own = |doc: u32| u64::from_le_bytes(self.words[index_of(doc)]) >> (doc % 64);
        out.picks = Picks::of(docs, |_, doc| from_own(doc) & 1 == 1);
        out.picks.for_each(|nth, index| {
            let doc = docs[index];
            let at = self.ends[index_of(doc)].wrapping_sub(from_own(doc).count_ones());
            out.scores[nth] = self.scores.get(at as usize).copied().unwrap_or(0.0);
        });
    }
}
