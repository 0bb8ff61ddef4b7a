//! Numbers the distinct terms of a draft.

use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use crate::analysis::{Span, Tokens};

/// A term shorter than 16 bytes: its bytes, zeros, and its length in the last byte. For a longer
/// term: its index among the long ones, and `LONG` in the last byte.
type Key = [u8; 16];
const LONG: u8 = u8::MAX;
const VACANT: u32 = u32::MAX;

/// An open-addressed table whose keys are two machine words, so that a lookup, which runs for every
/// token, follows no pointer and calls no `memcmp`.
pub(crate) struct Vocabulary {
    /// A power of two in length, and at most a quarter full.
    slots: Vec<u32>,
    keys: Vec<Key>,
    long_terms: Vec<Box<[u8]>>,
    long_numbers: HashMap<Box<[u8]>, u32, RandomState>,
    hasher: RandomState,
}

/// For each length, the bits that a term of that length fills.
const MASKS: [u128; 16] = {
    let (mut masks, mut len) = ([0; 16], 0);
    while len < 16 {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

/// The key of the term that `padded` begins with, if that is short.
#[inline(always)]
fn short_key(padded: &[u8], len: usize) -> Option<u128> {
    Some(u128::from_le_bytes(*padded.first_chunk()?) & MASKS.get(len)? | (len as u128) << 120)
}

impl Vocabulary {
    pub(super) fn new(expected_terms: usize) -> Self {
        Self {
            slots: vec![VACANT; (4 * expected_terms).next_power_of_two()],
            keys: Vec::with_capacity(expected_terms),
            long_terms: Vec::new(),
            long_numbers: HashMap::default(),
            hasher: RandomState::default(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub(crate) fn term(&self, number: u32) -> &[u8] {
        match &self.keys[number as usize] {
            key @ [.., LONG] => &self.long_terms[u128::from_le_bytes(*key) as u32 as usize],
            key @ [.., len] => &key[..usize::from(*len)],
        }
    }

    /// The term's number, or the slot where that belongs.
    #[inline(always)]
    fn probe(&self, key: u128) -> Result<u32, usize> {
        let mask = self.slots.len() - 1;
        let mut slot = self.hasher.hash_one(key) as usize & mask;
        loop {
            let number = self.slots[slot];
            match self.keys.get(number as usize) {
                Some(found) if u128::from_le_bytes(*found) == key => return Ok(number),
                Some(_) => slot = (slot + 1) & mask,
                None => return Err(slot),
            }
        }
    }

    pub(crate) fn get(&self, term: &[u8]) -> Option<u32> {
        let mut padded = Key::default();
        padded
            .iter_mut()
            .zip(term)
            .for_each(|(slot, byte)| *slot = *byte);
        match short_key(&padded, term.len()) {
            Some(key) => self.probe(key).ok(),
            None => self.long_numbers.get(term).copied(),
        }
    }

    /// `tokens` must end with the [padding](super::analysed::PADDING).
    #[inline(always)]
    pub(super) fn intern(&mut self, tokens: &Tokens, span: Span) -> u32 {
        match short_key(&tokens.bytes[span.start as usize..], span.len.into()) {
            Some(key) => self
                .probe(key)
                .unwrap_or_else(|slot| self.insert(slot, key)),
            None => self.intern_long(tokens.term(span)),
        }
    }

    #[inline]
    fn insert(&mut self, slot: usize, key: u128) -> u32 {
        let number = self.keys.len() as u32;
        self.slots[slot] = number;
        self.keys.push(key.to_le_bytes());
        if self.keys.len() * 4 > self.slots.len() {
            self.grow();
        }
        number
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![VACANT; (8 * self.keys.len() - 8).next_power_of_two()];
        for (number, key) in self
            .keys
            .iter()
            .enumerate()
            .filter(|(_, key)| key[15] != LONG)
        {
            if let Err(slot) = self.probe(u128::from_le_bytes(*key)) {
                self.slots[slot] = number as u32;
            }
        }
    }

    fn intern_long(&mut self, term: &[u8]) -> u32 {
        if let Some(number) = self.long_numbers.get(term) {
            return *number;
        }
        let number = self.keys.len() as u32;
        self.keys
            .push((self.long_terms.len() as u128 | u128::from(LONG) << 120).to_le_bytes());
        self.long_terms.push(term.into());
        self.long_numbers.insert(term.into(), number);
        number
    }
}
