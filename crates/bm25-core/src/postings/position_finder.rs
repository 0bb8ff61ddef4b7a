//! Finds the positions of one posting after another.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::bits::{self, Unpacker};
use super::list::Block;
use super::{BLOCK, List, Positions};
use crate::simd::LANES;

/// A posting's positions follow those of all before it in its block. While postings are asked for
/// close together, a block's frequencies are summed once for all of them.
#[derive(Default)]
pub(crate) struct PositionFinder {
    last_rank: u32,
    summed: Option<Box<Summed>>,
}

struct Summed {
    block: usize,
    ends: [u32; BLOCK],
}

impl PositionFinder {
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn find<'a, S: Simd>(
        &mut self,
        simd: S,
        list: &List<'a>,
        rank: u32,
    ) -> Positions<'a> {
        let (block, index) = (rank as usize / BLOCK, rank as usize % BLOCK);
        let step = rank.wrapping_sub(std::mem::replace(&mut self.last_rank, rank));
        let is_summed = self
            .summed
            .as_ref()
            .is_some_and(|summed| summed.block == block);
        if !is_summed && (list.blocks() == 1 || !(1..32).contains(&step)) {
            return list.positions(simd, rank);
        }
        let Block {
            data,
            position_offset,
            widths,
        } = list.block(block);
        let summed = self.summed.get_or_insert_with(|| {
            Box::new(Summed {
                block,
                ends: [0; _],
            })
        });
        if !is_summed {
            let (unpacker, mut before) = (
                Unpacker::new(simd, data, widths.frequency()),
                u32x16::splat(simd, 0),
            );
            for (run, ends) in summed
                .ends
                .as_chunks_mut::<LANES>()
                .0
                .iter_mut()
                .enumerate()
            {
                bits::store_sums(unpacker.sixteen(2 * run) + 1, &mut before, ends);
            }
            summed.block = block;
        }
        let first = summed.ends.get(index.wrapping_sub(1)).copied().unwrap_or(0);
        let deltas = list.positions.get(position_offset..).unwrap_or_default();
        Positions::new(
            deltas,
            widths.position(),
            first as usize,
            summed.ends[index].wrapping_sub(first) as usize,
        )
    }
}
