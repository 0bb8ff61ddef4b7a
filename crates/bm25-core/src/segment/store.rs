//! Stored documents, in LZ4 blocks.

use super::chunks::{Chunks, Extent, Sink};
use super::recent::RecentBlocks;
use super::tables::partition_point;
use crate::{Document, Result, limits, varint};

/// A block ends with the document that takes it to this size.
const BLOCK_BYTES: usize = 16 << 10;
/// A block's record in the index: its first document, its unpacked size and its offset. One more
/// record ends the index.
const RECORD_BYTES: usize = 16;
const LZ4_BEST_RATIO: usize = 255;
const PART: &str = "stored documents";

#[derive(Default)]
pub(crate) struct StoreWriter {
    pending: Vec<u8>,
    pending_documents: u32,
    written_documents: u32,
    packed: Vec<u8>,
    index: Vec<u8>,
}

impl StoreWriter {
    pub(crate) fn add(&mut self, document: &[u8], sink: &mut Sink<'_>) {
        varint::put_bytes(&mut self.pending, document);
        self.pending_documents += 1;
        if self.pending.len() >= BLOCK_BYTES {
            self.end_block(sink);
        }
    }

    /// Takes over another segment's block without unpacking it.
    pub(crate) fn copy(&mut self, block: &StoredBlock<'_>, sink: &mut Sink<'_>) {
        self.end_block(sink);
        self.record(block.docs.len() as u32, block.unpacked_bytes, sink);
        sink.put(block.packed);
    }

    fn record(&mut self, documents: u32, unpacked_bytes: usize, sink: &Sink<'_>) {
        self.index.extend(self.written_documents.to_le_bytes());
        self.index.extend((unpacked_bytes as u32).to_le_bytes());
        self.index.extend(sink.offset().to_le_bytes());
        self.written_documents += documents;
    }

    fn end_block(&mut self, sink: &mut Sink<'_>) {
        if self.pending_documents == 0 {
            return;
        }
        self.record(self.pending_documents, self.pending.len(), sink);
        let room = lz4_flex::block::get_maximum_output_size(self.pending.len());
        self.packed.resize(self.packed.len().max(room), 0);
        // Compression fails only for want of room.
        let len = lz4_flex::block::compress_into(&self.pending, &mut self.packed).unwrap_or(0);
        sink.put(&self.packed[..len]);
        self.pending.clear();
        self.pending_documents = 0;
    }

    pub(crate) fn finish(mut self, sink: &mut Sink<'_>) -> Extent {
        self.end_block(sink);
        self.record(0, 0, sink);
        let offset = sink.offset();
        sink.put(&self.index);
        sink.since(offset)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Store<'a> {
    pub(super) chunks: &'a Chunks,
    pub(super) index: Extent,
    pub(super) documents: u32,
    pub(super) recent: &'a RecentBlocks,
}

pub(crate) struct StoredBlock<'a> {
    chunks: &'a Chunks,
    offset: u64,
    pub(crate) docs: std::ops::Range<u32>,
    unpacked_bytes: usize,
    packed: &'a [u8],
}

impl<'a> Store<'a> {
    fn record(&self, block: u64) -> Result<(u32, usize, u64)> {
        let record = u128::from_le_bytes(self.chunks.record(self.index, block, PART)?);
        Ok((
            record as u32,
            (record >> 32) as u32 as usize,
            (record >> 64) as u64,
        ))
    }

    /// The block that holds a document.
    pub(crate) fn block_of(&self, doc: u32) -> Result<StoredBlock<'a>> {
        let records = self.index.len / RECORD_BYTES as u64;
        let next = partition_point(1, records, |block| Ok(self.record(block)?.0 <= doc))?;
        let ((first, unpacked_bytes, offset), (end, _, end_offset)) =
            (self.record(next - 1)?, self.record(next)?);
        let packed = self
            .chunks
            .read(offset, end_offset.wrapping_sub(offset), PART)?;
        let largest = packed
            .len()
            .saturating_mul(LZ4_BEST_RATIO)
            .min(limits::DOCUMENT_BYTES + 2 * BLOCK_BYTES);
        if !(first..end).contains(&doc) || end > self.documents || unpacked_bytes > largest {
            return Err(self.chunks.corrupt(offset, PART));
        }
        Ok(StoredBlock {
            chunks: self.chunks,
            offset,
            docs: first..end,
            unpacked_bytes,
            packed,
        })
    }

    pub(crate) fn get(&self, doc: u32) -> Result<Document> {
        let block = self.block_of(doc)?;
        let unpacked = self.recent.get_or_unpack(block.offset, || block.unpack())?;
        let mut rest = unpacked.as_slice();
        let mut documents = std::iter::from_fn(|| varint::take_bytes(&mut rest));
        block.parse(
            documents
                .nth((doc - block.docs.start) as usize)
                .ok_or_else(|| block.corrupt())?,
        )
    }
}

impl StoredBlock<'_> {
    /// Whether copying the block wastes no room: a short one packs better with its neighbours.
    pub(crate) fn is_full(&self) -> bool {
        self.unpacked_bytes >= BLOCK_BYTES
    }

    pub(crate) fn each(&self, mut visit: impl FnMut(u32, &[u8]) -> Result<()>) -> Result<()> {
        let unpacked = self.unpack()?;
        let mut rest = unpacked.as_slice();
        for doc in self.docs.clone() {
            visit(
                doc,
                varint::take_bytes(&mut rest).ok_or_else(|| self.corrupt())?,
            )?;
        }
        Ok(())
    }

    pub(crate) fn parse(&self, bytes: &[u8]) -> Result<Document> {
        Document::from_bytes(bytes).map_err(|_| self.corrupt())
    }

    fn unpack(&self) -> Result<Vec<u8>> {
        lz4_flex::block::decompress(self.packed, self.unpacked_bytes).map_err(|_| self.corrupt())
    }

    fn corrupt(&self) -> crate::Error {
        self.chunks.corrupt(self.offset, PART)
    }
}
