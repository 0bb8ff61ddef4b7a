//! Reads a posting list from end to end.

use fearless_simd::Simd;

use super::bits::Unpacker;
use super::list::{Block, DocBuffer, List};
use super::{BLOCK, position_block};
use crate::bitmap::Bitmap;
use crate::deletions::Deletions;
use crate::simd::{LANES, dispatch};

/// Room for [`List::read_all`] to work in.
pub(crate) struct BlockBuffers {
    docs: DocBuffer,
    frequencies: [u32; BLOCK],
    deltas: Vec<u32>,
}

impl BlockBuffers {
    pub(crate) fn new() -> Self {
        Self {
            docs: [0; _],
            frequencies: [0; _],
            deltas: Vec::new(),
        }
    }
}

impl List<'_> {
    /// Gives each block's documents, frequencies and position deltas. Stops with false at the first
    /// block that no writer would have made.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn read_all<S: Simd>(
        &self,
        simd: S,
        documents: u32,
        buffers: &mut BlockBuffers,
        mut visit: impl FnMut(&[u32], &[u32], &[u32]),
    ) -> bool {
        let (mut next_doc, mut next_offset) = (0, 0);
        for block in 0..self.blocks() {
            let len = self.decode_docs(simd, block, &mut buffers.docs);
            self.decode_frequencies(simd, block, &mut buffers.frequencies);
            let (docs, frequencies) = (&buffers.docs[..len], &buffers.frequencies[..len]);
            let Block {
                position_offset,
                widths,
                ..
            } = self.block(block);

            let (Some(&first), Some(&last)) = (docs.first(), docs.last()) else {
                return false;
            };
            let is_sound = len == self.block_len(block)
                && next_doc <= first
                && docs
                    .iter()
                    .zip(&docs[1..])
                    .fold(last < documents, |all, (a, b)| all & (a < b))
                && position_offset == next_offset;
            if !is_sound {
                return false;
            }
            let (block, deltas) = (&self.positions[position_offset..], &mut buffers.deltas);
            let (mut count, mut end) = (0, 0);
            for (run, frequencies) in frequencies.chunks(LANES).enumerate() {
                let own = frequencies.iter().map(|tf| u64::from(*tf)).sum::<u64>();
                let (offset, width) = position_block::run(block, len, widths.position(), run);
                let own_end = offset as u64 + (own * u64::from(width)).div_ceil(8);
                if offset < end || own_end > block.len() as u64 {
                    return false;
                }
                deltas.resize(deltas.len().max(count + own as usize + LANES), 0);
                Unpacker::new(simd, &block[offset..], width).unpack(
                    own as usize,
                    0,
                    &mut deltas[count..],
                );
                (count, end) = (count + own as usize, own_end as usize);
            }
            (next_doc, next_offset) = (last + 1, position_offset + end);
            visit(docs, frequencies, &deltas[..count]);
        }
        self.len() > 0
    }

    /// Adds the list's documents to a set.
    pub(crate) fn mark(&self, set: &mut Bitmap, scratch: &mut DocBuffer) {
        dispatch!(simd => mark(simd, self, set, scratch));
    }

    /// How many of the list's documents are removed.
    pub(crate) fn count_deleted(&self, deletions: &Deletions) -> u32 {
        dispatch!(simd => count_deleted(simd, self, deletions))
    }
}

#[cfg_attr(optimised, inline(always))]
fn mark<S: Simd>(simd: S, list: &List<'_>, set: &mut Bitmap, docs: &mut DocBuffer) {
    if list.is_bitmap() {
        let words = set.words.iter_mut().zip(list.bitmap.words);
        return words.for_each(|(word, own)| *word |= u64::from_le_bytes(*own));
    }
    for block in 0..list.blocks() {
        let len = list.decode_docs(simd, block, docs);
        docs[..len].iter().for_each(|doc| set.insert(*doc));
    }
}

#[cfg_attr(optimised, inline(always))]
fn count_deleted<S: Simd>(simd: S, list: &List<'_>, deletions: &Deletions) -> u32 {
    let mut deleted = 0;
    if list.is_bitmap() {
        for (first_word, page) in deletions.pages() {
            for (word, dead) in list
                .bitmap
                .words
                .get(first_word..)
                .unwrap_or_default()
                .iter()
                .zip(page)
            {
                deleted += u64::from((u64::from_le_bytes(*word) & dead).count_ones());
            }
        }
    } else {
        let mut docs = [0; _];
        for block in 0..list.blocks() {
            let len = list.decode_docs(simd, block, &mut docs);
            deleted += docs[..len]
                .iter()
                .filter(|doc| deletions.contains(**doc))
                .count() as u64;
        }
    }
    deleted as u32
}
