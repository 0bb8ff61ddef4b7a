//! Immutable segments. `docs/format-segment.md` describes the bytes.

pub(crate) mod attributes;
pub(crate) mod chunks;
mod footer;
mod guide;
pub(crate) mod ids;
mod recent;
mod source;
pub(crate) mod store;
mod tables;
pub(crate) mod terms;
mod verify;
pub(crate) mod write;

use std::sync::Arc;

use bytes::Bytes;

use crate::Result;
use attributes::Attributes;
use chunks::{Chunks, Sink};
use footer::Footer;
use ids::Ids;
use recent::RecentBlocks;
use store::Store;
use terms::TermCursor;
pub use verify::LostDocument;
use write::{Content, MergeError};

/// An immutable run of indexed documents, over bytes that the caller may have mapped from a file.
///
/// Every byte is checked against its checksum before its first use. Clones share the bytes, and
/// what has been checked.
#[derive(Clone)]
pub struct Segment(Arc<Shared>);

struct Shared {
    chunks: Chunks,
    footer: Footer,
    checksum: u32,
    size_bytes: u64,
    is_in_memory: bool,
    recent: RecentBlocks,
}

impl Segment {
    /// Reads the footer of what [`Merge::write_to`](crate::raw::Merge::write_to) wrote. Errors about
    /// the segment carry `name`.
    pub fn open(bytes: Bytes, name: impl Into<Arc<str>>) -> Result<Self> {
        Self::new(bytes, name.into(), false)
    }

    fn new(bytes: Bytes, name: Arc<str>, is_in_memory: bool) -> Result<Self> {
        let (footer, checksum) = Footer::decode(&bytes, &name)?;
        let body_bytes = footer.body_bytes as usize;
        let table = bytes.slice(body_bytes..body_bytes + chunks::table_bytes(body_bytes));
        let chunks = Chunks::new(bytes.slice(..body_bytes), table, name, is_in_memory);
        let size_bytes = bytes.len() as u64;
        Ok(Self(Arc::new(Shared {
            chunks,
            footer,
            checksum,
            size_bytes,
            is_in_memory,
            recent: RecentBlocks::default(),
        })))
    }

    pub(crate) fn build(content: &impl Content, expected_bytes: usize) -> Result<Self> {
        let mut sink = Sink::in_memory(expected_bytes);
        // A sink in memory has no I/O to fail.
        if let Err(MergeError::Index(error)) = write::write(content, &mut sink) {
            return Err(error);
        }
        Self::new(
            sink.buffer.into_boxed_slice().into(),
            "a segment in memory".into(),
            true,
        )
    }

    /// How many documents were written to it.
    pub fn documents(&self) -> u32 {
        self.0.footer.documents as u32
    }

    /// The size of its bytes.
    pub fn size_bytes(&self) -> u64 {
        self.0.size_bytes
    }

    /// A checksum of all of its content, to tell it from another segment of the same size.
    pub fn checksum(&self) -> u32 {
        self.0.checksum
    }

    pub(crate) fn is_in_memory(&self) -> bool {
        self.0.is_in_memory
    }

    pub(crate) fn ids(&self) -> Ids<'_> {
        Ids {
            chunks: &self.0.chunks,
            footer: &self.0.footer,
        }
    }

    pub(crate) fn attributes(&self) -> Attributes<'_> {
        Attributes {
            chunks: &self.0.chunks,
            footer: &self.0.footer,
        }
    }

    pub(crate) fn store(&self) -> Store<'_> {
        Store {
            chunks: &self.0.chunks,
            index: self.0.footer.store_index,
            documents: self.documents(),
            recent: &self.0.recent,
        }
    }

    pub(crate) fn terms(&self) -> TermCursor<'_> {
        TermCursor::new(
            &self.0.chunks,
            self.0.footer.term_index,
            !self.0.footer.field_spans.is_blank(),
        )
    }

    pub(crate) fn corrupt_fields(&self) -> crate::Error {
        self.0
            .chunks
            .corrupt(self.0.footer.field_names.data_offset, "fields")
    }
}

impl std::fmt::Debug for Segment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Segment")
            .field("name", &self.0.chunks.name())
            .field("documents", &self.documents())
            .field("size_bytes", &self.size_bytes())
            .finish()
    }
}
