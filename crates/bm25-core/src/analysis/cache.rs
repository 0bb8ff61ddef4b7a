//! Remembers what recent words folded to, since folding and stemming cost far more than a look-up.

use std::cell::Cell;
use std::hash::BuildHasher;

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

    /// As [`Folding::apply`].
    #[inline]
    pub(super) fn fold(&mut self, word: &str) -> (&[u8], bool) {
        if word.len() > WORD_BYTES {
            let stop;
            (self.uncached, stop) = self.folding.apply(word);
            return (self.uncached.as_bytes(), stop);
        }
        if self.slots.is_empty() {
            self.borrow_slots();
        }
        let language = self.folding.language.map_or(0, |l| l as u8 + 1);
        let mut key = [0; KEY_BYTES];
        key[..word.len()].copy_from_slice(word.as_bytes());
        key[WORD_BYTES] = language << 1 | u8::from(self.folding.stem);

        let set = FixedState::default().hash_one(word) as usize % SETS;
        let aligned = self.slots.as_ptr().addr().wrapping_neg() % SLOT_BYTES;
        let set = &mut self.slots[aligned + set * 2 * SLOT_BYTES..][..2 * SLOT_BYTES];
        let (recent, older) = set.split_at_mut(SLOT_BYTES);
        if recent[..KEY_BYTES] != key {
            if older[..KEY_BYTES] != key {
                let (term, stop) = self.folding.apply(word);
                if term.len() > TERM_BYTES {
                    self.uncached = term;
                    return (self.uncached.as_bytes(), stop);
                }
                older[..KEY_BYTES].copy_from_slice(&key);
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

impl Drop for Folder {
    fn drop(&mut self) {
        if !self.slots.is_empty() {
            // This fails only while the thread ends, when the cache is of no more use.
            let _ = SLOTS.try_with(|slots| slots.set(std::mem::take(&mut self.slots)));
        }
    }
}
