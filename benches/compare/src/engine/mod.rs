//! The engines, each set up to index positions, store the text and sync every commit.

pub mod fts5;
pub mod ours;
pub mod tantivy;

use std::path::Path;

use anyhow::Result;

use crate::corpus::Passage;

/// How a passage becomes a document.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// One field, `text`.
    Plain,
    /// `text`, with English stemming.
    Stemmed,
    /// `text`, the keyword `group` and the integer `permille`.
    Attributes,
    /// Two fields, `title` and `body`.
    Fields,
}

/// An index of the plain layout, open for writing.
pub trait Store {
    /// Adds or replaces by id, and returns once that is durable and searchable.
    fn write(&mut self, passages: &[Passage]) -> Result<()>;

    /// How many documents hold `word`.
    fn count(&self, word: &str) -> Result<u64>;

    /// Finishes all background work.
    fn close(self: Box<Self>) -> Result<()>;
}

#[derive(Clone, Copy)]
pub enum Engine {
    /// With so many threads for analysis, or else the default.
    Ours(Option<usize>),
    Tantivy(tantivy::Tuning),
    Fts5,
}

impl Engine {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ours(_) => "ours",
            Self::Tantivy(tuning) if tuning.replace => "Tantivy",
            Self::Tantivy(_) => "Tantivy (add only)",
            Self::Fts5 => "FTS5",
        }
    }

    pub fn create(self, folder: &Path) -> Result<Box<dyn Store>> {
        Ok(match self {
            Self::Ours(threads) => Box::new(ours::create(folder, threads)?),
            Self::Tantivy(tuning) => Box::new(tantivy::Writer::create(folder, tuning)?),
            Self::Fts5 => Box::new(fts5::create(folder)?),
        })
    }

    /// Loads in bulk. A peer gets everything in one commit, which is its fastest way.
    pub fn load(self, store: &mut dyn Store, passages: &[Passage], our_batch: usize) -> Result<()> {
        match self {
            Self::Ours(_) => passages
                .chunks(our_batch)
                .try_for_each(|batch| store.write(batch)),
            _ => store.write(passages),
        }
    }
}
