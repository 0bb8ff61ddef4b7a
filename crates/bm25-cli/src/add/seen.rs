//! The ids of one run, to count those that repeat.

use bm25_wal::DocId;
use foldhash::HashMap;

/// Keeps the table near 34 MB. Consecutive numbers share an entry, 64 at a time.
const MOST_ENTRIES: usize = 1_800_000;

#[derive(Default)]
pub(super) struct Seen {
    blocks: HashMap<u64, u64>,
}

impl Seen {
    /// Notes an id, and says whether it came before.
    pub(super) fn repeats(&mut self, id: &DocId) -> bool {
        let (block, bit) = place(id);
        if let Some(bits) = self.blocks.get_mut(&block) {
            return std::mem::replace(bits, *bits | bit) & bit != 0;
        }
        if !self.is_full() {
            self.blocks.insert(block, bit);
        }
        false
    }

    pub(super) fn has(&self, id: &DocId) -> bool {
        let (block, bit) = place(id);
        self.blocks.get(&block).is_some_and(|bits| bits & bit != 0)
    }

    /// Whether new ids are no longer noted, so that some repeats may go uncounted.
    pub(super) fn is_full(&self) -> bool {
        self.blocks.len() >= MOST_ENTRIES
    }
}

/// An id's block and its bit there. A string is known by a 63-bit hash.
fn place(id: &DocId) -> (u64, u64) {
    match (id.as_u64(), id.as_str()) {
        (Some(number), _) => (number / 64, 1 << (number % 64)),
        (None, text) => (
            xxhash_rust::xxh3::xxh3_64(text.unwrap_or_default().as_bytes()) | 1 << 63,
            1,
        ),
    }
}
