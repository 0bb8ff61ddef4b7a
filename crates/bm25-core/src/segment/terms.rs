//! The term dictionary: sorted terms in front-coded blocks, each after the lists of its terms.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::chunks::{Chunks, Extent, Sink};
use super::tables::partition_point;
use crate::postings::{Encoder, Postings};
use crate::{Result, varint};

const BLOCK_TERMS: usize = 16;
/// A block's record in the index: its first term's sort prefix, and its offset and size.
const RECORD_BYTES: usize = 16;
const PART: &str = "term dictionary";

/// A term's first eight bytes, as a number that never orders against the terms.
#[inline]
pub(crate) fn sort_prefix(term: &[u8]) -> u64 {
    match term.first_chunk() {
        Some(first) => u64::from_be_bytes(*first),
        None => (term.iter().zip((0..8).rev()))
            .fold(0, |all, (byte, at)| all | u64::from(*byte) << (8 * at)),
    }
}

#[inline]
fn shared_len(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

#[derive(Default)]
pub(crate) struct TermWriter {
    block: Vec<u8>,
    terms_in_block: usize,
    previous: Vec<u8>,
    index: Vec<u8>,
}

impl TermWriter {
    /// Finishes the encoder's list as that of the next term. A term without documents is left out.
    pub(crate) fn add(
        &mut self,
        term: &[u8],
        encoder: &mut Encoder<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        let list = encoder.finish(&mut sink.buffer)?;
        if list.len == 0 {
            return Ok(());
        }
        if self.terms_in_block == 0 {
            self.index.extend(sort_prefix(term).to_le_bytes());
            varint::put(
                &mut self.block,
                sink.offset() - (list.position_bytes + list.doc_bytes) as u64,
            );
            self.previous.clear();
        }
        let shared = shared_len(&self.previous, term);
        self.block
            .extend([shared as u8, (term.len() - shared) as u8]);
        self.block.extend_from_slice(&term[shared..]);
        for number in [list.len as usize, list.position_bytes, list.doc_bytes] {
            varint::put(&mut self.block, number as u64);
        }
        term.clone_into(&mut self.previous);
        self.terms_in_block += 1;
        if self.terms_in_block == BLOCK_TERMS {
            self.end_block(sink);
        }
        sink.drain();
        Ok(())
    }

    fn end_block(&mut self, sink: &mut Sink<'_>) {
        self.index
            .extend((sink.offset() << 16 | self.block.len() as u64).to_le_bytes());
        sink.put(&self.block);
        self.block.clear();
        self.terms_in_block = 0;
    }

    /// Writes the index of the blocks.
    pub(crate) fn finish(mut self, sink: &mut Sink<'_>) -> Extent {
        if self.terms_in_block > 0 {
            self.end_block(sink);
        }
        let offset = sink.offset();
        sink.put(&self.index);
        sink.since(offset)
    }
}

/// Moves forward through a segment's terms. It starts before the first.
pub(crate) struct TermCursor<'a> {
    chunks: &'a Chunks,
    index: Extent,
    next_block: u64,
    /// The entries of the current block that are not yet read.
    rest: &'a [u8],
    term: [u8; 256 + 16],
    term_len: usize,
    /// How many bytes the term shares with the one before it in its block.
    shared: usize,
    list_offset: u64,
    list_len: u32,
    position_bytes: u64,
    doc_bytes: u64,
}

impl<'a> TermCursor<'a> {
    pub(crate) fn new(chunks: &'a Chunks, index: Extent) -> Self {
        Self {
            chunks,
            index,
            next_block: 0,
            rest: &[],
            term: [0; _],
            term_len: 0,
            shared: 0,
            list_offset: 0,
            list_len: 0,
            position_bytes: 0,
            doc_bytes: 0,
        }
    }

    #[inline]
    pub(crate) fn term(&self) -> &[u8] {
        &self.term[..self.term_len]
    }

    #[inline]
    pub(crate) fn postings(&self, with_positions: bool) -> Result<Postings<'a>> {
        let docs_offset = self.list_offset.saturating_add(self.position_bytes);
        let positions = match with_positions {
            true => self
                .chunks
                .read(self.list_offset, self.position_bytes, "positions")?,
            false => &[],
        };
        Ok(Postings {
            len: self.list_len,
            docs: Cow::Borrowed(self.chunks.read(docs_offset, self.doc_bytes, "postings")?),
            positions: Cow::Borrowed(positions),
            key: docs_offset,
        })
    }

    pub(crate) fn corrupt_list(&self) -> crate::Error {
        self.chunks.corrupt(self.list_offset, "postings")
    }

    #[inline(always)]
    fn blocks(&self) -> u64 {
        self.index.len / RECORD_BYTES as u64
    }

    /// A block's sort prefix and place.
    #[inline(always)]
    fn record(&self, block: u64) -> Result<(u64, Extent)> {
        let record = u128::from_le_bytes(self.chunks.record(self.index, block, PART)?);
        let place = (record >> 64) as u64;
        Ok((
            record as u64,
            Extent {
                offset: place >> 16,
                len: place & 0xffff,
            },
        ))
    }

    /// Moves to the next term, if there is one.
    #[inline(always)]
    pub(crate) fn advance(&mut self) -> Result<bool> {
        if self.rest.is_empty() {
            if self.next_block >= self.blocks() {
                return Ok(false);
            }
            self.rest = self.chunks.extent(self.record(self.next_block)?.1, PART)?;
            self.next_block += 1;
            self.list_offset = varint::take(&mut self.rest).unwrap_or(u64::MAX);
            (self.position_bytes, self.doc_bytes, self.term_len) = (0, 0, 0);
        }
        match self.read_entry() {
            Some(()) => Ok(true),
            None => Err(self.chunks.corrupt(self.list_offset, PART)),
        }
    }

    #[inline(always)]
    fn read_entry(&mut self) -> Option<()> {
        let [shared, suffix_len] = varint::take_array(&mut self.rest)?.map(usize::from);
        if shared > self.term_len || shared + suffix_len > 255 {
            return None;
        }
        match self.rest.first_chunk::<16>() {
            // A copy of fixed size needs no call.
            Some(padded) if suffix_len <= 16 => self.term[shared..][..16].copy_from_slice(padded),
            _ => self.term[shared..][..suffix_len].copy_from_slice(self.rest.get(..suffix_len)?),
        }
        self.rest = self.rest.get(suffix_len..)?;
        (self.shared, self.term_len) = (shared, shared + suffix_len);
        self.list_offset = self
            .list_offset
            .checked_add(self.position_bytes + self.doc_bytes)?;
        self.list_len = varint::take_u32(&mut self.rest)?;
        self.position_bytes = varint::take_u32(&mut self.rest)?.into();
        self.doc_bytes = varint::take_u32(&mut self.rest)?.into();
        Some(())
    }

    /// Whether a block's first term is at most `target`.
    #[inline(always)]
    fn starts_by(&self, block: u64, target: &[u8], target_prefix: u64) -> Result<bool> {
        let (prefix, place) = self.record(block)?;
        if prefix != target_prefix {
            return Ok(prefix < target_prefix);
        }
        let mut entries = self.chunks.extent(place, PART)?;
        let first = varint::take(&mut entries).and_then(|_| {
            let [_, len] = varint::take_array(&mut entries)?;
            entries.get(..len.into())
        });
        Ok(first.ok_or_else(|| self.chunks.corrupt(place.offset, PART))? <= target)
    }

    /// Moves to the first later term that is at least `target`, if there is one.
    pub(crate) fn seek(&mut self, target: &[u8]) -> Result<bool> {
        let prefix = sort_prefix(target);
        let (mut start, mut end) = (self.next_block, self.blocks());
        // After the first seek, targets are usually near.
        let mut step = 1;
        while self.next_block > 0 && start + step <= end {
            if !self.starts_by(start + step - 1, target, prefix)? {
                end = start + step - 1;
                break;
            }
            start += step;
            step *= 4;
        }
        let after = partition_point(start, end, |block| self.starts_by(block, target, prefix))?;
        if after > self.next_block {
            (self.next_block, self.rest) = (after - 1, &[]);
        }
        // A term that shares more with the one before than that shared with the target is below
        // the target too.
        let mut matched = usize::MAX;
        while self.advance()? {
            if self.shared > matched {
                continue;
            }
            matched = shared_len(self.term(), target);
            if self.term().get(matched).cmp(&target.get(matched)) != Ordering::Less {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
