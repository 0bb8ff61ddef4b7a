//! The simple front door: an index in memory that looks after itself.

use crate::merge::{Merge, Pace, choose_merge};
use crate::part::SegmentInfo;
use crate::prepared::Prepared;
use crate::writer::Writer;
use crate::{Change, DocId, Document, Hit, Result, Search, Settings, Snapshot};

/// An index in memory. It merges as it goes, on the thread that writes.
///
/// To search from other threads, or to count, explain and read documents, take a
/// [`snapshot`](Self::snapshot).
///
/// ```
/// let mut index = bm25_core::Index::new();
/// index.add_document(1, "red fox")?;
/// index.add_document(2, "blue owl")?;
///
/// let hits = index.search("fox", 10)?;
/// assert_eq!(hits[0].id, 1);
/// # Ok::<(), bm25_core::Error>(())
/// ```
#[derive(Debug)]
pub struct Index {
    writer: Writer,
}

impl Default for Index {
    fn default() -> Self {
        Self::new()
    }
}

impl Index {
    /// An empty index with the default analyser, which stores text.
    pub fn new() -> Self {
        Self::with_settings(Settings::default())
    }

    /// An empty index.
    pub fn with_settings(settings: Settings) -> Self {
        Self {
            writer: Writer::new(settings),
        }
    }

    /// Adds a document, replacing any with the same id.
    pub fn add_document(
        &mut self,
        id: impl Into<DocId>,
        document: impl Into<Document>,
    ) -> Result<()> {
        self.write(&[Change::Add(id.into(), document.into())])
    }

    /// Removes a document, if it exists.
    pub fn remove_document(&mut self, id: impl Into<DocId>) -> Result<()> {
        self.write(&[Change::Remove(id.into())])
    }

    /// Applies all of the changes or, if one is invalid, none. Large batches index fastest.
    pub fn write(&mut self, changes: &[Change]) -> Result<()> {
        let prepared = Prepared::new(self.writer.current().settings(), changes)?;
        let unchanged = self.writer.current().segments.clone();
        self.writer.apply(prepared)?;
        self.writer.install_seal()?;
        if std::sync::Arc::ptr_eq(&unchanged, &self.writer.current().segments) {
            return Ok(());
        }
        loop {
            let mut segments = self.writer.current().segments();
            let Some(chosen) = choose_merge(&segments, Pace::Lazy) else {
                return Ok(());
            };
            segments.retain(|info| chosen.contains(&info.key));
            self.merge(segments)?;
        }
    }

    /// Merges everything into one segment, which searches fastest. No result changes.
    pub fn compact(&mut self) -> Result<()> {
        self.writer.freeze()?;
        self.merge(self.writer.current().segments())
    }

    fn merge(&mut self, segments: Vec<SegmentInfo>) -> Result<()> {
        let merge = Merge::new(segments);
        let output = merge.run_in_memory()?;
        self.writer.install(merge, output).map(drop)
    }

    /// The best `k` hits, as [`Snapshot::search`] gives them.
    pub fn search(&self, search: impl Into<Search>, k: usize) -> Result<Vec<Hit>> {
        self.writer.current().search(search, k)
    }

    /// The index as it is now. Later changes do not show in it.
    pub fn snapshot(&self) -> Snapshot {
        self.writer.snapshot()
    }
}
