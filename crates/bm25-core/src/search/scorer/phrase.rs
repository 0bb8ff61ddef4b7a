//! Scores a phrase.
//!
//! A phrase's frequency is at most that of its rarest word in the document, so most documents are
//! dropped before any position is read.

use super::context::{Context, Curve, Purpose};
use super::{Found, Matches, Scorer, Weighting};
use crate::postings::{BLOCK, Cursor, List, Located};
use crate::simd::dispatched;

pub(crate) struct PhraseScorer<'a> {
    context: &'a Context<'a>,
    /// The distinct words, rarest first.
    words: Vec<Word<'a>>,
    /// The phrase, as indexes into `words`.
    sequence: Vec<usize>,
    slop: u32,
    curve: Curve,
    weighting: Weighting,
    next_block: usize,
    /// For each start that can still match: its position, and that of the last word so far.
    runs: Vec<(u32, u32)>,
}

struct Word<'a> {
    leaf: usize,
    cursor: Cursor<'a>,
    /// By the tag of the document.
    ranks: [u32; BLOCK],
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
        let words: Vec<_> = (distinct.into_iter())
            .map(|&(leaf, list)| Word {
                leaf,
                cursor: Cursor::new(list),
                ranks: [0; _],
            })
            .collect();
        let index_of = |(leaf, list): &(usize, List<'_>)| {
            words.partition_point(|word| (word.cursor.list.len(), word.leaf) < (list.len(), *leaf))
        };
        let sequence = phrase.iter().map(index_of).collect();
        let curve = Curve {
            base: 0.0,
            weight,
            largest_count: weighting.largest,
        };
        Self {
            context,
            words,
            sequence,
            slop,
            curve,
            weighting,
            next_block: 0,
            runs: Vec::new(),
        }
    }

    /// Keeps the documents that have the words from `first` on, and notes their ranks.
    #[inline(always)]
    fn intersect(&mut self, first: usize, matches: &mut Matches) {
        let mut located = Located::new();
        for word in &mut self.words[first..] {
            if matches.len == 0 {
                return;
            }
            word.cursor.locate(matches.docs(), &mut located);
            matches.keep_slots(&located.slots[..located.len]);
            for (tag, rank) in matches.tags.iter().zip(&located.ranks[..located.len]) {
                word.ranks[*tag as usize % BLOCK] = *rank;
            }
        }
    }

    /// Scores documents that have every word, and keeps those that have the phrase.
    #[inline(always)]
    fn finish(&mut self, matches: &mut Matches, floor: f64) {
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
            self.context.score_block(
                self.curve,
                &matches.docs[..matches.len],
                &least,
                &mut matches.scores,
            );
            matches.retain_from(floor);
        }
        for index in 0..matches.len {
            let doc = matches.docs[index];
            let tf = self.frequency(doc, matches.tags[index] as usize % BLOCK);
            matches.scores[index] = match (tf > 0.0, self.context.purpose) {
                (false, _) => -1.0,
                (true, Purpose::Count) => 0.0,
                (true, Purpose::Rank) => {
                    self.context
                        .score(self.curve, tf, self.context.lengths.get(doc))
                }
            };
        }
        matches.retain(|_, score, _| score >= floor.max(0.0));
    }

    #[inline(always)]
    fn frequency(&mut self, doc: u32, tag: usize) -> f64 {
        self.find_runs(tag);
        if self.runs.is_empty() {
            return 0.0;
        }
        let count = match self.context.has_field_spans {
            true => self
                .weighting
                .count(self.context, doc, self.runs.iter().copied()),
            false => self.weighting.largest * self.runs.len() as f64,
        };
        // A single run is within every word's frequency already.
        if self.runs.len() == 1 {
            return count;
        }
        let frequency = |word: &Word<'_>| {
            self.weighting
                .frequency(self.context, &word.cursor.list, doc, word.ranks[tag])
        };
        self.words.iter().map(frequency).fold(count, f64::min)
    }

    /// Follows each start to the nearest later place of each next word, which is never worse than a
    /// farther one.
    #[inline(always)]
    fn find_runs(&mut self, tag: usize) {
        let positions = |word: usize| {
            self.words[word]
                .cursor
                .list
                .positions(self.words[word].ranks[tag])
        };
        self.runs.clear();
        for start in positions(self.sequence[0]) {
            self.runs.push((start, start));
        }
        for (offset, word) in self.sequence.iter().enumerate().skip(1) {
            let longest = self.slop.saturating_add(offset as u32);
            let (mut later, mut kept) = (positions(*word), 0);
            let mut position = 0;
            'runs: for index in 0..self.runs.len() {
                let (start, last) = self.runs[index];
                while position <= last {
                    let Some(next) = later.next() else {
                        break 'runs;
                    };
                    position = next;
                }
                self.runs[kept] = (start, position);
                kept += usize::from(position - start <= longest);
            }
            self.runs.truncate(kept);
            if kept == 0 {
                return;
            }
        }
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
        next(self, floor, out)
    }

    fn probe(&mut self, docs: &[u32], floor: f64, out: &mut Found) {
        probe(self, docs, floor, out);
    }
}

dispatched! {
    fn next(phrase: &mut PhraseScorer<'_>, floor: f64, out: &mut Matches) -> bool {
        let (context, list) = (phrase.context, phrase.words[0].cursor.list);
        let Some(code) = context.largest_code(phrase.curve, floor) else {
            return false;
        };
        let mut frequencies = [0; BLOCK];
        while let Some(block) = list.next_block_within(phrase.next_block, code) {
            phrase.next_block = block + 1;
            out.len = list.decode_docs(block, &mut out.docs);
            out.number_tags(0);
            for (index, rank) in phrase.words[0].ranks.iter_mut().enumerate() {
                *rank = (block * BLOCK + index) as u32;
            }
            if floor > 0.0 {
                list.decode_frequencies(block, &mut frequencies);
                context.score_block(phrase.curve, &out.docs[..out.len], &frequencies, &mut out.scores);
                out.retain_from(floor);
            }
            phrase.intersect(1, out);
            phrase.finish(out, floor);
            if out.len > 0 {
                return true;
            }
        }
        phrase.next_block = list.blocks();
        false
    }
}

dispatched! {
    fn probe(phrase: &mut PhraseScorer<'_>, docs: &[u32], floor: f64, out: &mut Found) {
        let mut matches = Matches::new();
        matches.fill(docs.iter().copied());
        phrase.intersect(0, &mut matches);
        phrase.finish(&mut matches, floor);
        out.copy_tagged(&matches);
    }
}
