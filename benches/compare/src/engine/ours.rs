//! `bm25-wal`, at its default settings.

use std::path::Path;

use anyhow::Result;
use bm25_wal::{Batch, Document, Index, Language, Search};

use super::{Layout, Store};
use crate::corpus::Passage;
use crate::queries::Request;

pub fn create(folder: &Path, threads: Option<usize>) -> Result<Index> {
    Ok(match threads {
        Some(threads) => Index::options().threads(threads).open(folder)?,
        None => Index::open(folder)?,
    })
}

/// Leaves a closed index of one segment.
pub fn build(folder: &Path, layout: Layout, passages: &[Passage], batch_size: usize) -> Result<()> {
    let index = match layout {
        Layout::Stemmed => Index::options().language(Language::English).open(folder)?,
        _ => Index::open(folder)?,
    };
    for passages in passages.chunks(batch_size) {
        index.write(&batch(passages, layout))?;
    }
    index.compact()?;
    Ok(index.close()?)
}

pub fn batch(passages: &[Passage], layout: Layout) -> Batch {
    let mut batch = Batch::new();
    for passage in passages {
        let text = passage.text.as_str();
        let document = match layout {
            Layout::Plain | Layout::Stemmed => Document::from(text),
            Layout::Attributes => Document::from(text)
                .attribute("group", passage.group())
                .attribute("permille", passage.permille),
            Layout::Fields => {
                let (title, body) = passage.title_and_body();
                Document::new().text("title", title).text("body", body)
            }
        };
        batch.add(passage.id, document);
    }
    batch
}

pub fn search(request: &Request) -> Search {
    let mut search = Search::new(request.query.clone()).offset(request.offset);
    if let Some(filter) = &request.filter {
        search = search.filter(filter.clone());
    }
    if let Some(weight) = request.title_weight {
        search = search.weight("title", weight);
    }
    search
}

impl Store for Index {
    fn write(&mut self, passages: &[Passage]) -> Result<()> {
        Index::write(self, &batch(passages, Layout::Plain))?;
        Ok(())
    }

    fn count(&self, word: &str) -> Result<u64> {
        Ok(Index::count(self, word)?)
    }

    fn close(self: Box<Self>) -> Result<()> {
        Ok(Index::close(&self)?)
    }
}
