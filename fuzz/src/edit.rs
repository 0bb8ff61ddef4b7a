//! Damage to bytes that were valid.

use arbitrary::Arbitrary;

#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Edit {
    offset: u16,
    kind: Kind,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
enum Kind {
    FlipBit(u8),
    Add(u8),
    Fill { byte: u8, length: u8 },
    Cut,
}

impl Edit {
    /// Changes bytes where they lie, or cuts the end off. Nothing moves.
    pub fn apply(self, bytes: &mut Vec<u8>) {
        let Some(offset) = usize::from(self.offset).checked_rem(bytes.len()) else {
            return;
        };
        match self.kind {
            Kind::FlipBit(bit) => bytes[offset] ^= 1 << (bit % 8),
            Kind::Add(amount) => bytes[offset] = bytes[offset].wrapping_add(amount),
            Kind::Fill { byte, length } => bytes[offset..]
                .iter_mut()
                .take(length.into())
                .for_each(|it| *it = byte),
            Kind::Cut => bytes.truncate(offset),
        }
    }
}

/// A few edits: more would seldom leave a decoder anything to work on.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Edits([Option<Edit>; 3]);

impl Edits {
    pub fn apply(self, bytes: &mut Vec<u8>) {
        self.0
            .into_iter()
            .flatten()
            .for_each(|edit| edit.apply(bytes));
    }
}
