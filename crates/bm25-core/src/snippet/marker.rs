//! Finds the words of a text that a query matches.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::window::Mark;
use crate::Analyzer;
use crate::expansion::Expansion;
use crate::search::lower::Lowered;
use crate::search::node::{FieldWeights, LeafKind, Node};

/// A word, or the words of a phrase, that the query looks for.
struct Pattern {
    leaves: Vec<usize>,
    slop: u32,
    fields: Option<Arc<FieldWeights>>,
}

struct Occurrence {
    leaf: usize,
    position: usize,
    range: Range<usize>,
}

pub(super) struct Marker {
    analyzer: Analyzer,
    terms: HashMap<Vec<u8>, usize>,
    /// A bit for the [`shape`] of each term, which spares most words the look-up.
    shapes: [u32; 32],
    expansions: Vec<(usize, Box<Expansion>)>,
    patterns: Vec<Pattern>,
}

fn shape(term: &[u8]) -> (usize, u32) {
    let last = term.last().map_or(0, |&byte| usize::from(byte));
    (last % 32, 1 << (term.len() % 32))
}

impl Marker {
    pub(super) fn new(analyzer: Analyzer, query: Lowered) -> Self {
        let mut marker = Self {
            analyzer,
            terms: HashMap::default(),
            shapes: [0; 32],
            expansions: Vec::new(),
            patterns: Vec::new(),
        };
        for (number, leaf) in query.leaves.into_iter().enumerate() {
            match leaf.kind {
                LeafKind::Term(term) => {
                    let (row, bit) = shape(term.as_bytes());
                    marker.shapes[row] |= bit;
                    marker.terms.insert(term.into_bytes(), number);
                }
                LeafKind::Expansion(expansion) => marker.expansions.push((number, expansion)),
            }
        }
        let mut nodes = Vec::from_iter(query.root);
        while let Some(node) = nodes.pop() {
            let (leaves, slop, scope) = match node {
                Node::Word { leaf, scope } => (vec![leaf], 0, scope),
                Node::Phrase {
                    leaves,
                    slop,
                    scope,
                } => (leaves, slop, scope),
                Node::Group(group) => {
                    nodes.extend(group.required.into_iter().chain(group.optional));
                    continue;
                }
                Node::Everything => continue,
            };
            let fields = scope.fields;
            marker.patterns.push(Pattern {
                leaves,
                slop,
                fields,
            });
        }
        marker
    }

    /// One more than the highest [`Mark::word`].
    pub(super) fn words(&self) -> usize {
        self.terms.len() + self.expansions.len()
    }

    /// The matches in the order of their starts. With no `field`, those of every field.
    pub(super) fn marks(&self, field: Option<&str>, text: &str) -> Vec<Mark> {
        let found = self.occurrences(text);
        let mut marked = vec![false; found.len()];
        for pattern in &self.patterns {
            let weights = pattern.fields.as_ref().zip(field);
            if weights.is_none_or(|(weights, field)| weights.of(field) > 0.0) {
                pattern.mark(&found, &mut marked);
            }
        }
        let marked = found.into_iter().zip(marked).filter(|(_, marked)| *marked);
        let mut marks: Vec<_> = marked
            .map(|(Occurrence { leaf, range, .. }, _)| Mark { range, word: leaf })
            .collect();
        marks.sort_unstable_by_key(|mark| (mark.range.start, mark.range.end));
        marks
    }

    /// Sorted by leaf and then by position.
    fn occurrences(&self, text: &str) -> Vec<Occurrence> {
        let (mut found, mut position) = (Vec::new(), 0);
        self.analyzer.visit(text, |term, range, stacked| {
            position += usize::from(!stacked);
            let mut add = |leaf| {
                let range = range.clone();
                found.push(Occurrence {
                    leaf,
                    position,
                    range,
                });
            };
            let (row, bit) = shape(term);
            if self.shapes[row] & bit != 0
                && let Some(&leaf) = self.terms.get(term)
            {
                add(leaf);
            }
            for (leaf, expansion) in &self.expansions {
                if expansion.distance(term).is_some() {
                    add(*leaf);
                }
            }
        });
        found.sort_by_key(|occurrence| occurrence.leaf);
        found
    }
}

impl Pattern {
    /// Taking the earliest occurrence of each next word finds a match whenever there is one.
    fn mark(&self, found: &[Occurrence], marked: &mut [bool]) {
        let first_from = |leaf, position| {
            let at = found.partition_point(|other| (other.leaf, other.position) < (leaf, position));
            found
                .get(at)
                .is_some_and(|other| other.leaf == leaf)
                .then_some(at)
        };
        let Some((&first, rest)) = self.leaves.split_first() else {
            return;
        };
        let starts = first_from(first, 0).unwrap_or(found.len())..found.len();
        let mut chain = Vec::new();
        for start in starts.take_while(|&at| found[at].leaf == first) {
            let (mut position, mut slop) = (found[start].position, self.slop as usize);
            chain.clear();
            chain.extend(rest.iter().map_while(|&leaf| {
                let next = first_from(leaf, position + 1)?;
                slop = slop.checked_sub(found[next].position - position - 1)?;
                position = found[next].position;
                Some(next)
            }));
            if chain.len() == rest.len() {
                chain
                    .iter()
                    .chain([&start])
                    .for_each(|&at| marked[at] = true);
            }
        }
    }
}
