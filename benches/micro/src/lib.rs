//! Seeded text for the criterion benchmarks, so that they need no corpus.

use fastrand::Rng;

const VOCABULARY: f64 = 50_000.0;

/// The word of a frequency rank, from 1. Common words are short, as in real text.
pub fn word(rank: u32) -> String {
    let mut rng = Rng::with_seed(rank.into());
    (0..3 + rank.ilog2() / 2).map(|_| rng.lowercase()).collect()
}

/// Passages of 20 to 80 words, whose frequencies follow Zipf's law.
pub fn passages(count: usize) -> Vec<String> {
    let mut rng = Rng::with_seed(1);
    let mut passage = || {
        let words = (0..rng.usize(20..=80)).map(|_| word(VOCABULARY.powf(rng.f64()) as u32));
        words.collect::<Vec<_>>().join(" ")
    };
    (0..count).map(|_| passage()).collect()
}
