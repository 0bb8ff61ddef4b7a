//! Reads one posting list. A posting's rank is its index in the list.

use fearless_simd::Simd;

use super::bits::{self, Unpacker};
use super::positions::Positions;
use super::{BLOCK, CLASSES, Dense, Postings, SKIP_BYTES, Widths, gaps, position_block};
use crate::bitmap::spill_word;
use crate::simd::{LANES, prefetch_lines};

/// A block of document numbers, with room for the rest of a bitmap word to spill into.
pub(crate) type DocBuffer = [u32; BLOCK + 64];

#[derive(Clone, Copy, Default)]
pub(crate) struct List<'a> {
    len: u32,
    /// The bound of the whole list, and then of each block.
    bound: u8,
    bounds: &'a [u8],
    /// Empty when there is one block.
    pub(super) last_docs: &'a [[u8; 4]],
    skips: &'a [[u8; SKIP_BYTES]],
    /// Used when there is one block.
    only_widths: Widths,
    pub(crate) bitmap: Dense<'a>,
    data: &'a [u8],
    pub(super) positions: &'a [u8],
}

pub(super) struct Block<'a> {
    data: &'a [u8],
    pub(super) position_offset: usize,
    pub(super) widths: Widths,
}

fn take<'a, const N: usize>(input: &mut &'a [u8], count: usize) -> Option<&'a [[u8; N]]> {
    Some(input.split_off(..count.checked_mul(N)?)?.as_chunks().0)
}

impl<'a> List<'a> {
    /// A list too short for its own tables is empty.
    #[inline]
    pub(crate) fn new(postings: &'a Postings<'_>, documents: u32) -> Self {
        Self::parse(postings.len, &postings.docs, &postings.positions, documents)
            .unwrap_or_default()
    }

    /// The occurrences outside the segment's major field.
    pub(crate) fn minor(postings: &Postings<'a>, documents: u32) -> Self {
        Self::parse(postings.minor.0, postings.minor.1, &[], documents).unwrap_or_default()
    }

    #[inline]
    fn parse(len: u32, mut input: &'a [u8], positions: &'a [u8], documents: u32) -> Option<Self> {
        let bounds = input.split_off(..1)?;
        let mut list = Self {
            len,
            bound: bounds[0],
            bounds,
            positions,
            ..Self::default()
        };
        if len as usize <= BLOCK {
            list.only_widths = Widths(u16::from_le_bytes(take(&mut input, 1)?[0]));
        } else {
            let layout = *input.split_off_first()?;
            list.bounds = input.split_off(..list.blocks())?;
            list.last_docs = take(&mut input, list.blocks())?;
            list.skips = take(&mut input, list.blocks())?;
            list.bitmap = Dense::parse(&mut input, layout, len, documents)?;
        }
        list.data = input;
        Some(list)
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> u32 {
        self.len
    }

    #[inline(always)]
    pub(crate) fn blocks(&self) -> usize {
        (self.len as usize).div_ceil(BLOCK)
    }

    #[inline(always)]
    pub(crate) fn is_bitmap(&self) -> bool {
        !self.bitmap.words.is_empty()
    }

    #[inline(always)]
    pub(crate) fn bound(&self) -> u8 {
        self.bound
    }

    /// The first block from `start` on whose bound code is in a range.
    #[inline(always)]
    pub(crate) fn next_block_within(&self, start: usize, least: u8, greatest: u8) -> Option<usize> {
        let (bounds, spread) = (
            self.bounds.get(start..self.blocks())?,
            greatest.checked_sub(least)?,
        );
        let is_within = |bound: &u8| bound.wrapping_sub(least) <= spread;
        let runs = bounds.as_chunks::<32>().0.iter();
        let passed = 32
            * runs
                .take_while(|run| !run.iter().fold(false, |any, bound| any | is_within(bound)))
                .count();
        Some(start + passed + bounds[passed..].iter().position(is_within)?)
    }

    /// The least code that at least this many blocks are within.
    #[inline(always)]
    pub(crate) fn code_of_best(&self, blocks: usize) -> u8 {
        (0..8).rev().fold(u8::MAX, |code, bit| {
            let lower = code & !(1 << bit);
            let count = |run: &[u8]| {
                usize::from(
                    run.iter()
                        .map(|bound| u8::from(*bound <= lower))
                        .fold(0, u8::wrapping_add),
                )
            };
            if self.bounds.chunks(128).map(count).sum::<usize>() >= blocks {
                lower
            } else {
                code
            }
        })
    }

    /// The last document of a block, or the largest number if that is not recorded.
    #[inline(always)]
    pub(super) fn last_doc(&self, block: usize) -> u32 {
        (self.last_docs.get(block)).map_or(u32::MAX, |doc| u32::from_le_bytes(*doc))
    }

    /// No document of this block, or of a later one, is below this.
    #[inline(always)]
    pub(super) fn block_start(&self, block: usize) -> u32 {
        self.last_doc(block.wrapping_sub(1)).wrapping_add(1)
    }

    #[inline(always)]
    pub(super) fn block_len(&self, block: usize) -> usize {
        (self.len as usize).saturating_sub(block * BLOCK).min(BLOCK)
    }

    #[inline(always)]
    pub(super) fn block(&self, block: usize) -> Block<'a> {
        match self.skips.get(block) {
            Some(&[a, b, c, d, e, f, g, h, low, high]) => Block {
                data: (self.data.get(u32::from_le_bytes([a, b, c, d]) as usize..))
                    .unwrap_or_default(),
                position_offset: u32::from_le_bytes([e, f, g, h]) as usize,
                widths: Widths(u16::from_le_bytes([low, high])),
            },
            None => Block {
                data: self.data,
                position_offset: 0,
                widths: self.only_widths,
            },
        }
    }

    /// Starts to fetch a block's data.
    #[inline(always)]
    pub(crate) fn prefetch(&self, block: usize) {
        if block < self.skips.len() {
            prefetch_lines(self.block(block).data, 4);
        }
    }

    /// Decodes a block's documents, and returns how many there are.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn decode_docs<S: Simd>(
        &self,
        simd: S,
        block: usize,
        docs: &mut DocBuffer,
    ) -> usize {
        match self.is_bitmap() {
            true => {
                (self.bitmap.decode(simd, self.block_start(block), docs)).min(self.block_len(block))
            }
            false => self.decode_gaps(simd, block, docs),
        }
    }

    #[cfg_attr(optimised, inline(always))]
    pub(super) fn decode_gaps<S: Simd>(
        &self,
        simd: S,
        block: usize,
        docs: &mut DocBuffer,
    ) -> usize {
        let (Block { data, widths, .. }, len) = (self.block(block), self.block_len(block));
        let gaps = (data.get(bits::packed_bytes(len, widths.frequency())..)).unwrap_or_default();
        let previous = self.last_doc(block.wrapping_sub(1));
        gaps::decode(simd, gaps, widths.gap(), len, previous, docs);
        len
    }

    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn decode_frequencies<S: Simd>(
        &self,
        simd: S,
        block: usize,
        frequencies: &mut [u32; BLOCK],
    ) {
        let Block { data, widths, .. } = self.block(block);
        Unpacker::new(simd, data, widths.frequency()).unpack(self.block_len(block), 1, frequencies);
    }

    /// Decodes a block, less any documents that a bitmap shows to have a bound code above `code`.
    /// Returns how many postings that leaves.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn decode_within<S: Simd>(
        &self,
        simd: S,
        block: usize,
        code: u8,
        docs: &mut DocBuffer,
        frequencies: &mut [u32; BLOCK],
    ) -> usize {
        let (start, last) = (self.block_start(block), self.last_doc(block));
        let words = start as usize / 64..last as usize / 64 + 1;
        let bounds = self
            .bitmap
            .word_bounds
            .get(words.clone())
            .unwrap_or_default();
        let passing = bounds.iter().filter(|bound| **bound <= code).count();
        let is_selective = match self.bitmap.impacts {
            // A damaged last document may lie millions of words past the bitmap.
            _ if bounds.is_empty() => false,
            Some(impacts) => code < impacts.bounds[CLASSES / 2],
            None => 3 * passing < bounds.len(),
        };
        if !is_selective {
            self.decode_frequencies(simd, block, frequencies);
            return self.decode_docs(simd, block, docs);
        }
        let (mut len, mut mask) = (0, u64::MAX << (start % 64));
        for index in words.clone() {
            if index + 1 == words.end {
                mask &= u64::MAX >> (63 - last % 64);
            }
            let word = self.bitmap.documents_within(simd, index, code)
                & std::mem::replace(&mut mask, u64::MAX);
            if word != 0 {
                len = BLOCK.min(len + spill_word(simd, word, index as u32 * 64, &mut docs[len..]));
            }
        }
        let Block { data, widths, .. } = self.block(block);
        for (tf, doc) in frequencies.iter_mut().zip(&docs[..len]) {
            *tf = bits::get(
                data,
                widths.frequency(),
                self.bitmap.rank(*doc) as usize % BLOCK,
            ) + 1;
        }
        len
    }

    #[inline(always)]
    pub(crate) fn frequency(&self, rank: u32) -> u32 {
        let Block { data, widths, .. } = self.block(rank as usize / BLOCK);
        bits::get(data, widths.frequency(), rank as usize % BLOCK) + 1
    }

    /// The frequencies of some postings. Where many share a block, the whole block is decoded.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn frequencies<S: Simd>(
        &self,
        simd: S,
        ranks: &[u32],
        frequencies: &mut [u32; BLOCK],
    ) {
        const BLOCKS: usize = 8;
        let first = ranks.first().map_or(0, |rank| *rank as usize / BLOCK);
        let blocks = (ranks.last().map_or(0, |rank| *rank as usize / BLOCK))
            .wrapping_sub(first)
            .wrapping_add(1);
        if !(1..=BLOCKS.min(ranks.len() / 12)).contains(&blocks) || !ranks.is_sorted() {
            for (tf, rank) in frequencies.iter_mut().zip(ranks) {
                *tf = self.frequency(*rank);
            }
            return;
        }
        let mut decoded = [[0; BLOCK]; BLOCKS];
        for (block, decoded) in (first..).zip(&mut decoded[..blocks]) {
            self.decode_frequencies(simd, block, decoded);
        }
        for (tf, rank) in frequencies.iter_mut().zip(ranks) {
            *tf = decoded.as_flattened()[(*rank as usize - first * BLOCK) % (BLOCKS * BLOCK)];
        }
    }

    /// Roughly how many positions a posting has, since each takes about a byte.
    #[inline(always)]
    pub(crate) fn mean_frequency(&self) -> usize {
        self.positions.len() / (self.len as usize).max(1)
    }

    /// The positions of one posting.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn positions<S: Simd>(&self, simd: S, rank: u32) -> Positions<'a> {
        let Block {
            data,
            position_offset,
            widths,
        } = self.block(rank as usize / BLOCK);
        let (index, len) = (rank as usize % BLOCK, self.block_len(rank as usize / BLOCK));
        let (before, own) = Unpacker::new(simd, data, widths.frequency()).sum_before(index);
        let block = self.positions.get(position_offset..).unwrap_or_default();
        let (offset, width) = position_block::run(block, len, widths.position(), index / LANES);
        let deltas = block.get(offset..).unwrap_or_default();
        Positions::new(
            deltas,
            width,
            index % LANES + before as usize,
            own as usize + 1,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::postings::Encoder;
    use crate::postings::bound::Reference;
    use crate::simd::on_every_level;

    #[test]
    fn a_last_document_past_the_bitmap_is_not_walked_to() {
        let lengths: Vec<_> = (1..=1000).map(u16::to_le_bytes).collect();
        let mut encoder = Encoder::new(&lengths, Reference::new(1000, 500_500), None);
        encoder.push_occurrences(&(0..1000).map(|doc| (doc, 0)).collect::<Vec<_>>());
        let mut bytes = Vec::new();
        encoder.finish_positions(None);
        encoder.write_documents(&mut bytes);
        let list = List::parse(1000, &bytes, &[], 1000).unwrap();
        assert!(list.bitmap.impacts.is_some());
        on_every_level!(simd => {
            let decode = |list: &List<'_>| {
                list.decode_within(simd, 0, list.bound(), &mut [0; _], &mut [0; _])
            };
            assert!(decode(&list) < BLOCK);
            let damaged = List { last_docs: &[[0xff; 4]], ..list };
            assert_eq!(decode(&damaged), BLOCK);
        });
    }
}
