//! Integers of one width, packed end to end from the low bit up, so that any one can be read alone.
#![deny(clippy::indexing_slicing)]

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u32x4, u32x8, u32x16, u64x2};

use crate::simd::LANES;

#[inline(always)]
pub(super) fn width_of(values: &[u32]) -> u32 {
    32 - values
        .iter()
        .fold(0, |all, value| all | value)
        .leading_zeros()
}

#[inline(always)]
pub(super) fn packed_bytes(count: usize, width: u32) -> usize {
    (count * width as usize).div_ceil(8)
}

#[inline(always)]
pub(super) fn pack(values: &[u32], width: u32, out: &mut Vec<u8>) {
    if width == 0 {
        return;
    }
    let end = out.len() + packed_bytes(values.len(), width);
    let (mut word, mut filled) = (0u64, 0);
    let mut put = |value: u64, width: u32| {
        word |= value << filled;
        filled += width;
        if filled >= 64 {
            out.extend_from_slice(&word.to_le_bytes());
            filled -= 64;
            word = value >> (width - filled);
        }
    };
    let mut rest = values;
    if width < 16 {
        let quads;
        (quads, rest) = values.as_chunks::<4>();
        for quad in quads {
            let [a, b, c, d] = quad.map(u64::from);
            put(a | b << width | (c | d << width) << (2 * width), 4 * width);
        }
    }
    rest.iter().for_each(|value| put((*value).into(), width));
    out.extend_from_slice(&word.to_le_bytes());
    out.truncate(end);
}

/// Eight bytes from `at`, with zeros past the end.
#[inline(always)]
fn load(data: &[u8], at: usize) -> u64 {
    match data
        .get(at..at.wrapping_add(8))
        .and_then(<[u8]>::first_chunk)
    {
        Some(bytes) => u64::from_le_bytes(*bytes),
        None => load_last(data, at),
    }
}

/// Most lists are short, so this is no rare case, and it reads by halves rather than by bytes.
#[inline(always)]
fn load_last(data: &[u8], at: usize) -> u64 {
    let tail = data.get(at..).unwrap_or_default();
    let byte = |index: usize| {
        tail.get(index)
            .map_or(0, |byte| u64::from(*byte) << (8 * index))
    };
    match (tail.first_chunk(), tail.last_chunk()) {
        (Some(low), Some(high)) => {
            u64::from(u32::from_le_bytes(*low))
                | u64::from(u32::from_le_bytes(*high)) << (8 * (tail.len() - 4) % 64)
        }
        _ => byte(0) | byte(1) | byte(2),
    }
}

/// At least 57 bits, from the value at `index` on.
#[inline(always)]
pub(super) fn word_from(data: &[u8], width: u32, index: usize) -> u64 {
    let bit = index.wrapping_mul(width as usize);
    load(data, bit / 8) >> (bit % 8)
}

#[inline(always)]
pub(super) fn get(data: &[u8], width: u32, index: usize) -> u32 {
    word_from(data, width, index) as u32 & ((1 << width) - 1)
}

/// Reads packed values a vector at a time. Past their end, it gives meaningless ones.
pub(super) struct Unpacker<'a, S: Simd> {
    simd: S,
    data: &'a [u8],
    width: u32,
}

/// For each width up to 16, and each of eight values: the four bytes that hold it, and where in the
/// first that begins.
#[expect(clippy::indexing_slicing, reason = "evaluated when compiling")]
static PLACES: [[[u32; 8]; 2]; 17] = {
    let (mut places, mut at) = ([[[0; 8]; 2]; 17], 0);
    while at < 17 * 8 {
        let (width, lane) = (at / 8, at % 8);
        let bit = (width * lane) as u32;
        places[width][0][lane] = bit / 8 * 0x0101_0101 + 0x0302_0100;
        places[width][1][lane] = bit % 8;
        at += 1;
    }
    places
};

impl<'a, S: Simd> Unpacker<'a, S> {
    #[inline(always)]
    pub(super) fn new(simd: S, data: &'a [u8], width: u32) -> Self {
        Self { simd, data, width }
    }

    /// The values from `8 * eighth` on, which start on a byte.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn sixteen(&self, eighth: usize) -> u32x16<S> {
        self.sixteen_at(eighth * self.width as usize)
    }

    #[cfg_attr(optimised, inline(always))]
    pub(super) fn sixteen_at(&self, at: usize) -> u32x16<S> {
        let (simd, width) = (self.simd, self.width);
        let places = PLACES
            .get(width as usize)
            .filter(|_| cfg!(target_endian = "little"));
        let Some([bytes, shifts]) = places else {
            let data = self.data.get(at..).unwrap_or_default();
            return u32x16::load_array(simd, sixteen_wide(data, width));
        };
        let (bytes, shifts) = (
            u32x8::load_array_ref(simd, bytes),
            u32x8::load_array_ref(simd, shifts),
        );
        let both = self.eight(at).combine(self.eight(at + width as usize));
        let spread = both.swizzle_dyn_within_blocks(bytes.combine(bytes).to_bytes());
        (spread >> shifts.combine(shifts)) & ((1 << width) - 1)
    }

    /// The 16 bytes from `at`, twice.
    #[cfg_attr(optimised, inline(always))]
    fn eight(&self, at: usize) -> u32x8<S> {
        let bytes: u32x4<S> = match self.data.get(at..).and_then(<[u8]>::first_chunk) {
            Some(bytes) => u8x16::load_array_ref(self.simd, bytes).bitcast(),
            None => {
                let halves = [load(self.data, at), load(self.data, at + 8)];
                u64x2::load_array(self.simd, halves).bitcast()
            }
        };
        u32x8::block_splat(bytes)
    }

    /// The sum of the values of a run that come before one of them, and that value.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn sum_before(&self, index: usize) -> (u32, u32) {
        let lanes = u32x16::from_fn(self.simd, |lane| lane as u32);
        let is_before = lanes.simd_lt((index % LANES) as u32);
        let before = is_before.select(self.sixteen(index / LANES * 2), u32x16::splat(self.simd, 0));
        (before.reduce_sum(), get(self.data, self.width, index))
    }

    /// Writes the first `count` values, each with `step` added, and up to fifteen more.
    #[cfg_attr(optimised, inline(always))]
    pub(super) fn unpack(&self, count: usize, step: u32, out: &mut [u32]) {
        let runs = out.as_chunks_mut::<LANES>().0.iter_mut();
        for (run, out) in runs.take(count.div_ceil(LANES)).enumerate() {
            (self.sixteen(2 * run) + step).store_array(out);
        }
    }
}

/// Only a rare term has such gaps, and so only a few: this stops with its data.
fn sixteen_wide(data: &[u8], width: u32) -> [u32; LANES] {
    let mut values = [0; LANES];
    for (index, value) in values.iter_mut().enumerate() {
        if index * width as usize >= data.len() * 8 {
            break;
        }
        *value = get(data, width, index);
    }
    values
}

/// Stores `before` plus the sum of the values so far, and adds their total to `before`.
#[cfg_attr(optimised, inline(always))]
pub(super) fn store_sums<S: Simd>(
    mut values: u32x16<S>,
    before: &mut u32x16<S>,
    out: &mut [u32; LANES],
) {
    values += values.shift_elements_right::<1>(0);
    values += values.shift_elements_right::<2>(0);
    values += values.shift_elements_right::<4>(0);
    values += values.shift_elements_right::<8>(0);
    (*before + values).store_array(out);
    let [.., total] = values.to_array();
    *before += total;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::on_every_level;

    #[test]
    fn every_width_and_count_reads_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for width in 0..32 {
            for count in 0..=128 {
                let values: Vec<u32> = (0..count).map(|_| random.u32(..1 << width)).collect();
                let mut data = Vec::new();
                pack(&values, width, &mut data);
                assert_eq!(data.len(), packed_bytes(count, width));
                data.push(0xff);

                assert!((0..count).all(|index| get(&data, width, index) == values[index]));

                on_every_level!(simd => {
                    let (unpacker, mut unpacked) = (Unpacker::new(simd, &data, width), [0; 128]);
                    unpacker.unpack(count, 0, &mut unpacked);
                    assert_eq!(unpacked[..count], values);
                    if let Some((last, earlier)) = values.split_last() {
                        let before = &earlier[earlier.len() / LANES * LANES..];
                        let sum = before.iter().copied().fold(0, u32::wrapping_add);
                        assert_eq!(unpacker.sum_before(count - 1), (sum, *last));
                    }
                });
            }
        }
    }
}
