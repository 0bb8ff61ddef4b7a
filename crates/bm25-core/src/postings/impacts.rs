//! A bound for each posting of a very common term, in four bits.
//!
//! The bound of a bitmap word is that of its best document, which says little where it has many.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x16, u8x32, u8x64, u16x32};

pub(crate) const CLASSES: usize = 16;
/// Lets the classes of any 64 postings be read as two vectors, one byte apart.
const PADDING_BYTES: usize = 33;

#[derive(Clone, Copy)]
pub(crate) struct Impacts<'a> {
    /// The bound code of each class, ascending.
    pub(crate) bounds: &'a [u8; CLASSES],
    /// The class of each posting, the low half of a byte first.
    classes: &'a [u8],
}

impl<'a> Impacts<'a> {
    #[inline]
    pub(super) fn parse(input: &mut &'a [u8], len: u32) -> Option<Self> {
        Some(Self {
            bounds: input.split_off(..CLASSES)?.first_chunk()?,
            classes: input.split_off(..len as usize / 2 + PADDING_BYTES)?,
        })
    }

    /// For each document of a word whose first posting has this rank, the value of its class. The
    /// other lanes are 0.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn spread<S: Simd>(
        &self,
        simd: S,
        word: u64,
        rank: u32,
        values: &[u8; CLASSES],
    ) -> u8x64<S> {
        let bytes = self
            .classes
            .get(rank as usize / 2..)
            .and_then(<[u8]>::first_chunk);
        let bytes: &[u8; PADDING_BYTES] = bytes.unwrap_or(&[0; _]);
        let parity = rank % 2;
        let first = widened(simd, &bytes[..32]) >> (4 * parity) & 15;
        let second = widened(simd, &bytes[parity as usize..][..32]) >> (4 - 4 * parity) & 15;
        let pairs = if cfg!(target_endian = "little") {
            first | second << 8
        } else {
            first << 8 | second
        };
        u8x64::block_splat(u8x16::load_array_ref(simd, values))
            .swizzle_dyn_within_blocks(pairs.to_bytes())
            .expand(mask8x64::from_bitmask(simd, word))
    }
}

#[cfg_attr(optimised, inline(always))]
fn widened<S: Simd>(simd: S, bytes: &[u8]) -> u16x32<S> {
    let (low, high) = u8x32::from_slice(simd, bytes).widen();
    low.combine(high)
}

/// `codes` has the bound code of each posting. Classes are narrowest among the best postings, where
/// a search's floor lies.
#[inline(always)]
pub(super) fn write(codes: &[u8], out: &mut Vec<u8>) {
    let mut counts = [0u64; 256];
    codes
        .iter()
        .for_each(|code| counts[usize::from(*code)] += 1);
    let (mut bounds, mut class_of) = ([u8::MAX; CLASSES], [0u8; 256]);
    let (mut class, mut before) = (0, 0);
    for (code, count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
        bounds[class] = bounds[class].min(code as u8);
        class_of[code] = class as u8;
        before += count;
        let is_full =
            before * (CLASSES as u64).pow(2) >= codes.len() as u64 * (class as u64 + 1).pow(2);
        class += usize::from(is_full && class + 1 < CLASSES);
    }
    out.extend(bounds);
    let end = out.len() + codes.len() / 2 + PADDING_BYTES;
    let class = |code: &u8| class_of[usize::from(*code)];
    out.extend(
        codes
            .chunks(2)
            .map(|pair| class(&pair[0]) | pair.get(1).map_or(0, class) << 4),
    );
    out.resize(end, 0);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::on_every_level;

    #[test]
    fn each_document_gets_a_bound_on_its_own_code() {
        let mut random = fastrand::Rng::with_seed(1);
        let codes: Vec<u8> = (0..1001).map(|_| random.u8(..255)).collect();
        let mut bytes = Vec::new();
        write(&codes, &mut bytes);
        let impacts = Impacts::parse(&mut &bytes[..], codes.len() as u32).unwrap();
        assert!(impacts.bounds.is_sorted_by(|a, b| a < b));
        for rank in 0..codes.len() {
            let word =
                (random.u64(..) | random.u64(..)) >> 64usize.saturating_sub(codes.len() - rank);
            let mut own = codes[rank..].iter();
            let expected: [u8; 64] = std::array::from_fn(|lane| {
                let code = own.by_ref().take((word >> lane & 1) as usize).next();
                let bound = |code: &u8| impacts.bounds.iter().rfind(|bound| *bound <= code);
                code.and_then(bound).copied().unwrap_or(0)
            });
            on_every_level!(simd => {
                let spread = impacts.spread(simd, word, rank as u32, impacts.bounds);
                assert_eq!(spread.to_array(), expected);
            });
        }
    }
}
