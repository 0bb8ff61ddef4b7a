//! The passages, and the smaller, longer and larger corpora derived from them.

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::options::Options;

/// Fixed, so that the same options give the same corpus and kept indexes stay valid.
const SEED: u64 = 1;
const TITLE_WORDS: usize = 5;

#[derive(Clone)]
pub struct Passage {
    pub id: u64,
    pub text: String,
    /// From 0 to 999, evenly spread and unrelated to the id and the text.
    pub permille: i64,
}

impl Passage {
    /// A keyword held by 0.1%, 10% or 89.9% of the passages.
    pub fn group(&self) -> &'static str {
        match self.permille {
            0 => "few",
            1..=100 => "some",
            _ => "most",
        }
    }

    /// The first few words, and the rest.
    pub fn title_and_body(&self) -> (&str, &str) {
        let end = self.text.match_indices(' ').nth(TITLE_WORDS - 1);
        self.text
            .split_at(end.map_or(self.text.len(), |(at, _)| at))
    }
}

pub struct Corpus {
    pub passages: Vec<Passage>,
    /// Names the folders of kept indexes.
    pub fingerprint: u32,
}

impl Corpus {
    pub fn load(options: &Options) -> Result<Self> {
        #[derive(Deserialize)]
        struct Record {
            title: Option<String>,
            text: String,
        }
        let records: Vec<Record> = read_json_lines(&options.corpus)
            .context("name a corpus, or make one with `cargo xtask corpus`")?;
        ensure!(
            !records.is_empty(),
            "{} holds no passages",
            options.corpus.display()
        );
        let mut texts: Vec<String> = (records.into_iter())
            .map(|Record { title, text }| match title {
                Some(title) => format!("{title} {text}"),
                None => text,
            })
            .collect();
        if let Some(limit) = options.limit {
            texts = evenly_spaced(&texts, limit.get()).cloned().collect();
        }
        multiply(&mut texts, options.multiply.get());
        if options.join.get() > 1 {
            texts = texts
                .chunks(options.join.get())
                .map(|run| run.join(" "))
                .collect();
        }
        Ok(Self::new(texts))
    }

    fn new(texts: Vec<String>) -> Self {
        let mut permilles: Vec<i64> = (0..1000).cycle().take(texts.len()).collect();
        Rng::with_seed(SEED).shuffle(&mut permilles);
        let mut hasher = crc32fast::Hasher::new();
        for text in &texts {
            hasher.update(&text.len().to_le_bytes());
            hasher.update(text.as_bytes());
        }
        let passages = (0..).zip(texts).zip(permilles);
        Self {
            passages: passages
                .map(|((id, text), permille)| Passage { id, text, permille })
                .collect(),
            fingerprint: hasher.finalize(),
        }
    }

    pub fn sample(&self, count: usize) -> Self {
        Self::new(
            evenly_spaced(&self.passages, count)
                .map(|it| it.text.clone())
                .collect(),
        )
    }

    pub fn len(&self) -> usize {
        self.passages.len()
    }

    /// Batches of `size` passages without end. From the second lap on they replace.
    pub fn batches(&self, size: usize) -> impl Iterator<Item = &[Passage]> {
        self.passages.chunks(size).cycle()
    }

    /// How many passages hold about `bytes` of text.
    pub fn passages_in(&self, bytes: usize) -> usize {
        (bytes.saturating_mul(self.len()) / self.text_bytes().max(1)).max(1)
    }

    fn text_bytes(&self) -> usize {
        self.passages.iter().map(|passage| passage.text.len()).sum()
    }
}

impl fmt::Display for Corpus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} documents, {:.1} MB of text",
            self.len(),
            self.text_bytes() as f64 / 1e6
        )
    }
}

pub fn read_json_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let read = || -> Result<_> {
        let mut values = Vec::new();
        for (number, line) in (1..).zip(BufReader::new(File::open(path)?).lines()) {
            let line = line?;
            if !line.trim().is_empty() {
                values
                    .push(serde_json::from_str(&line).with_context(|| format!("record {number}"))?);
            }
        }
        Ok(values)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn evenly_spaced<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |n| &items[n * items.len() / count])
}

/// Splices instead of copying: ten copies of each passage would make every top 10 one long tie.
fn multiply(texts: &mut Vec<String>, factor: usize) {
    fn halves(text: &str) -> (&str, &str) {
        let middle = text.floor_char_boundary(text.len() / 2);
        text.split_at(
            text[middle..]
                .find(' ')
                .map_or(text.len(), |at| middle + at),
        )
    }
    let (mut rng, originals) = (Rng::with_seed(SEED), texts.len());
    for _ in originals..originals * factor {
        let (front, _) = halves(&texts[rng.usize(..originals)]);
        let (_, back) = halves(&texts[rng.usize(..originals)]);
        texts.push([front, back].concat());
    }
}
