//! Remembers what recent words folded to, since folding and stemming cost far more than a look-up.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

use super::fold::Folding;

const SETS: usize = 1 << 14;
const WORD_BYTES: usize = 31;
const TERM_BYTES: usize = 30;

/// A slot is one cache line: the word padded with zeros, its folding, the term, the term's
/// length and whether it is a stop word. No word holds a zero, so a zeroed slot matches none.
const SLOT_BYTES: usize = 64;
const KEY_BYTES: usize = WORD_BYTES + 1;
const LENGTH_AT: usize = KEY_BYTES + TERM_BYTES;
const STOP_AT: usize = LENGTH_AT + 1;

thread_local! {
    static SLOTS: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// A [`Folding`] with this thread's cache: 2 MiB, allocated when a word first needs it.
///
/// Each set holds two words, and a miss replaces the one used less recently. Words that collide
/// on purpose therefore cost only what they would cost without a cache.
pub(super) struct Folder {
    folding: Folding,
    slots: Vec<u8>,
    uncached: String,
}

impl Folder {
    pub(super) fn new(folding: Folding) -> Self {
        Self {
            folding,
            slots: Vec::new(),
            uncached: String::new(),
        }
    }

    /// As [`Folding::apply`], for the word at `range`.
    #[inline]
    pub(super) fn fold(&mut self, text: &str, range: Range<usize>) -> (&[u8], bool) {
        let word = &text[range.clone()];
        if word.len() > WORD_BYTES {
            let stop;
            (self.uncached, stop) = self.folding.apply(word);
            return (self.uncached.as_bytes(), stop);
        }
        if self.slots.is_empty() {
            self.borrow_slots();
        }
        let language = self.folding.language.map_or(0, |l| l as u8 + 1);
        let mut key = padded(&text.as_bytes()[range.start..], word.len());
        key[3] |= u64::from(language << 1 | u8::from(self.folding.stem)) << 56;

        let set =
            FixedState::default().hash_one((key[0], key[1] ^ key[2] ^ key[3])) as usize % SETS;
        let aligned = self.slots.as_ptr().addr().wrapping_neg() % SLOT_BYTES;
        let set = &mut self.slots[aligned + set * 2 * SLOT_BYTES..][..2 * SLOT_BYTES];
        let (recent, older) = set.split_at_mut(SLOT_BYTES);
        if !holds(recent, key) {
            if !holds(older, key) {
                let (term, stop) = self.folding.apply(word);
                if term.len() > TERM_BYTES {
                    self.uncached = term;
                    return (self.uncached.as_bytes(), stop);
                }
                older[..KEY_BYTES].copy_from_slice(key.map(u64::to_le_bytes).as_flattened());
                older[KEY_BYTES..][..term.len()].copy_from_slice(term.as_bytes());
                older[LENGTH_AT] = term.len() as u8;
                older[STOP_AT] = u8::from(stop);
            }
            recent.swap_with_slice(older);
        }
        let term = &recent[KEY_BYTES..][..usize::from(recent[LENGTH_AT])];
        (term, recent[STOP_AT] != 0)
    }

    #[cold]
    fn borrow_slots(&mut self) {
        self.slots = SLOTS.try_with(Cell::take).unwrap_or_default();
        if self.slots.is_empty() {
            self.slots = vec![0; (2 * SETS + 1) * SLOT_BYTES];
        }
    }
}

/// The first `length` bytes, and zeros. Reading past them and masking is quicker than a copy of
/// varying size.
#[inline]
fn padded(bytes: &[u8], length: usize) -> [u64; 4] {
    const MASKS: [[u8; KEY_BYTES]; 2] = [[0xFF; KEY_BYTES], [0; KEY_BYTES]];
    let mask = lanes(&MASKS.as_flattened()[KEY_BYTES - length..]);
    let bytes = lanes(bytes);
    std::array::from_fn(|lane| bytes[lane] & mask[lane])
}

#[inline]
fn lanes(bytes: &[u8]) -> [u64; 4] {
    let whole: [u8; KEY_BYTES] = bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut whole = [0; KEY_BYTES];
        whole[..bytes.len()].copy_from_slice(bytes);
        whole
    });
    std::array::from_fn(|lane| u64::from_le_bytes(whole.as_chunks().0[lane]))
}

#[inline]
fn holds(slot: &[u8], key: [u64; 4]) -> bool {
    let stored = lanes(slot);
    (0..4).fold(0, |differences, lane| {
        differences | (stored[lane] ^ key[lane])
    }) == 0
}

impl Drop for Folder {
    fn drop(&mut self) {
        if !self.slots.is_empty() {
            // This fails only while the thread ends, when the cache is of no more use.
            let _ = SLOTS.try_with(|slots| slots.set(std::mem::take(&mut self.slots)));
        }
    }
}
