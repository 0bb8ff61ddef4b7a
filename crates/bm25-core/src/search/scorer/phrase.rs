//! Scores a phrase.
//!
//! A phrase's frequency is at most that of its rarest word in the document, so most documents are
//! dropped before any position is read.

use fearless_simd::Simd;

use super::context::{Context, Curve, Purpose};
use super::matcher::Matcher;
use super::{Found, Matches, Scorer, Weighting};
use crate::bitmap::spill_word;
use crate::picks::Picks;
use crate::postings::{BLOCK, Cursor, List, Positions, SKETCHED_POSITIONS};
use crate::simd::dispatch;

/// The positions of this many of the rarest words are needed for every candidate.
const FETCHED_WORDS: usize = 2;

pub(crate) struct PhraseScorer<'a> {
    context: &'a Context<'a>,
    /// The distinct words, rarest first.
    words: Vec<Word<'a>>,
    slop: u32,
    curve: Curve,
    weighting: Weighting,
    /// The rarest word's next block or, if all of the lists are bitmaps, their next word.
    progress: usize,
    matcher: Matcher,
    /// Finding positions starts to fetch them, so those of all candidates are found before any is read.
    positions: Vec<Positions<'a>>,
}

struct Word<'a> {
    leaf: usize,
    /// Where it first comes in the phrase.
    offset: u32,
    /// How often it comes.
    repeats: u32,
    cursor: Cursor<'a>,
    /// By the tag of the document.
    ranks: [u32; BLOCK],
}

impl<'a> Word<'a> {
    #[cfg_attr(optimised, inline(always))]
    fn positions<S: Simd>(&self, simd: S, tag: usize) -> Positions<'a> {
        self.cursor.list.positions(simd, self.ranks[tag % BLOCK])
    }
}

impl<'a> PhraseScorer<'a> {
    /// `phrase` has a number for each word, which is the same for repeats, and its list.
    pub(crate) fn new(
        context: &'a Context<'a>,
        phrase: Vec<(usize, List<'a>)>,
        slop: u32,
        weight: f64,
        weighting: Weighting,
    ) -> Self {
        let mut distinct: Vec<_> = phrase.iter().collect();
        distinct.sort_unstable_by_key(|(leaf, list)| (list.len(), *leaf));
        distinct.dedup_by_key(|(leaf, _)| *leaf);
        let mut words: Vec<_> = (distinct.into_iter())
            .map(|&(leaf, list)| Word {
                leaf,
                offset: 0,
                repeats: 0,
                cursor: Cursor::new(list),
                ranks: [0; _],
            })
            .collect();
        let index_of = |(leaf, list): &(usize, List<'_>)| {
            words.partition_point(|word| (word.cursor.list.len(), word.leaf) < (list.len(), *leaf))
        };
        let sequence: Vec<usize> = phrase.iter().map(index_of).collect();
        for (offset, word) in sequence.iter().enumerate().rev() {
            words[*word].offset = offset as u32;
            words[*word].repeats += 1;
        }
        let curve = Curve {
            base: 0.0,
            weight,
            largest_count: weighting.largest,
        };
        Self {
            context,
            matcher: Matcher::new(sequence, words.len(), slop),
            words,
            slop,
            curve,
            weighting,
            progress: 0,
            positions: Vec::new(),
        }
    }

    /// Keeps the documents that have the words from `first` on, and notes their ranks.
    #[cfg_attr(optimised, inline(always))]
    fn intersect<S: Simd>(&mut self, simd: S, first: usize, matches: &mut Matches) {
        let mut ranks = [0; BLOCK];
        for word in &mut self.words[first..] {
            if matches.len == 0 {
                return;
            }
            let found = word.cursor.locate(simd, matches.docs(), &mut ranks);
            matches.keep(simd, found);
            for (tag, rank) in matches.tags.iter().zip(&ranks[..matches.len]) {
                word.ranks[*tag as usize % BLOCK] = *rank;
            }
        }
    }

    /// Scores documents that have every word, and keeps those that have the phrase.
    #[cfg_attr(optimised, inline(always))]
    fn finish<S: Simd>(&mut self, simd: S, matches: &mut Matches, floor: f64) {
        for word in self.words.iter().filter(|word| word.repeats > 1) {
            let tf = |tag: u32| word.cursor.list.frequency(word.ranks[tag as usize % BLOCK]);
            matches.keep(
                simd,
                Picks::of(&matches.tags[..matches.len], |_, tag| {
                    tf(tag) >= word.repeats
                }),
            );
        }
        if floor > 0.0 && matches.len > 0 {
            let mut least = [u32::MAX; BLOCK];
            for word in &self.words {
                for (least, tag) in least.iter_mut().zip(&matches.tags[..matches.len]) {
                    *least = word
                        .cursor
                        .list
                        .frequency(word.ranks[*tag as usize % BLOCK])
                        .min(*least);
                }
            }
            self.context
                .keep_reaching(simd, self.curve, &least, floor, matches);
        }
        self.retain_aligned(simd, matches);
        self.positions.clear();
        for tag in &matches.tags[..matches.len] {
            for word in self.words.iter().take(FETCHED_WORDS) {
                self.positions.push(word.positions(simd, *tag as usize));
            }
        }
        for index in 0..matches.len {
            let doc = matches.docs[index];
            let tf = self.frequency(simd, matches, index);
            matches.scores[index] = match (tf > 0.0, self.context.purpose) {
                (false, _) => -1.0,
                (true, Purpose::Count) => 0.0,
                (true, Purpose::Rank) => {
                    self.context
                        .score(self.curve, tf, self.context.lengths.get(doc))
                }
            };
        }
        matches.retain_from(simd, floor.max(0.0));
    }

    /// Drops most documents whose words are not in place, by their positions modulo 64.
    #[cfg_attr(optimised, inline(always))]
    fn retain_aligned<S: Simd>(&mut self, simd: S, matches: &mut Matches) {
        let is_sketched =
            |word: &Word<'_>| word.cursor.list.mean_frequency() < SKETCHED_POSITIONS / 4;
        let sketched = self
            .words
            .iter()
            .take_while(|word| is_sketched(word))
            .count();
        if self.slop >= 16 || matches.len < 4 || sketched < 2 {
            return;
        }
        let mut starts = [u64::MAX; BLOCK];
        for (index, word) in self.words[..sketched].iter().enumerate() {
            self.positions.clear();
            for tag in &matches.tags[..matches.len] {
                self.positions.push(word.positions(simd, *tag as usize));
            }
            for (tag, positions) in matches.tags.iter().zip(&self.positions) {
                let unshifted = positions.sketch().rotate_right(word.offset);
                starts[*tag as usize % BLOCK] &=
                    (1..=self.slop).fold(unshifted, |all, gap| all | unshifted.rotate_right(gap));
            }
            if matches.len == 0 {
                return;
            }
            if index > 0 {
                matches.keep(
                    simd,
                    Picks::of(&matches.tags[..matches.len], |_, tag| {
                        starts[tag as usize % BLOCK] != 0
                    }),
                );
            }
        }
    }

    /// Gives the next documents that have every word, when all of the lists are bitmaps.
    #[cfg_attr(optimised, inline(always))]
    fn next_from_bitmaps<S: Simd>(&mut self, simd: S, code: u8, out: &mut Matches) -> bool {
        out.len = 0;
        // A word of the bitmap can add 64 documents.
        while out.len <= BLOCK - 64 && self.progress < self.words[0].cursor.list.bitmap.words.len()
        {
            let mut common = u64::MAX;
            for Word { cursor, .. } in &self.words {
                common &= cursor.list.bitmap.word_within(self.progress, code);
            }
            for Word { cursor, .. } in &self.words {
                if common != 0 && code < u8::MAX {
                    common &= cursor
                        .list
                        .bitmap
                        .documents_within(simd, self.progress, code);
                }
            }
            if common != 0 {
                out.len += spill_word(
                    simd,
                    common,
                    self.progress as u32 * 64,
                    &mut out.docs[out.len..],
                );
            }
            self.progress += 1;
        }

        out.number_tags();
        for word in &mut self.words {
            for (rank, doc) in word.ranks.iter_mut().zip(out.docs()) {
                *rank = word.cursor.list.bitmap.rank(*doc);
            }
        }
        out.len > 0
    }

    /// Gives the documents of the rarest word's next block that have every word.
    #[cfg_attr(optimised, inline(always))]
    fn next_from_block<S: Simd>(
        &mut self,
        simd: S,
        code: u8,
        floor: f64,
        out: &mut Matches,
    ) -> bool {
        let Word {
            cursor: Cursor { list, .. },
            ranks,
            ..
        } = &mut self.words[0];
        let Some(block) = list.next_block_within(self.progress, 0, code) else {
            return false;
        };
        self.progress = block + 1;
        out.len = list.decode_docs(simd, block, &mut out.docs);
        out.number_tags();
        for (index, rank) in ranks.iter_mut().enumerate() {
            *rank = (block * BLOCK + index) as u32;
        }
        if floor > 0.0 {
            let mut frequencies = [0; BLOCK];
            list.decode_frequencies(simd, block, &mut frequencies);
            self.context
                .keep_reaching(simd, self.curve, &frequencies, floor, out);
        }
        self.intersect(simd, 1, out);
        true
    }

    #[cfg_attr(optimised, inline(always))]
    fn frequency<S: Simd>(&mut self, simd: S, matches: &Matches, index: usize) -> f64 {
        let (doc, tag) = (matches.docs[index], matches.tags[index] as usize % BLOCK);
        let (words, fetched) = (&self.words, self.words.len().min(FETCHED_WORDS));
        let fetched = &self.positions[index * fetched..][..fetched];
        self.matcher.find(
            simd,
            #[inline(always)]
            |word| match fetched.get(word) {
                Some(positions) => *positions,
                None => words[word].positions(simd, tag),
            },
        );
        let runs = &self.matcher.found;
        if runs.is_empty() {
            return 0.0;
        }
        let count = match self.context.has_field_spans {
            true => self
                .weighting
                .count(self.context, doc, runs.iter().copied()),
            false => self.weighting.largest * runs.len() as f64,
        };
        // A single run is within every word's frequency already.
        if runs.len() == 1 {
            return count;
        }
        let frequency = |word: &Word<'_>| {
            self.weighting
                .frequency(simd, self.context, &word.cursor.list, doc, word.ranks[tag])
        };
        self.words.iter().map(frequency).fold(count, f64::min)
    }
}

impl Scorer for PhraseScorer<'_> {
    fn bound(&self) -> f64 {
        let code = self.words.iter().map(|word| word.cursor.list.bound()).max();
        self.context.bound(self.curve, code.unwrap_or(0))
    }

    fn cost(&self) -> u64 {
        self.words[0].cursor.list.len().into()
    }

    fn next(&mut self, floor: f64, out: &mut Matches) -> bool {
        dispatch!(simd => next(simd, self, floor, out))
    }

    fn probe(&mut self, docs: &[u32], floor: f64, out: &mut Found) {
        dispatch!(simd => probe(simd, self, docs, floor, out));
    }
}

#[cfg_attr(optimised, inline(always))]
fn next<S: Simd>(simd: S, phrase: &mut PhraseScorer<'_>, floor: f64, out: &mut Matches) -> bool {
    let Some(code) = phrase.context.largest_code(phrase.curve, floor) else {
        return false;
    };
    let are_bitmaps = phrase.words.iter().all(|word| word.cursor.list.is_bitmap());
    loop {
        let has_more = match are_bitmaps {
            true => phrase.next_from_bitmaps(simd, code, out),
            false => phrase.next_from_block(simd, code, floor, out),
        };
        if !has_more {
            return false;
        }
        phrase.finish(simd, out, floor);
        if out.len > 0 {
            return true;
        }
    }
}

#[cfg_attr(optimised, inline(always))]
fn probe<S: Simd>(
    simd: S,
    phrase: &mut PhraseScorer<'_>,
    docs: &[u32],
    floor: f64,
    out: &mut Found,
) {
    let mut matches = Matches::new();
    matches.fill(docs.iter().copied());
    phrase.intersect(simd, 0, &mut matches);
    phrase.finish(simd, &mut matches, floor);
    out.copy_tagged(&matches);
}
