//! One point in an index's history, and everything that can be read from it.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::filter::key::KeyRange;
use crate::part::{MemtablePart, Part, SegmentInfo, SegmentPart};
use crate::seal::FullMemtable;
use crate::search::{self, Searcher};
use crate::{
    Bm25, DocId, Document, Explanation, Filter, Highlighter, Hit, Result, Search, Settings,
    Statistics,
};

/// An index at one point in time. It is cheap to clone, and any number of threads may read it.
///
/// Its answers depend only on the documents that are live in it: not on their order, nor on what was
/// replaced, removed or merged before.
#[derive(Clone)]
pub struct Snapshot {
    settings: Arc<Settings>,
    bm25: Bm25,
    /// Largest first.
    pub(crate) segments: Arc<Vec<SegmentPart>>,
    /// The memtable before this one, until it has been sealed.
    pub(crate) full: Option<FullMemtable>,
    pub(crate) memtable: Option<MemtablePart>,
}

impl Snapshot {
    pub(crate) fn empty(settings: Settings) -> Self {
        Self {
            settings: Arc::new(settings),
            bm25: Bm25::default(),
            segments: Arc::default(),
            full: None,
            memtable: None,
        }
    }

    fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let segments = self.segments.iter().map(SegmentPart::view);
        segments
            .chain(self.memtables().map(MemtablePart::view))
            .filter(|part| part.live_documents() > 0)
    }

    pub(crate) fn memtables(&self) -> impl Iterator<Item = &MemtablePart> {
        self.full
            .iter()
            .map(|full| &full.part)
            .chain(&self.memtable)
    }

    fn searcher(&self) -> Searcher<'_> {
        Searcher {
            parts: self.parts().collect(),
            analyzer: &self.settings.analyzer,
            bm25: self.bm25,
        }
    }

    /// The best `k` hits: by descending score, and then by ascending id.
    ///
    /// A string is plain text, never syntax, and matches documents that have any of its words.
    pub fn search(&self, search: impl Into<Search>, k: usize) -> Result<Vec<Hit>> {
        self.searcher().top(&search.into(), k)
    }

    /// Exactly how many documents match.
    pub fn count(&self, search: impl Into<Search>) -> Result<u64> {
        self.searcher().count(&search.into())
    }

    /// What this index adds to the [`Statistics`] of a search over several.
    pub fn statistics(&self, search: impl Into<Search>) -> Result<Statistics> {
        self.searcher().statistics(&search.into())
    }

    /// How a document comes by its score, if it matches.
    pub fn explain(
        &self,
        search: impl Into<Search>,
        id: impl Into<DocId>,
    ) -> Result<Option<Explanation>> {
        self.searcher().explain(&search.into(), &id.into())
    }

    /// Makes snippets that show where a search matches.
    pub fn highlighter(&self, search: impl Into<Search>) -> Result<Highlighter> {
        Highlighter::new(&search.into(), &self.settings.analyzer)
    }

    /// The ids of the documents that pass a filter, in no particular order.
    pub fn matching_ids(&self, filter: &Filter) -> Result<Vec<DocId>> {
        search::matching_ids(&self.searcher().parts, filter)
    }

    /// A document as it was added, less its text fields if the index stores no text.
    pub fn get(&self, id: impl Into<DocId>) -> Result<Option<Document>> {
        self.find(&id.into())?
            .map(|(part, doc)| part.source.document(doc))
            .transpose()
    }

    /// Whether a document has this id.
    pub fn contains(&self, id: impl Into<DocId>) -> Result<bool> {
        Ok(self.find(&id.into())?.is_some())
    }

    fn find(&self, id: &DocId) -> Result<Option<(Part<'_>, u32)>> {
        let find = |part: Part<'_>| part.find_live(id.borrowed());
        self.parts()
            .find_map(|part| Some(find(part).transpose()?.map(|doc| (part, doc))))
            .transpose()
    }

    /// Every document, in no particular order, read a block at a time.
    pub fn documents(&self) -> impl Iterator<Item = Result<(DocId, Document)>> {
        self.parts().flat_map(|part| {
            let (mut block, mut block_start) = (Vec::new(), 0);
            let live =
                (0..part.source.documents()).filter(move |doc| !part.deletions.contains(*doc));
            live.map(move |doc| {
                if (doc - block_start) as usize >= block.len() {
                    (block, block_start) = (part.source.documents_from(doc)?, doc);
                }
                let document = std::mem::take(&mut block[(doc - block_start) as usize]);
                Ok((part.source.id(doc)?.to_id(), document))
            })
        })
    }

    /// How many documents there are.
    pub fn len(&self) -> u64 {
        self.parts().map(|part| part.live_documents()).sum()
    }

    /// Whether there are no documents.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The summed length of the documents, in words.
    pub fn token_count(&self) -> u64 {
        self.parts()
            .map(|part| part.live_tokens())
            .fold(0, u64::saturating_add)
    }

    /// The names of the text fields that have words, sorted. A name may outlast its last document
    /// until a merge.
    pub fn field_names(&self) -> Result<Vec<String>> {
        let mut names = BTreeSet::new();
        for part in self.parts() {
            names.extend(part.source.field_names()?);
        }
        Ok(names.into_iter().collect())
    }

    /// The names of the attributes, sorted.
    pub fn attribute_names(&self) -> Result<Vec<String>> {
        let mut names = BTreeSet::new();
        for part in self.parts() {
            for name in part.source.attribute_names()? {
                if !names.contains(&name)
                    && part
                        .source
                        .has_live_key(&KeyRange::of_name(&name), part.deletions)?
                {
                    names.insert(name);
                }
            }
        }
        Ok(names.into_iter().collect())
    }

    /// What the index was created with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The same documents, with other parameters for searches that give none of their own.
    #[must_use]
    pub fn with_bm25(self, bm25: Bm25) -> Self {
        Self { bm25, ..self }
    }

    /// The segments. The memtable is not one of them.
    pub fn segments(&self) -> Vec<SegmentInfo> {
        self.segments.iter().map(|part| part.info.clone()).collect()
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Snapshot")
            .field("documents", &self.len())
            .field("segments", &self.segments.len())
            .finish_non_exhaustive()
    }
}
