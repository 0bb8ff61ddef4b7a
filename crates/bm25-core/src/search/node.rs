//! The few kinds of query that the engine scores, and their flattest form.

use std::sync::Arc;

use crate::expansion::Expansion;

/// Something that has a document frequency.
pub(crate) struct Leaf {
    pub(crate) kind: LeafKind,
    pub(super) needs_positions: bool,
}

pub(crate) enum LeafKind {
    Term(String),
    Expansion(Box<Expansion>),
}

impl Leaf {
    /// Names the leaf in statistics and explanations. Distinct leaves have distinct names.
    pub(super) fn name(&self) -> String {
        match &self.kind {
            LeafKind::Term(term) => format!("{term:?}"),
            LeafKind::Expansion(expansion) => match &**expansion {
                Expansion::Prefix { start, exact, .. } if start == exact => format!("{start:?}*"),
                Expansion::Prefix { start, exact, .. } => format!("{start:?}* or {exact:?}"),
                Expansion::Fuzzy { term, distance, .. } => format!("{term:?}~{distance}"),
            },
        }
    }
}

pub(crate) enum Node {
    Word {
        leaf: usize,
        scope: Scope,
    },
    /// Of two words or more.
    Phrase {
        leaves: Vec<usize>,
        slop: u32,
        scope: Scope,
    },
    Group(Group),
    Everything,
}

#[derive(Default)]
pub(crate) struct Group {
    pub(crate) required: Vec<Node>,
    pub(crate) optional: Vec<Node>,
    pub(crate) excluded: Vec<Node>,
    /// At least 1 if nothing is required.
    pub(crate) at_least: u32,
}

/// What a word inherits from the query around it.
#[derive(Clone)]
pub(crate) struct Scope {
    pub(crate) boost: f64,
    /// None if every field has weight 1.
    pub(crate) fields: Option<Arc<FieldWeights>>,
}

pub(crate) enum FieldWeights {
    /// The weights of the search, sorted by name. Other fields have weight 1.
    Named(Vec<(String, f32)>),
    /// Other fields have weight 0.
    Only(String, f32),
}

impl FieldWeights {
    pub(super) fn named(mut weights: Vec<(String, f32)>) -> Self {
        weights.sort_by(|a, b| a.0.cmp(&b.0));
        Self::Named(weights)
    }

    pub(crate) fn of(&self, field: &str) -> f32 {
        match self {
            Self::Named(weights) => weights
                .binary_search_by_key(&field, |(name, _)| name)
                .map_or(1.0, |at| weights[at].1),
            Self::Only(name, weight) if name == field => *weight,
            Self::Only(..) => 0.0,
        }
    }
}

impl PartialEq for FieldWeights {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            // A search has one such list.
            (Self::Named(_), Self::Named(_)) => true,
            (Self::Only(a, a_weight), Self::Only(b, b_weight)) => (a, a_weight) == (b, b_weight),
            _ => false,
        }
    }
}

impl Group {
    fn is_plain_union(&self) -> bool {
        self.required.is_empty() && self.excluded.is_empty() && self.at_least <= 1
    }

    /// Lifts out nested groups that mean the same when flat, since a flat group prunes best.
    pub(super) fn simplified(mut self) -> Option<Node> {
        if self.required.is_empty() {
            self.at_least = self.at_least.max(1);
        }
        if self.required.is_empty() && self.optional.is_empty() && self.excluded.is_empty() {
            return None;
        }
        let has_groups = self
            .required
            .iter()
            .any(|node| matches!(node, Node::Group(_)));
        let nested = if has_groups {
            std::mem::take(&mut self.required)
        } else {
            Vec::new()
        };
        for node in nested {
            match node {
                Node::Group(inner) if inner.optional.is_empty() && inner.at_least == 0 => {
                    self.required.extend(inner.required);
                    self.excluded.extend(inner.excluded);
                }
                other => self.required.push(other),
            }
        }
        // A lone group takes the exclusions itself, and so stays at the top, where it prunes best.
        if let ([Node::Group(inner)], [], 0) =
            (&mut self.required[..], &self.optional[..], self.at_least)
        {
            lift_unions(&mut self.excluded);
            inner.excluded.append(&mut self.excluded);
        }
        join_repeats(&mut self.required);
        lift_unions(&mut self.excluded);
        if self.at_least <= 1 {
            lift_unions(&mut self.optional);
            join_repeats(&mut self.optional);
        }
        match (
            self.required.len(),
            self.optional.len(),
            self.excluded.len(),
            self.at_least,
        ) {
            (1, 0, 0, 0) => self.required.pop(),
            (0, 1, 0, 1) => self.optional.pop(),
            _ => Some(Node::Group(self)),
        }
    }
}

fn lift_unions(nodes: &mut Vec<Node>) {
    if !nodes.iter().any(|node| matches!(node, Node::Group(_))) {
        return;
    }
    let unions = nodes.extract_if(
        ..,
        |node| matches!(node, Node::Group(inner) if inner.is_plain_union()),
    );
    for union in unions.collect::<Vec<_>>() {
        if let Node::Group(inner) = union {
            nodes.extend(inner.optional);
        }
    }
}

/// A repeated word is read once, with its boosts summed.
pub(super) fn join_repeats(nodes: &mut Vec<Node>) {
    nodes.sort_by_key(|node| match node {
        Node::Word { leaf, .. } => *leaf,
        _ => usize::MAX,
    });
    nodes.dedup_by(|repeat, first| match (repeat, first) {
        (
            Node::Word { leaf, scope },
            Node::Word {
                leaf: first_leaf,
                scope: first,
            },
        ) if leaf == first_leaf && scope.fields == first.fields => {
            first.boost += scope.boost;
            true
        }
        _ => false,
    });
}
