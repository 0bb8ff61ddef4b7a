//! Finds the stretches of text between ASCII separators, 64 bytes at a time.

use std::ops::Range;

const BLOCK_BYTES: usize = 64;

/// Calls `visit` with each longest run of ASCII letters, ASCII digits and bytes above 127, and
/// with whether the run is all ASCII, which makes it exactly one word.
#[inline(always)]
pub(super) fn for_each_run(text: &str, mut visit: impl FnMut(Range<usize>, bool)) {
    let bytes = text.as_bytes();
    let (blocks, rest) = bytes.as_chunks::<BLOCK_BYTES>();
    // The padding is a separator, so the last run always ends inside a block.
    let mut padded = [0; BLOCK_BYTES];
    padded[..rest.len()].copy_from_slice(rest);

    let mut ascii_until = first_non_ascii(bytes, 0);
    let mut in_run = 0;
    let mut open_start = 0;
    for number in 0..=blocks.len() {
        let base = number * BLOCK_BYTES;
        let mask = run_mask(blocks.get(number).unwrap_or(&padded));
        let previous = mask << 1 | in_run;
        let mut starts = mask & !previous;
        let mut ends = !mask & previous;
        let mut carried = in_run != 0;
        while ends != 0 {
            let start = if carried {
                carried = false;
                open_start
            } else {
                base + take_lowest(&mut starts)
            };
            let end = base + take_lowest(&mut ends);
            let ascii = end <= ascii_until;
            if !ascii {
                ascii_until = first_non_ascii(bytes, end);
            }
            visit(start..end, ascii);
        }
        if !carried {
            open_start = base + starts.trailing_zeros() as usize;
        }
        in_run = mask >> 63;
    }
}

#[inline(always)]
fn take_lowest(bits: &mut u64) -> usize {
    let lowest = bits.trailing_zeros();
    *bits &= bits.wrapping_sub(1);
    lowest as usize
}

/// One bit for each byte that belongs to a run.
#[inline(always)]
fn run_mask(block: &[u8; BLOCK_BYTES]) -> u64 {
    // Multiplying by this moves the low bit of each byte into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; BLOCK_BYTES];
    // Free of branches, so that the compiler turns it into vector comparisons.
    for (flag, &byte) in flags.iter_mut().zip(block) {
        let letter = (byte | 0x20).wrapping_sub(b'a') < 26;
        let digit = byte.wrapping_sub(b'0') < 10;
        *flag = u8::from(letter | digit | (byte >= 0x80));
    }
    let mut mask = 0;
    for (number, eight) in flags.as_chunks::<8>().0.iter().enumerate() {
        mask |= (u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56) << (8 * number);
    }
    mask
}

fn first_non_ascii(bytes: &[u8], from: usize) -> usize {
    const STRIDE_BYTES: usize = 32;
    let strides = bytes[from..].as_chunks::<STRIDE_BYTES>().0;
    let clean = strides.iter().take_while(|s| s.is_ascii()).count();
    let from = from + clean * STRIDE_BYTES;
    from + bytes[from..].iter().take_while(|b| b.is_ascii()).count()
}
