//! Finds given documents in a posting list.

use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u32x16};

use super::{BLOCK, DocBuffer, List, RUNS};
use crate::picks::Picks;
use crate::simd::LANES;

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
    /// A block is searched first for the run, and then within it.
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

    /// Looks for at most a block of documents, and gives the rank of each that it finds.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn locate<S: Simd>(
        &mut self,
        simd: S,
        docs: &[u32],
        ranks: &mut [u32; BLOCK],
    ) -> Picks {
        if self.list.is_bitmap() {
            let found = self.list.bitmap.find(docs);
            found.for_each(|nth, index| ranks[nth] = self.list.bitmap.rank(docs[index]));
            return found;
        }
        let decoded = self.decoded.get_or_insert_with(Decoded::empty);
        let mut done = 0;
        while let Some(&first) = docs.get(done) {
            if first > decoded.last || first < decoded.start {
                decoded.seek(simd, &self.list, first);
            }
            let (start, span) = (decoded.start, decoded.last.wrapping_sub(decoded.start));
            let run_ends = u32x8::load_array_ref(simd, &decoded.run_ends);
            let (runs, first_rank) = (decoded.docs.as_chunks::<LANES>().0, decoded.block * BLOCK);
            let mut doc = first;
            loop {
                let run = run_ends.simd_lt(doc).to_bitmask().count_ones() as usize % RUNS;
                let equal = u32x16::load_array_ref(simd, &runs[run])
                    .simd_eq(doc)
                    .to_bitmask();
                // With no lane equal, this sets the high bit.
                let index = (equal.trailing_zeros() & 64) << 25 | equal.trailing_zeros();
                ranks[done % BLOCK] = (first_rank + run * LANES) as u32 | index;
                done += 1;
                match docs.get(done) {
                    Some(next) if next.wrapping_sub(start) <= span => doc = *next,
                    _ => break,
                }
            }
        }
        let found = Picks::first(docs.len()) & !Picks::at_least(simd, ranks, docs.len(), 1 << 31);
        found.compress(simd, ranks);
        found
    }

    /// As [`locate`](Self::locate), for a caller that has no use for the ranks.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn find<S: Simd>(&mut self, simd: S, docs: &[u32]) -> Picks {
        match self.list.is_bitmap() {
            true => self.list.bitmap.find(docs),
            false => self.locate(simd, docs, &mut [0; _]),
        }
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

    #[cfg_attr(optimised, inline(always))]
    fn seek<S: Simd>(&mut self, simd: S, list: &List<'_>, doc: u32) {
        let from = if doc < self.start { 0 } else { self.block };
        let later = list.last_docs.get(from..).unwrap_or_default();
        let is_before = |last: &[u8; 4]| u32::from_le_bytes(*last) < doc;
        let skipped = match later.first_chunk::<LANES>() {
            Some(near) if !is_before(&near[LANES - 1]) => {
                let near = u32x16::load_array(simd, near.map(u32::from_le_bytes));
                near.simd_lt(doc).to_bitmask().count_ones() as usize
            }
            _ => later.partition_point(is_before),
        };
        self.block = from + skipped;
        (self.start, self.last) = (list.block_start(self.block), list.last_doc(self.block));
        list.prefetch(self.block + 2);
        let len = list.decode_gaps(simd, self.block, &mut self.docs);
        if len < BLOCK {
            self.docs[len..BLOCK].fill(u32::MAX);
        }
        for (run, end) in self.run_ends.iter_mut().enumerate() {
            *end = self.docs[run * LANES + LANES - 1];
        }
    }
}
