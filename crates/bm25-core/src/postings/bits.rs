//! Integers of one width, packed end to end from the low bit up, so that any one can be read alone.
#![deny(clippy::indexing_slicing)]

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

/// The values `8 * group ..`, which start on a byte.
#[inline(always)]
fn eight(data: &[u8], width: u32, group: usize) -> [u32; 8] {
    let mask = (1u32 << width) - 1;
    let mut values = [0; 8];
    if width <= 8 {
        let word = load(data, group * width as usize);
        let halves = [word as u32, (word >> (4 * width)) as u32];
        for (values, half) in values.as_chunks_mut::<4>().0.iter_mut().zip(halves) {
            for (lane, value) in values.iter_mut().enumerate() {
                *value = half >> (lane as u32 * width) & mask;
            }
        }
    } else if width <= 14 {
        for (half, values) in values.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let word = word_from(data, width, group * 8 + half * 4);
            for (lane, value) in values.iter_mut().enumerate() {
                *value = (word >> (lane as u32 * width)) as u32 & mask;
            }
        }
    } else {
        for (lane, value) in values.iter_mut().enumerate() {
            *value = get(data, width, group * 8 + lane);
        }
    }
    values
}

/// Reads the first `count` values, and may write up to seven more.
#[inline(always)]
pub(super) fn unpack(data: &[u8], width: u32, count: usize, out: &mut [u32]) {
    let groups = out
        .as_chunks_mut::<8>()
        .0
        .iter_mut()
        .take(count.div_ceil(8));
    for (group, values) in groups.enumerate() {
        *values = eight(data, width, group);
    }
}

/// The sum of the first `count` values, of at most 128.
#[inline(always)]
pub(super) fn sum(data: &[u8], width: u32, count: usize) -> usize {
    match width {
        0 => 0,
        1 => sum_narrow::<1>(data, count),
        2 => sum_narrow::<2>(data, count),
        3 => sum_narrow::<3>(data, count),
        4 => sum_narrow::<4>(data, count),
        5 => sum_narrow::<5>(data, count),
        6 => sum_narrow::<6>(data, count),
        _ => (0..count)
            .map(|index| get(data, width, index) as usize)
            .fold(0, usize::wrapping_add),
    }
}

/// Counts each bit of the values across as many of them as fill whole bytes of a word.
#[inline(always)]
fn sum_narrow<const WIDTH: usize>(data: &[u8], count: usize) -> usize {
    let per_word = 8 / WIDTH * 8;
    let low_bits = (0..per_word).fold(0u64, |bits, value| bits | 1 << (value * WIDTH));
    let sum_of = |word: u64| {
        (0..WIDTH)
            .map(|bit| ((word >> bit & low_bits).count_ones() as usize) << bit)
            .sum::<usize>()
    };
    let word = |index: usize| load(data, index * per_word * WIDTH / 8);
    let mut total = sum_of(word(count / per_word) & ((1 << (count % per_word * WIDTH)) - 1));
    for index in 0..count / per_word {
        total += sum_of(word(index));
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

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

                let mut unpacked = [0; 128];
                unpack(&data, width, count, &mut unpacked);
                assert_eq!(unpacked[..count], values);
                assert!((0..count).all(|index| get(&data, width, index) == values[index]));
                let total: usize = values.iter().map(|value| *value as usize).sum();
                assert_eq!(sum(&data, width, count), total);
            }
        }
    }
}
