//! One input of a merge, and where its documents go.

use crate::deletions::Deletions;
use crate::part::SegmentInfo;
use crate::postings::{List, Postings};
use crate::segment::Segment;

const DROPPED: u32 = u32::MAX;

pub(super) struct Input<'a> {
    pub(super) segment: &'a Segment,
    pub(super) first_doc: u32,
    /// Each document's new number. Empty if none is dropped.
    moves: Vec<u32>,
    deletions: &'a Deletions,
}

impl<'a> Input<'a> {
    pub(super) fn new(info: &'a SegmentInfo, first_doc: u32) -> Self {
        let mut moves = Vec::new();
        if !info.deletions.is_empty() {
            let mut next = first_doc..;
            let place = |doc| {
                (!info.deletions.contains(doc))
                    .then(|| next.next())
                    .flatten()
                    .unwrap_or(DROPPED)
            };
            moves = (0..info.segment.documents()).map(place).collect();
        }
        Self {
            segment: &info.segment,
            first_doc,
            moves,
            deletions: &info.deletions,
        }
    }

    pub(super) fn keeps_all(&self) -> bool {
        self.moves.is_empty()
    }

    /// How many of a list's documents are kept.
    pub(super) fn count_kept(&self, postings: &Postings<'_>) -> usize {
        let list = List::new(postings, self.segment.documents());
        let dropped = match self.keeps_all() {
            true => 0,
            false => list.count_deleted(self.deletions),
        };
        (list.len().saturating_sub(dropped)).min(self.segment.documents()) as usize
    }

    /// A document's number in the output, unless it is dropped.
    #[inline(always)]
    pub(super) fn moved(&self, doc: u32) -> Option<u32> {
        match self.moves.get(doc as usize) {
            Some(&DROPPED) => None,
            Some(moved) => Some(*moved),
            None => (doc < self.segment.documents()).then(|| self.first_doc + doc),
        }
    }

    pub(super) fn kept(&self) -> impl Iterator<Item = u32> {
        (0..self.segment.documents()).filter(|doc| self.moved(*doc).is_some())
    }
}

/// Sets `least` to the indexes of the least heads, ascending. Inputs are few, so a scan beats a heap.
#[inline]
pub(super) fn find_least<K: Ord>(heads: impl Iterator<Item = Option<K>>, least: &mut Vec<usize>) {
    least.clear();
    let mut best: Option<K> = None;
    for (index, head) in heads
        .enumerate()
        .filter_map(|(index, head)| Some((index, head?)))
    {
        let order = best
            .as_ref()
            .map_or(std::cmp::Ordering::Less, |best| head.cmp(best));
        if order.is_lt() {
            least.clear();
            best = Some(head);
        }
        if order.is_le() {
            least.push(index);
        }
    }
}
