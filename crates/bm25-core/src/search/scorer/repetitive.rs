//! Finds an exact phrase that repeats its words, by Knuth, Morris and Pratt's method.
//!
//! Following each start word by word would cost the phrase's length times the document's.

/// With fewer repeats than this, following each start is quicker.
const LEAST_REPEATS: usize = 8;

pub(super) struct Repetitive {
    /// For each length of match less one, the longest shorter match that ends at the same word.
    borders: Vec<usize>,
    /// Each position of the document that has a word of the phrase, and that word.
    places: Vec<(u32, u32)>,
}

impl Repetitive {
    /// `sequence` has a number below `words` for each word. None if the phrase has few repeats.
    pub(super) fn new(sequence: &[usize], words: usize) -> Option<Box<Self>> {
        if sequence.len() < words + LEAST_REPEATS {
            return None;
        }
        let mut borders = vec![0; sequence.len()];
        for at in 1..sequence.len() {
            borders[at] = extend(sequence, &borders, borders[at - 1], sequence[at]);
        }
        let places = Vec::new();
        Some(Box::new(Self { borders, places }))
    }

    /// Adds the first and last position of each match, given the positions of each word. Gives false
    /// instead if two words share a position, as a tokeniser's synonyms may.
    #[inline(never)]
    pub(super) fn find_runs(
        &mut self,
        sequence: &[usize],
        positions: impl Iterator<Item: Iterator<Item = u32>>,
        runs: &mut Vec<(u32, u32)>,
    ) -> bool {
        self.places.clear();
        for (own, word) in positions.zip(0..) {
            self.places.extend(own.map(|position| (position, word)));
        }
        self.places.sort();
        if !self.places.is_sorted_by(|a, b| a.0 < b.0) {
            return false;
        }
        for adjacent in self.places.chunk_by(|a, b| a.0 + 1 == b.0) {
            let mut matched = 0;
            for &(position, word) in adjacent {
                matched = extend(sequence, &self.borders, matched, word as usize);
                if matched == sequence.len() {
                    runs.push((position - (matched as u32 - 1), position));
                }
            }
        }
        true
    }
}

/// The length of the longest match that ends with `word`, after one of length `matched`.
fn extend(sequence: &[usize], borders: &[usize], mut matched: usize, word: usize) -> usize {
    while matched > 0 && sequence.get(matched) != Some(&word) {
        matched = borders[matched - 1];
    }
    matched + usize::from(sequence[matched] == word)
}
