//! The documents of a block, as the gaps between them.
//!
//! Documents cluster, so a few gaps are far wider than the rest. Each run of 16 has its own width.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::DocBuffer;
use super::bits::{self, Unpacker};
use crate::simd::LANES;

/// `previous` is the document before the block, or the largest number. Returns the width of the
/// first run, which the caller keeps.
#[inline(always)]
pub(super) fn write(docs: &[u32], mut previous: u32, out: &mut Vec<u8>) -> u32 {
    let (later_widths, mut first_width) = (out.len(), 0);
    out.resize(later_widths + docs.len().saturating_sub(1) / LANES, 0);
    for (run, docs) in docs.chunks(LANES).enumerate() {
        let mut gaps = [0; LANES];
        for (gap, doc) in gaps.iter_mut().zip(docs) {
            *gap = doc.wrapping_sub(std::mem::replace(&mut previous, *doc)) - 1;
        }
        let width = bits::width_of(&gaps);
        bits::pack(&gaps[..docs.len()], width, out);
        match run {
            0 => first_width = width,
            _ => out[later_widths + run - 1] = width as u8,
        }
    }
    first_width
}

/// Writes `len` documents, and up to fifteen meaningless ones.
#[cfg_attr(optimised, inline(always))]
pub(super) fn decode<S: Simd>(
    simd: S,
    data: &[u8],
    mut width: u32,
    len: usize,
    previous: u32,
    docs: &mut DocBuffer,
) {
    let (mut before, runs) = (u32x16::splat(simd, previous), len.div_ceil(LANES));
    let mut at = runs.saturating_sub(1);
    for (run, docs) in docs
        .as_chunks_mut::<LANES>()
        .0
        .iter_mut()
        .take(runs)
        .enumerate()
    {
        bits::store_sums(
            Unpacker::new(simd, data, width).sixteen_at(at) + 1,
            &mut before,
            docs,
        );
        at += 2 * width as usize;
        width = data.get(run).map_or(0, |width| u32::from(*width) % 32);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::postings::BLOCK;
    use crate::simd::on_every_level;

    #[test]
    fn every_length_and_mix_of_widths_reads_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for (len, previous) in (1..=BLOCK).flat_map(|len| [(len, u32::MAX), (len, 1000)]) {
            let (mut doc, mut width) = (previous, 0);
            let next = |index| {
                width = if index % LANES == 0 {
                    random.u32(..24)
                } else {
                    width
                };
                doc = doc.wrapping_add(1 + random.u32(..1 << width));
                doc
            };
            let (docs, mut data): (Vec<u32>, _) = ((0..len).map(next).collect(), Vec::new());
            let first_width = write(&docs, previous, &mut data);
            on_every_level!(simd => {
                let mut decoded = [0; _];
                decode(simd, &data, first_width, len, previous, &mut decoded);
                assert_eq!(decoded[..len], docs);
            });
        }
    }
}
