//! Searching.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tantivy::collector::{Collector, FilterCollector, TopDocs};
use tantivy::columnar::Column;
use tantivy::query::{Bm25StatisticsProvider, Explanation};
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::snippet::SnippetGenerator;
use tantivy::{
    DocAddress, DocSet, Index, IndexReader, ReloadPolicy, Searcher, TantivyDocument, Term,
};

use super::tokens;
use super::translate::{Boxed, Translator};
use crate::engine::Layout;
use crate::queries::Request;

/// Ids and scores, best first.
type Hits = Vec<(u64, f32)>;

pub struct Reader {
    pub folder: PathBuf,
    searcher: Searcher,
    ids: Vec<Column<u64>>,
    layout: Layout,
}

pub struct Prepared {
    query: Boxed,
    k: usize,
    offset: usize,
}

impl Prepared {
    fn top(&self) -> impl Collector<Fruit = Vec<(f32, DocAddress)>> + use<> {
        TopDocs::with_limit(self.k)
            .and_offset(self.offset)
            .order_by_score()
    }
}

impl Reader {
    pub fn open(folder: &Path, layout: Layout) -> Result<Self> {
        let index = Index::open_in_dir(folder)?;
        // Only snippets use it.
        index.tokenizers().register("default", tokens::native());
        let reader: IndexReader = index
            .reader_builder()
            .reload_policy(ReloadPolicy::Manual)
            .try_into()?;
        let searcher = reader.searcher();
        let ids = searcher
            .segment_readers()
            .iter()
            .map(|segment| segment.fast_fields().u64("id"));
        Ok(Self {
            folder: folder.to_owned(),
            ids: ids.collect::<Result<_, _>>()?,
            searcher,
            layout,
        })
    }

    pub fn prepare(&self, request: &Request) -> Result<Prepared> {
        let translator = Translator::new(self.searcher.schema(), self.layout);
        let mut query = translator.query(&request.query, request.title_weight)?;
        if let Some(filter) = &request.filter {
            query = translator.filtered(query, filter)?;
        }
        Ok(Prepared {
            query,
            k: request.k,
            offset: request.offset,
        })
    }

    pub fn search(&self, prepared: &Prepared) -> Result<Hits> {
        self.with_ids(self.searcher.search(&*prepared.query, &prepared.top())?)
    }

    /// Tantivy's other way to filter: test each match against a fast field.
    pub fn search_within(&self, prepared: &Prepared, permille: Range<i64>) -> Result<Hits> {
        let within = move |value: i64| permille.contains(&value);
        let collector = FilterCollector::new("permille".to_owned(), within, prepared.top());
        self.with_ids(self.searcher.search(&*prepared.query, &collector)?)
    }

    pub fn count(&self, prepared: &Prepared) -> Result<u64> {
        Ok(prepared.query.count(&self.searcher)? as u64)
    }

    pub fn get(&self, id: u64) -> Result<TantivyDocument> {
        Ok(self.searcher.doc(self.address(id)?)?)
    }

    pub fn explain(&self, prepared: &Prepared, id: u64) -> Result<Explanation> {
        Ok(prepared.query.explain(&self.searcher, self.address(id)?)?)
    }

    pub fn snippets(
        &self,
        prepared: &Prepared,
        texts: &[&str],
        length: usize,
    ) -> Result<Vec<String>> {
        let field = self.searcher.schema().get_field("text")?;
        let mut generator = SnippetGenerator::create(&self.searcher, &*prepared.query, field)?;
        generator.set_max_num_chars(length);
        Ok(texts
            .iter()
            .map(|text| generator.snippet(text).to_html())
            .collect())
    }

    fn address(&self, id: u64) -> Result<DocAddress> {
        let term = Term::from_field_u64(self.searcher.schema().get_field("id")?, id);
        let index = self
            .searcher
            .segment_reader(0)
            .inverted_index(term.field())?;
        let postings = index.read_postings(&term, IndexRecordOption::Basic)?;
        Ok(DocAddress::new(
            0,
            postings.context("no such id in the one segment")?.doc(),
        ))
    }

    fn with_ids(&self, hits: Vec<(f32, DocAddress)>) -> Result<Hits> {
        let id = |at: DocAddress| self.ids[at.segment_ord as usize].first(at.doc_id);
        hits.into_iter()
            .map(|(score, at)| Ok((id(at).context("a hit has no id")?, score)))
            .collect()
    }
}

/// Searches each shard with the statistics of them all.
pub fn search_shards(shards: &[&Reader], prepared: &Prepared) -> Result<Hits> {
    let mut hits = Vec::new();
    for shard in shards {
        let found = shard.searcher.search_with_statistics_provider(
            &*prepared.query,
            &prepared.top(),
            &Summed(shards),
        );
        hits.extend(shard.with_ids(found?)?);
    }
    hits.sort_by(|a, b| b.1.total_cmp(&a.1));
    hits.truncate(prepared.k);
    Ok(hits)
}

struct Summed<'a>(&'a [&'a Reader]);

impl Bm25StatisticsProvider for Summed<'_> {
    fn total_num_tokens(&self, field: Field) -> tantivy::Result<u64> {
        self.0
            .iter()
            .map(|shard| shard.searcher.total_num_tokens(field))
            .sum()
    }

    fn total_num_docs(&self) -> tantivy::Result<u64> {
        self.0
            .iter()
            .map(|shard| shard.searcher.total_num_docs())
            .sum()
    }

    fn doc_freq(&self, term: &Term) -> tantivy::Result<u64> {
        self.0
            .iter()
            .map(|shard| shard.searcher.doc_freq(term))
            .sum()
    }
}
