//! Finds given documents in a posting list.

use super::{BLOCK, DocBuffer, List};

/// A block is searched as this many runs: first for the run, then within it.
const RUNS: usize = 8;
const RUN: usize = BLOCK / RUNS;

/// Which of the documents asked for are in a list.
pub(crate) struct Located {
    pub(crate) len: usize,
    /// Indexes into the documents asked for, ascending.
    pub(crate) slots: [u8; BLOCK],
    pub(crate) ranks: [u32; BLOCK],
}

impl Located {
    pub(crate) fn new() -> Self {
        Self {
            len: 0,
            slots: [0; BLOCK],
            ranks: [0; BLOCK],
        }
    }
}

/// A list and its last decoded block. Documents may be asked for in any order, and ascending is
/// fastest.
pub(crate) struct Cursor<'a> {
    pub(crate) list: List<'a>,
    /// Made on first use: most lists of a long query are never searched.
    decoded: Option<Box<Decoded>>,
}

struct Decoded {
    block: usize,
    /// The documents that this block answers for. Empty at first.
    start: u32,
    last: u32,
    run_ends: [u32; RUNS],
    docs: DocBuffer,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(list: List<'a>) -> Self {
        Self {
            list,
            decoded: None,
        }
    }

    /// Looks for at most a block of documents.
    #[inline(always)]
    pub(crate) fn locate(&mut self, docs: &[u32], found: &mut Located) {
        self.find(docs, found);
        if self.list.is_bitmap() {
            for (rank, slot) in found.ranks.iter_mut().zip(&found.slots[..found.len]) {
                *rank = self.list.bitmap_rank(docs[*slot as usize]);
            }
        }
    }

    /// As [`locate`](Self::locate), for a caller that does not read the ranks.
    #[inline(always)]
    pub(crate) fn find(&mut self, docs: &[u32], found: &mut Located) {
        let mut len = 0;
        if self.list.is_bitmap() {
            for (slot, doc) in docs.iter().enumerate() {
                let word = self.list.words.get(*doc as usize / 64);
                found.slots[len % BLOCK] = slot as u8;
                len += word.map_or(0, |word| u64::from_le_bytes(*word) >> (doc % 64) & 1) as usize;
            }
        } else {
            let decoded = self.decoded.get_or_insert_with(Decoded::empty);
            for (slot, &doc) in docs.iter().enumerate() {
                if doc > decoded.last || doc < decoded.start {
                    decoded.seek(&self.list, doc);
                }
                let index = decoded.index_of(doc);
                found.slots[len % BLOCK] = slot as u8;
                found.ranks[len % BLOCK] = (decoded.block * BLOCK + index) as u32;
                len += usize::from(decoded.docs[index] == doc);
            }
        }
        found.len = len;
    }
}

impl Decoded {
    fn empty() -> Box<Self> {
        Box::new(Self {
            block: 0,
            start: 1,
            last: 0,
            run_ends: [0; _],
            docs: [0; _],
        })
    }

    #[inline(always)]
    fn seek(&mut self, list: &List<'_>, doc: u32) {
        let from = if doc < self.start { 0 } else { self.block };
        let later = list.last_docs.get(from..).unwrap_or_default();
        let is_before = |last: &[u8; 4]| u32::from_le_bytes(*last) < doc;
        let skipped = match later.first_chunk::<16>() {
            Some(near) if !is_before(&near[15]) => near
                .iter()
                .map(|last| u32::from(is_before(last)))
                .sum::<u32>() as usize,
            _ => later.partition_point(is_before),
        };
        self.block = from + skipped;
        (self.start, self.last) = (list.block_start(self.block), list.last_doc(self.block));
        let len = list.decode_docs(self.block, &mut self.docs);
        self.docs[len..BLOCK].fill(u32::MAX);
        for (run, end) in self.run_ends.iter_mut().enumerate() {
            *end = self.docs[run * RUN + RUN - 1];
        }
    }

    /// Where the document is, if the block has it.
    #[inline(always)]
    fn index_of(&self, doc: u32) -> usize {
        let run = self
            .run_ends
            .iter()
            .map(|end| u32::from(*end < doc))
            .sum::<u32>() as usize
            % RUNS;
        let docs = &self.docs[run * RUN..][..RUN];
        run * RUN
            + docs
                .iter()
                .map(|other| u32::from(*other < doc))
                .sum::<u32>() as usize
                % RUN
    }
}
