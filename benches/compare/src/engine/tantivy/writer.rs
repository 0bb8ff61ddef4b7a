//! Writing.

use std::path::Path;

use anyhow::Result;
use tantivy::indexer::NoMergePolicy;
use tantivy::tokenizer::TextAnalyzer;
use tantivy::{Index, IndexReader, IndexWriter, ReloadPolicy, TantivyDocument, Term};

use super::schema::{schema, text_fields};
use super::tokens;
use super::translate::Translator;
use crate::corpus::Passage;
use crate::engine::{Layout, Store};

#[derive(Clone, Copy)]
pub struct Tuning {
    pub threads: usize,
    pub budget_bytes: usize,
    /// Whether each add first deletes its id, as ours does.
    pub replace: bool,
}

impl Tuning {
    /// The budget of Tantivy's own examples.
    pub const SMALL: Self = Self {
        threads: 1,
        budget_bytes: 50_000_000,
        replace: true,
    };

    /// Memory enough that a load needs few merges.
    pub const fn bulk(threads: usize) -> Self {
        Self {
            threads,
            budget_bytes: threads * 250_000_000,
            replace: true,
        }
    }

    pub const fn add_only(self) -> Self {
        Self {
            replace: false,
            ..self
        }
    }
}

pub struct Writer {
    writer: IndexWriter,
    reader: IndexReader,
    layout: Layout,
    replace: bool,
}

/// Leaves a closed index of one segment.
pub fn build(folder: &Path, layout: Layout, passages: &[Passage]) -> Result<()> {
    let mut store = Writer::with(
        folder,
        layout,
        Tuning::bulk(1).add_only(),
        tokens::identical(layout),
    )?;
    store.writer.set_merge_policy(Box::new(NoMergePolicy));
    store.write(passages)?;
    let Writer {
        mut writer, reader, ..
    } = store;
    drop(reader);
    let segments = writer.index().searchable_segment_ids()?;
    if segments.len() > 1 {
        writer.merge(&segments).wait()?;
    }
    writer.garbage_collect_files().wait()?;
    Ok(writer.wait_merging_threads()?)
}

impl Writer {
    pub fn create(folder: &Path, tuning: Tuning) -> Result<Self> {
        Self::with(folder, Layout::Plain, tuning, tokens::native())
    }

    fn with(folder: &Path, layout: Layout, tuning: Tuning, analyzer: TextAnalyzer) -> Result<Self> {
        let index = Index::create_in_dir(folder, schema(layout))?;
        index.tokenizers().register("default", analyzer);
        Ok(Self {
            writer: index.writer_with_num_threads(tuning.threads, tuning.budget_bytes)?,
            reader: index
                .reader_builder()
                .reload_policy(ReloadPolicy::Manual)
                .try_into()?,
            layout,
            replace: tuning.replace,
        })
    }
}

impl Store for Writer {
    fn write(&mut self, passages: &[Passage]) -> Result<()> {
        let schema = self.writer.index().schema();
        let (id, first) = (
            schema.get_field("id")?,
            schema.get_field(text_fields(self.layout)[0])?,
        );
        for passage in passages {
            let mut document = TantivyDocument::new();
            document.add_u64(id, passage.id);
            if self.layout == Layout::Fields {
                let (title, body) = passage.title_and_body();
                document.add_text(first, title);
                document.add_text(schema.get_field("body")?, body);
            } else {
                document.add_text(first, &passage.text);
            }
            if self.layout == Layout::Attributes {
                document.add_text(schema.get_field("group")?, passage.group());
                document.add_i64(schema.get_field("permille")?, passage.permille);
            }
            if self.replace {
                self.writer
                    .delete_term(Term::from_field_u64(id, passage.id));
            }
            self.writer.add_document(document)?;
        }
        self.writer.commit()?;
        Ok(self.reader.reload()?)
    }

    fn count(&self, word: &str) -> Result<u64> {
        let searcher = self.reader.searcher();
        let query = Translator::new(searcher.schema(), self.layout)
            .query(&bm25_wal::Query::any(word), None)?;
        Ok(query.count(&searcher)? as u64)
    }

    fn close(self: Box<Self>) -> Result<()> {
        Ok(self.writer.wait_merging_threads()?)
    }
}
