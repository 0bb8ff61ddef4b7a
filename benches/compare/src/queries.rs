//! Requests, drawn from the corpus or read from a file.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Result, bail};
use bm25_wal::{Analyzer, Filter, Query};
use fastrand::Rng;
use serde::Deserialize;

use crate::corpus::{Corpus, Passage, read_json_lines};

const ATTEMPTS: usize = 1000;

/// One search, which each engine translates before the clock starts.
#[derive(Clone)]
pub struct Request {
    pub query: Query,
    pub k: usize,
    pub offset: usize,
    pub filter: Option<Filter>,
    pub title_weight: Option<f32>,
}

impl From<Query> for Request {
    fn from(query: Query) -> Self {
        Self {
            query,
            k: 10,
            offset: 0,
            filter: None,
            title_weight: None,
        }
    }
}

/// Draws words from random passages. Common words come as often as the text has them.
pub struct Draw<'a> {
    corpus: &'a Corpus,
    rng: Rng,
}

impl<'a> Draw<'a> {
    /// A row's queries depend on the seed and its name, and not on which other rows run.
    pub fn new(corpus: &'a Corpus, seed: u64, row: &str) -> Self {
        let rng = Rng::with_seed(seed ^ (u64::from(crc32fast::hash(row.as_bytes())) << 32));
        Self { corpus, rng }
    }

    pub fn passage(&mut self) -> &'a Passage {
        &self.corpus.passages[self.rng.usize(..self.corpus.len())]
    }

    /// Different words from anywhere in one passage.
    pub fn scattered(&mut self, count: RangeInclusive<usize>) -> Result<Vec<String>> {
        let count = self.rng.usize(count);
        self.pick(|mut words, rng| {
            rng.shuffle(&mut words);
            let mut chosen = Vec::new();
            for word in words {
                if chosen.len() < count && !chosen.contains(&word) {
                    chosen.push(word);
                }
            }
            (chosen.len() == count).then_some(chosen)
        })
    }

    /// Neighbouring words of one passage.
    pub fn run(&mut self, count: RangeInclusive<usize>) -> Result<Vec<String>> {
        let count = self.rng.usize(count);
        self.pick(|words, rng| rng.choice(words.windows(count)).map(<[_]>::to_vec))
    }

    /// Two or three scattered words.
    pub fn short(&mut self) -> Result<String> {
        Ok(self.scattered(2..=3)?.join(" "))
    }

    /// Two different words with one between them.
    pub fn nearly_neighbours(&mut self) -> Result<String> {
        self.pick(|words, rng| {
            let run = rng
                .choice(words.windows(3))
                .filter(|run| run[0] != run[2])?;
            Some(format!("{} {}", run[0], run[2]))
        })
    }

    pub fn word(&mut self) -> Result<String> {
        self.word_where(|_| true)
    }

    pub fn word_where(&mut self, wanted: impl Fn(&str) -> bool) -> Result<String> {
        self.pick(|mut words, rng| {
            words.retain(|word| wanted(word));
            rng.choice(words)
        })
    }

    fn long_word(&mut self) -> Result<Vec<char>> {
        Ok(self
            .word_where(|word| word.chars().count() >= 5)?
            .chars()
            .collect())
    }

    /// The first three to five letters of a word.
    pub fn prefix(&mut self) -> Result<String> {
        Ok(self.long_word()?[..self.rng.usize(3..=5)].iter().collect())
    }

    /// A word with one letter left out.
    pub fn misspelling(&mut self) -> Result<String> {
        let mut letters = self.long_word()?;
        letters.remove(self.rng.usize(..letters.len()));
        Ok(letters.into_iter().collect())
    }

    fn pick<T>(&mut self, choose: impl Fn(Vec<String>, &mut Rng) -> Option<T>) -> Result<T> {
        for _ in 0..ATTEMPTS {
            // Each must be one word to the engines too, so a Chinese character is drawn alone.
            let words = Analyzer::default().words(&self.passage().text);
            let words = words
                .into_iter()
                .filter(|word| !word.stacked)
                .map(|word| word.term)
                .collect();
            if let Some(chosen) = choose(words, &mut self.rng) {
                return Ok(chosen);
            }
        }
        bail!("the passages are too short to draw this row's queries from: try --join")
    }
}

/// The queries of a search-benchmark-game file that carry one of `tags`.
pub fn tagged(path: &Path, tags: &[&str]) -> Result<Vec<Request>> {
    #[derive(Deserialize)]
    struct Record {
        query: String,
        tags: Vec<String>,
    }
    (read_json_lines::<Record>(path)?.iter())
        .filter(|record| record.tags.iter().any(|tag| tags.contains(&tag.as_str())))
        .map(|record| Ok(Query::parse(&record.query)?.into()))
        .collect()
}
