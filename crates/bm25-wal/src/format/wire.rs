//! Little-endian fields, read from the front of a slice that may be too short.

pub(crate) fn take_array<const N: usize>(input: &mut &[u8]) -> Option<[u8; N]> {
    input.split_off(..N)?.try_into().ok()
}

pub(crate) fn take_u8(input: &mut &[u8]) -> Option<u8> {
    input.split_off_first().copied()
}

pub(crate) fn take_bool(input: &mut &[u8]) -> Option<bool> {
    take_u8(input)
        .filter(|&byte| byte <= 1)
        .map(|byte| byte == 1)
}

pub(crate) fn take_u32(input: &mut &[u8]) -> Option<u32> {
    take_array(input).map(u32::from_le_bytes)
}

pub(crate) fn take_u64(input: &mut &[u8]) -> Option<u64> {
    take_array(input).map(u64::from_le_bytes)
}

/// A `u32` length and that many bytes.
pub(crate) fn take_sized<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_u32(input)?;
    input.split_off(..length as usize)
}

/// A `u32` count and that many items. Memory grows with the items found, never with the count.
pub(crate) fn take_list<T>(
    input: &mut &[u8],
    take_item: impl Fn(&mut &[u8]) -> Option<T>,
) -> Option<Vec<T>> {
    (0..take_u32(input)?).map(|_| take_item(input)).collect()
}

/// Every caller's limits keep `length` far below 2^32.
pub(crate) fn put_length(out: &mut Vec<u8>, length: usize) {
    out.extend_from_slice(&(length as u32).to_le_bytes());
}

pub(crate) fn put_u64(out: &mut Vec<u8>, number: u64) {
    out.extend_from_slice(&number.to_le_bytes());
}

pub(crate) fn put_sized(out: &mut Vec<u8>, bytes: &[u8]) {
    put_length(out, bytes.len());
    out.extend_from_slice(bytes);
}
