//! Searching. Each call sees every write that had returned before it, and takes no lock.

use bm25_core::{Bm25, DocId, Document, Explanation, Highlighter, Hit, Search, Statistics};
use bytes::Bytes;

use super::Index;
use crate::{CoreSnapshot, Result, Snapshot};

impl Index {
    fn read<T>(&self, read: impl FnOnce(&CoreSnapshot) -> bm25_core::Result<T>) -> Result<T> {
        Ok(read(&self.view.published.load().snapshot)?)
    }

    /// The `k` best hits, best first, with ties by ascending id.
    ///
    /// Text is plain words and never a syntax error. A [`Query`](crate::Query) has operators, and
    /// a [`Search`] adds a filter, paging and field weights.
    ///
    /// ```
    /// use bm25_wal::{Document, Filter, Index, Query, Search};
    ///
    /// # let directory = tempfile::tempdir()?;
    /// # let index = Index::open(directory.path())?;
    /// index.add_document(1, Document::from("a quick brown fox").attribute("year", 2024))?;
    /// let query = Query::parse(r#"+quick "brown fox" -dog"#)?;
    /// let recent = Search::new(query).filter(Filter::range("year", 2020..));
    /// assert_eq!(index.search(recent, 10)?.len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn search(&self, search: impl Into<Search>, k: usize) -> Result<Vec<Hit>> {
        self.read(|snapshot| snapshot.search(search, k))
    }

    /// How many documents match, exactly.
    pub fn count(&self, search: impl Into<Search>) -> Result<u64> {
        self.read(|snapshot| snapshot.count(search))
    }

    /// How a document's score comes about, or `None` if it does not match.
    pub fn explain(
        &self,
        search: impl Into<Search>,
        id: impl Into<DocId>,
    ) -> Result<Option<Explanation>> {
        self.read(|snapshot| snapshot.explain(search, id.into()))
    }

    /// This index's share of a search's statistics. Given the sum over several indexes, each of
    /// them scores as the one index that held all their documents would.
    pub fn statistics(&self, search: impl Into<Search>) -> Result<Statistics> {
        self.read(|snapshot| snapshot.statistics(search))
    }

    /// Finds a search's words in a text, to make snippets.
    pub fn highlighter(&self, search: impl Into<Search>) -> Result<Highlighter> {
        self.read(|snapshot| snapshot.highlighter(search))
    }

    /// A document as it was added, less its text fields if text is not stored.
    pub fn get(&self, id: impl Into<DocId>) -> Result<Option<Document>> {
        self.read(|snapshot| snapshot.get(id.into()))
    }

    /// Whether a document exists.
    pub fn contains(&self, id: impl Into<DocId>) -> Result<bool> {
        self.read(|snapshot| snapshot.contains(id.into()))
    }

    /// The number of documents.
    pub fn len(&self) -> u64 {
        self.view.published.load().snapshot.len()
    }

    /// Whether there are no documents.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The index as it is now, for several reads that must agree, or to export every document.
    ///
    /// ```
    /// # let directory = tempfile::tempdir()?;
    /// # let index = bm25_wal::Index::open(directory.path())?;
    /// index.add_document(1, "red fox")?;
    /// let before = index.snapshot();
    /// index.remove_document(1)?;
    /// assert_eq!((before.documents().count(), index.len()), (1, 0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn snapshot(&self) -> Snapshot {
        self.view.published.load().snapshot.clone()
    }

    /// The sequence number of the last batch, or 0 if there is none. Each batch adds 1, and
    /// nothing else changes it.
    pub fn sequence(&self) -> u64 {
        self.view.sequence()
    }

    /// The last [commit metadata](crate::Batch::metadata) that a batch set.
    pub fn metadata(&self) -> Option<Bytes> {
        self.view.published.load().snapshot.metadata()
    }

    /// Sets k1 and b for this handle and its clones. They are not stored.
    pub fn set_bm25(&self, bm25: Bm25) {
        self.view.set_bm25(bm25);
    }
}
