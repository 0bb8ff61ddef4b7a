//! The lists of a query's leaves in one part, and how many live documents they have.

use super::node::{Leaf, LeafKind};
use crate::Result;
use crate::bitmap::Bitmap;
use crate::part::Part;
use crate::postings::{List, Postings};
use crate::source::Place;

/// How many lookups wait for memory together.
const TERMS_AT_ONCE: usize = 32;

pub(super) enum Opened<'a> {
    Absent,
    Term(Postings<'a>),
    Expansion(Expanded<'a>),
}

pub(super) struct Expanded<'a> {
    /// Each term's distance and list: the nearest first, and of those the longest.
    pub(super) lists: Vec<(u8, Postings<'a>)>,
    /// The live documents of all of the lists.
    pub(super) docs: Bitmap,
    pub(super) len: u32,
}

impl<'a> Opened<'a> {
    /// Every leaf in the first part, then every leaf in the second, and so on.
    pub(super) fn all(parts: &[Part<'a>], leaves: &[Leaf]) -> Result<Vec<Self>> {
        let pairs = || {
            parts
                .iter()
                .flat_map(|part| leaves.iter().map(|leaf| (*part, leaf)))
        };
        let mut opened = Vec::with_capacity(parts.len() * leaves.len());
        let (mut approaching, mut arriving) = (pairs(), pairs());
        while opened.len() < parts.len() * leaves.len() {
            let (mut places, mut len) = ([0; TERMS_AT_ONCE], 0);
            for (place, (part, leaf)) in places.iter_mut().zip(&mut approaching) {
                if let LeafKind::Term(term) = &leaf.kind {
                    *place = part.source.approach(term.as_bytes())?;
                }
                len += 1;
            }
            for (place, (part, leaf)) in places[..len].iter().zip(&mut arriving) {
                opened.push(Self::new(part, leaf, *place)?);
            }
        }
        Ok(opened)
    }

    fn new(part: Part<'a>, leaf: &Leaf, place: Place) -> Result<Self> {
        let expansion = match &leaf.kind {
            LeafKind::Term(term) => {
                let postings =
                    part.source
                        .postings(term.as_bytes(), place, leaf.needs_positions)?;
                return Ok(postings.map_or(Self::Absent, Self::Term));
            }
            LeafKind::Expansion(expansion) => expansion,
        };
        let mut lists = part.source.expand(expansion, leaf.needs_positions)?;
        if lists.is_empty() {
            return Ok(Self::Absent);
        }
        lists.sort_unstable_by_key(|(distance, postings)| {
            (*distance, (postings.len >> 4).leading_zeros())
        });
        let (mut docs, mut scratch) = (Bitmap::new(part.source.documents()), [0; _]);
        for (_, postings) in &lists {
            List::new(postings, part.source.documents()).mark(&mut docs, &mut scratch);
        }
        part.deletions.remove_from(&mut docs);
        Ok(Self::Expansion(Expanded {
            lists,
            len: docs.len(),
            docs,
        }))
    }

    pub(super) fn live_len(&self, part: Part<'_>) -> u32 {
        match self {
            Self::Absent => 0,
            Self::Term(postings) => part.live_len(postings),
            Self::Expansion(expanded) => expanded.len,
        }
    }
}
