//! The term dictionary: sorted terms in front-coded blocks, each after the lists of its terms.

use std::borrow::Cow;

use super::chunks::{Chunks, Extent, Sink};
use super::guide::{self, FAN_OUT};
use super::tables::partition_point;
use crate::postings::{Encoder, Postings};
use crate::simd::prefetch_lines;
use crate::{Result, varint};

const BLOCK_TERMS: usize = 16;
/// A block's record in the index: its first term's sort prefix, and its offset and size.
const RECORD_BYTES: usize = 16;
/// How much of a list is fetched as soon as it is found.
const LIST_LINES: usize = 48;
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

/// A block keeps its terms apart from their lists' sizes, so that a search skims the terms alone.
#[derive(Default)]
pub(crate) struct TermWriter {
    first_list_offset: u64,
    /// For each term: the bytes that it shares with the one before, and the size of the rest.
    heads: Vec<[u8; 2]>,
    suffixes: Vec<u8>,
    sizes: Vec<u8>,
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
        if self.heads.is_empty() {
            self.index.extend(sort_prefix(term).to_le_bytes());
            self.first_list_offset = sink.offset() - (list.position_bytes + list.doc_bytes) as u64;
            self.previous.clear();
        }
        let shared = shared_len(&self.previous, term);
        self.heads.push([shared as u8, (term.len() - shared) as u8]);
        self.suffixes.extend_from_slice(&term[shared..]);
        for size in [list.len as usize, list.position_bytes, list.doc_bytes] {
            varint::put(&mut self.sizes, size as u64);
        }
        term.clone_into(&mut self.previous);
        if self.heads.len() == BLOCK_TERMS {
            self.end_block(sink);
        }
        sink.drain();
        Ok(())
    }

    fn end_block(&mut self, sink: &mut Sink<'_>) {
        let offset = sink.offset();
        varint::put(&mut sink.buffer, offset - self.first_list_offset);
        varint::put_bytes(&mut sink.buffer, self.heads.as_flattened());
        varint::put_bytes(&mut sink.buffer, &self.suffixes);
        sink.put(&self.sizes);
        self.index
            .extend((offset << 16 | sink.since(offset).len).to_le_bytes());
        self.heads.clear();
        self.suffixes.clear();
        self.sizes.clear();
    }

    /// Writes the index of the blocks, which it gives the place of, and then their guide.
    pub(crate) fn finish(mut self, sink: &mut Sink<'_>) -> Extent {
        if !self.heads.is_empty() {
            self.end_block(sink);
        }
        let offset = sink.offset();
        sink.put(&self.index);
        let index = sink.since(offset);
        let prefixes = self
            .index
            .as_chunks::<8>()
            .0
            .iter()
            .step_by(RECORD_BYTES / 8);
        guide::write(
            &prefixes
                .map(|prefix| u64::from_le_bytes(*prefix))
                .collect::<Vec<_>>(),
            sink,
        );
        index
    }
}

/// What is left to read of a block.
#[derive(Default)]
struct Block<'a> {
    heads: &'a [[u8; 2]],
    /// Runs on to the end of the block.
    suffixes: &'a [u8],
    sizes: &'a [u8],
    /// How many terms have been passed without reading their sizes.
    unread_sizes: usize,
    next_list_offset: u64,
}

impl<'a> Block<'a> {
    #[inline(always)]
    fn parse(mut input: &'a [u8], offset: u64) -> Option<Self> {
        let next_list_offset = offset.checked_sub(varint::take(&mut input)?)?;
        let heads = varint::take_bytes(&mut input)?.as_chunks().0;
        let suffix_bytes = usize::try_from(varint::take(&mut input)?).ok()?;
        let sizes = input
            .get(suffix_bytes..)
            .filter(|_| (1..=BLOCK_TERMS).contains(&heads.len()))?;
        Some(Self {
            heads,
            suffixes: input,
            sizes,
            unread_sizes: 0,
            next_list_offset,
        })
    }

    /// The next term's shared length, and its suffix with all that follows and its size.
    #[inline(always)]
    fn take_term(&mut self) -> Option<(usize, &'a [u8], usize)> {
        let [shared, len] = self.heads.split_off_first()?.map(usize::from);
        let padded = self.suffixes;
        self.suffixes = padded.get(len..).unwrap_or_default();
        self.unread_sizes += 1;
        Some((shared, padded, len))
    }

    /// The last term's list: its offset, its documents, and the size of its two halves.
    #[inline(always)]
    fn take_list(&mut self) -> Option<(u64, u32, u64, u64)> {
        let mut list = None;
        for _ in 0..std::mem::take(&mut self.unread_sizes) {
            let len = varint::take_u32(&mut self.sizes)?;
            let position_bytes = u64::from(varint::take_u32(&mut self.sizes)?);
            let doc_bytes = u64::from(varint::take_u32(&mut self.sizes)?);
            list = Some((self.next_list_offset, len, position_bytes, doc_bytes));
            self.next_list_offset += position_bytes + doc_bytes;
        }
        list
    }
}

fn take_minor_list<'a>(input: &mut &'a [u8]) -> Option<(u32, &'a [u8])> {
    match varint::take_u32(input)? {
        0 => Some((0, &[])),
        len => Some((len, varint::take_bytes(input)?)),
    }
}

/// Moves forward through a segment's terms. It starts before the first.
pub(crate) struct TermCursor<'a> {
    chunks: &'a Chunks,
    index: Extent,
    has_minor_lists: bool,
    next_block: u64,
    block: Block<'a>,
    term: [u8; 256 + 16],
    term_len: usize,
}

impl<'a> TermCursor<'a> {
    #[inline]
    pub(crate) fn new(chunks: &'a Chunks, index: Extent, has_minor_lists: bool) -> Self {
        Self {
            chunks,
            index,
            has_minor_lists,
            next_block: 0,
            block: Block::default(),
            term: [0; _],
            term_len: 0,
        }
    }

    #[inline]
    pub(crate) fn term(&self) -> &[u8] {
        &self.term[..self.term_len]
    }

    /// The current term's list. It can be taken once.
    #[inline]
    pub(crate) fn take_postings(&mut self, with_positions: bool) -> Result<Postings<'a>> {
        let (offset, len, position_bytes, doc_bytes) =
            self.block.take_list().ok_or_else(|| self.corrupt())?;
        let positions = match with_positions {
            true => self.chunks.read(offset, position_bytes, "positions")?,
            false => &[],
        };
        let key = offset + position_bytes;
        let mut docs = self.chunks.read(key, doc_bytes, "postings")?;
        prefetch_lines(docs, LIST_LINES);
        let minor = match self.has_minor_lists {
            true => take_minor_list(&mut docs).ok_or_else(|| self.corrupt())?,
            false => Default::default(),
        };
        Ok(Postings {
            len,
            docs: Cow::Borrowed(docs),
            positions: Cow::Borrowed(positions),
            minor,
            key,
        })
    }

    #[cold]
    pub(crate) fn corrupt(&self) -> crate::Error {
        self.chunks.corrupt(self.block.next_list_offset, PART)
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

    #[inline]
    fn read_block(&self, place: Extent) -> Result<Block<'a>> {
        Block::parse(self.chunks.extent(place, PART)?, place.offset)
            .ok_or_else(|| self.chunks.corrupt(place.offset, PART))
    }

    #[inline(always)]
    fn take_term(&mut self) -> Result<Option<(usize, &'a [u8], usize)>> {
        if self.block.heads.is_empty() && self.next_block < self.blocks() {
            self.block = self.read_block(self.record(self.next_block)?.1)?;
            self.next_block += 1;
        }
        Ok(self.block.take_term())
    }

    #[inline(always)]
    fn set_suffix(&mut self, shared: usize, padded: &[u8], len: usize) -> Result<bool> {
        if shared + len > 255 || len > padded.len() {
            return Err(self.corrupt());
        }
        match padded.first_chunk::<16>() {
            // A copy of fixed size needs no call.
            Some(padded) if len <= 16 => self.term[shared..][..16].copy_from_slice(padded),
            _ => self.term[shared..][..len].copy_from_slice(&padded[..len]),
        }
        self.term_len = shared + len;
        Ok(true)
    }

    /// Moves to the next term, if there is one.
    #[inline(always)]
    pub(crate) fn advance(&mut self) -> Result<bool> {
        self.take_term()?
            .map_or(Ok(false), |(shared, padded, len)| {
                self.set_suffix(shared, padded, len)
            })
    }

    /// Passes the terms of this block that begin with the current term's first `len` bytes, and says
    /// whether the block has more.
    #[inline]
    pub(crate) fn pass_sharing(&mut self, len: usize) -> bool {
        while self
            .block
            .heads
            .first()
            .is_some_and(|[shared, _]| usize::from(*shared) >= len)
        {
            self.block.take_term();
        }
        !self.block.heads.is_empty()
    }

    /// Whether a block's first term is at most `target`.
    #[inline(always)]
    fn starts_by(&self, block: u64, target: &[u8], target_prefix: u64) -> Result<bool> {
        let (prefix, place) = self.record(block)?;
        if prefix != target_prefix {
            return Ok(prefix < target_prefix);
        }
        let first = self.read_block(place)?.take_term();
        Ok(first.and_then(|(_, padded, len)| padded.get(..len)) <= Some(target))
    }

    /// Moves to the first term that is at least `target`, if there is one. The cursor must be at the
    /// end of a block, or at the start.
    pub(crate) fn seek(&mut self, target: &[u8]) -> Result<bool> {
        self.next_block = self.block_for(target)?;
        self.scan_to(target)
    }

    /// Starts to fetch the block that [`seek`](Self::seek) would read, and gives its number.
    pub(crate) fn approach(&self, target: &[u8]) -> Result<u64> {
        let block = self.block_for(target)?;
        if block < self.blocks() {
            self.chunks.prefetch(self.record(block)?.1);
        }
        Ok(block)
    }

    /// As [`seek`](Self::seek), with what [`approach`](Self::approach) gave.
    pub(crate) fn arrive(&mut self, block: u64, target: &[u8]) -> Result<bool> {
        self.next_block = block;
        self.scan_to(target)
    }

    /// The last block from the next on that starts by `target`, or else the next.
    #[inline]
    fn block_for(&self, target: &[u8]) -> Result<u64> {
        let prefix = sort_prefix(target);
        let (mut start, mut end) = (self.next_block, self.blocks());
        // After the first seek, targets are usually near.
        if start == 0 {
            let first =
                guide::first_block(self.chunks, self.index.offset + self.index.len, end, prefix)?;
            let [offset, len] =
                [first, (end - first).min(FAN_OUT - 1)].map(|blocks| blocks * RECORD_BYTES as u64);
            let records = self.chunks.read(self.index.offset + offset, len, PART)?;
            start = first + guide::count_below::<RECORD_BYTES>(records, prefix);
        }
        let mut step = 1;
        while start + step <= end {
            if !self.starts_by(start + step - 1, target, prefix)? {
                end = start + step - 1;
                break;
            }
            start += step;
            step *= 4;
        }
        let after = partition_point(start, end, |block| self.starts_by(block, target, prefix))?;
        Ok(self.next_block.max(after.saturating_sub(1)))
    }

    fn scan_to(&mut self, target: &[u8]) -> Result<bool> {
        // A term that shares more with the one before than that did with the target is below the
        // target too. Any other term shares its start with the target.
        let mut matched = 0;
        while let Some((shared, padded, len)) = self.take_term()? {
            if shared > matched {
                continue;
            }
            let (suffix, wanted) = (padded.get(..len).unwrap_or_default(), &target[shared..]);
            let common = shared_len(suffix, wanted);
            if suffix.get(common) >= wanted.get(common) && shared < 256 {
                self.term[..shared].copy_from_slice(&target[..shared]);
                return self.set_suffix(shared, padded, len);
            }
            matched = shared + common;
        }
        Ok(false)
    }
}
