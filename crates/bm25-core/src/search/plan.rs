//! Weighs a lowered query, and builds its scorers for each part.

use std::cell::OnceCell;
use std::cmp::Reverse;

use super::node::{FieldWeights, Group, Node, Scope};
use super::opened::Opened;
use super::request::Bm25;
use super::scorer::{
    BestTerm, BoxedScorer, Context, Everything, GroupScorer, Merged, PhraseScorer, Summed,
    TermScorer, Weighting,
};
use crate::Result;
use crate::postings::List;

/// From this many optional or excluded parts on, they are [`Summed`]. The parts of the query are
/// counted, not those present, so that every part of every shard adds up in the same order.
const MANY_PARTS: usize = 1024;

/// The numbers that are the same in every part, and in every shard.
pub(super) struct Weights {
    pub(super) bm25: Bm25,
    pub(super) documents: u64,
    pub(super) average_length: f64,
    /// For each leaf, its document frequency and its inverse.
    pub(super) leaves: Vec<(u64, f64)>,
}

impl Weights {
    pub(super) fn new(bm25: Bm25, documents: u64, tokens: u64, frequencies: Vec<u64>) -> Self {
        let inverse = |frequency: u64| {
            let odds =
                (documents.saturating_sub(frequency) as f64 + 0.5) / (frequency as f64 + 0.5);
            // The platform's logarithm may differ in its last bit from one machine to the next.
            (frequency, libm::log1p(odds))
        };
        let average_length = tokens.max(1) as f64 / documents.max(1) as f64;
        Self {
            bm25,
            documents,
            average_length,
            leaves: frequencies.into_iter().map(inverse).collect(),
        }
    }

    /// The score that a node approaches as its frequencies grow.
    pub(super) fn of(&self, node: &Node) -> f64 {
        let of_leaves = |leaves: &[usize], scope: &Scope| {
            scope.boost
                * (self.bm25.k1() + 1.0)
                * leaves.iter().map(|leaf| self.leaves[*leaf].1).sum::<f64>()
        };
        match node {
            Node::Word { leaf, scope } => of_leaves(&[*leaf], scope),
            Node::Phrase { leaves, scope, .. } => of_leaves(leaves, scope),
            Node::Group(group) => group
                .required
                .iter()
                .chain(&group.optional)
                .map(|node| self.of(node))
                .sum(),
            Node::Everything => 0.0,
        }
    }

    /// No more documents match a node.
    fn matches_bound(&self, node: &Node) -> u64 {
        match node {
            Node::Word { leaf, .. } => self.leaves[*leaf].0,
            Node::Phrase { leaves, .. } => leaves
                .iter()
                .map(|leaf| self.leaves[*leaf].0)
                .min()
                .unwrap_or(0),
            Node::Group(group) => (group
                .required
                .iter()
                .map(|node| self.matches_bound(node))
                .min())
            .unwrap_or_else(|| {
                group
                    .optional
                    .iter()
                    .map(|node| self.matches_bound(node))
                    .fold(0, u64::saturating_add)
            }),
            Node::Everything => self.documents,
        }
    }

    /// Puts the rarest required parts and the heaviest optional parts first.
    ///
    /// That is the fastest order to score in. As it depends on live statistics alone, it is also
    /// the one order in which every part of every shard adds up a score.
    pub(super) fn sort(&self, node: &mut Node) {
        if let Node::Group(Group {
            required, optional, ..
        }) = node
        {
            required
                .iter_mut()
                .chain(&mut *optional)
                .for_each(|node| self.sort(node));
            sort_nodes(required, |node| self.matches_bound(node));
            sort_nodes(optional, |node| Reverse(self.of(node).abs().to_bits()));
        }
    }
}

/// A key takes a walk of its node, which may be most of the query. A word's is not worth keeping.
fn sort_nodes<K: Ord>(nodes: &mut [Node], key: impl Fn(&Node) -> K) {
    match nodes.len() <= 4 && nodes.iter().all(|node| matches!(node, Node::Word { .. })) {
        true => nodes.sort_by_key(key),
        false => nodes.sort_by_cached_key(key),
    }
}

pub(super) struct Builder<'a> {
    pub(super) weights: &'a Weights,
    pub(super) context: &'a Context<'a>,
    pub(super) leaves: &'a [Opened<'a>],
    /// The search's own field weights, which all of its words share.
    pub(super) shared_weighting: OnceCell<Option<Weighting>>,
}

/// What a scorer's [`next`](super::scorer::Scorer::next) must keep to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    /// Each document once, ascending.
    Ascending,
    /// Any order, and a document may come again with a lower score.
    Any,
}

impl<'a> Builder<'a> {
    /// None if nothing in the part can match.
    pub(super) fn scorer(&self, node: &Node, order: Order) -> Result<Option<BoxedScorer<'a>>> {
        let context = self.context;
        Ok(match node {
            Node::Word { leaf, scope } => self.weighting(scope)?.and_then(|weighting| {
                let weight = self.weights.of(node);
                let scorer: BoxedScorer<'a> = match &self.leaves[*leaf] {
                    Opened::Expansion(expanded) => {
                        let best = BestTerm::new(context, expanded, weight, weighting);
                        if order == Order::Any {
                            Box::new(best)
                        } else {
                            Box::new(Merged::new(best))
                        }
                    }
                    Opened::Term(postings) => {
                        Box::new(TermScorer::new(context, postings, 0.0, weight, weighting))
                    }
                    Opened::Absent => return None,
                };
                Some(scorer)
            }),
            Node::Phrase {
                leaves,
                slop,
                scope,
            } => self.weighting(scope)?.and_then(|weighting| {
                let words = leaves
                    .iter()
                    .map(|leaf| Some((*leaf, self.list(*leaf)?)))
                    .collect::<Option<_>>()?;
                Some(Box::new(PhraseScorer::new(
                    context,
                    words,
                    *slop,
                    self.weights.of(node),
                    weighting,
                )) as _)
            }),
            Node::Group(group) => self.group(group, order)?,
            Node::Everything => Some(Box::new(Everything::new(context.documents))),
        })
    }

    pub(super) fn list(&self, leaf: usize) -> Option<List<'a>> {
        match &self.leaves[leaf] {
            Opened::Term(postings) => Some(List::new(postings, self.context.documents)),
            _ => None,
        }
    }

    /// None if no field of the part has any weight.
    pub(super) fn weighting(&self, scope: &Scope) -> Result<Option<Weighting>> {
        let Some(weights) = scope.fields.as_deref() else {
            return Ok(Some(Weighting::uniform(1.0)));
        };
        let (fields, major) = (self.context.fields()?, self.context.major_field());
        if let FieldWeights::Only(name, weight) = weights {
            let found = fields.binary_search_by_key(&name, |(name, _)| name).ok();
            let only =
                |at: usize| Weighting::only(fields[at].1, (*weight).into(), fields.len(), major);
            return Ok(found.and_then(only));
        }
        let weigh = || {
            let mut by_number = vec![0.0; fields.len()];
            for (name, number) in fields {
                by_number[*number] = weights.of(name).into();
            }
            Weighting::by_field(by_number, major)
        };
        Ok(self.shared_weighting.get_or_init(weigh).clone())
    }

    /// Adds a scorer for each node that may match or, if they are many, one for `at_least` of them.
    fn add_scorers(
        &self,
        nodes: &[Node],
        at_least: u32,
        scorers: &mut Vec<BoxedScorer<'a>>,
    ) -> Result<()> {
        let first = scorers.len();
        for node in nodes {
            scorers.extend(self.scorer(node, Order::Ascending)?);
        }
        if nodes.len() >= MANY_PARTS && scorers.len() > first {
            let summed = Summed::new(self.context.documents, scorers.split_off(first), at_least);
            scorers.push(Box::new(summed));
        }
        Ok(())
    }

    fn group(&self, group: &Group, order: Order) -> Result<Option<BoxedScorer<'a>>> {
        let mut clauses = Vec::with_capacity(group.required.len() + group.optional.len());
        for node in &group.required {
            let Some(scorer) = self.scorer(node, Order::Ascending)? else {
                return Ok(None);
            };
            clauses.push(scorer);
        }
        let mut excluded = Vec::new();
        self.add_scorers(&group.optional, group.at_least, &mut clauses)?;
        self.add_scorers(&group.excluded, 1, &mut excluded)?;
        let at_least = match group.optional.len() {
            MANY_PARTS.. => group.at_least.min(1),
            _ => group.at_least,
        };
        let needed = group.required.len() + at_least as usize;
        Ok(match clauses.len() {
            len if len < needed => None,
            1 if excluded.is_empty() => clauses.pop(),
            _ => {
                let may_repeat = order == Order::Any;
                Some(Box::new(GroupScorer::new(
                    self.context,
                    clauses,
                    group.required.len(),
                    needed,
                    excluded,
                    may_repeat,
                )))
            }
        })
    }
}
