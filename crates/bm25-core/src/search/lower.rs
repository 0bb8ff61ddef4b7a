//! Checks a query, analyses its text, and flattens it to the few kinds that the engine scores.

use std::collections::HashMap;
use std::sync::Arc;

use super::request::Search;
use crate::expansion::Expansion;
use crate::{Analyzer, Error, Query, Result, limits};

/// Keeps every score finite as an `f32`.
const LARGEST_BOOST: f64 = 1e20;

pub(crate) struct Lowered {
    /// Terms are distinct.
    pub(crate) leaves: Vec<Leaf>,
    /// None if the query has no words.
    pub(crate) root: Option<Node>,
}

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
                Expansion::Prefix { start, exact } if start == exact => format!("{start:?}*"),
                Expansion::Prefix { start, exact } => format!("{start:?}* or {exact:?}"),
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

#[derive(PartialEq)]
pub(crate) struct FieldWeights {
    named: Vec<(String, f32)>,
    others: f32,
}

impl FieldWeights {
    pub(crate) fn of(&self, field: &str) -> f32 {
        self.named
            .iter()
            .find(|(name, _)| name == field)
            .map_or(self.others, |(_, weight)| *weight)
    }
}

pub(crate) fn lower(search: &Search, analyzer: &Analyzer) -> Result<Lowered> {
    let size = text_bytes(&search.query, 0)?;
    Error::check_size("a query's size in bytes", size, limits::QUERY_BYTES)?;
    for (_, weight) in &search.weights {
        Error::require(
            weight.is_finite() && *weight >= 0.0,
            "a field's weight",
            "finite and not negative",
        )?;
    }
    let is_weighted = search.weights.iter().any(|(_, weight)| *weight != 1.0);
    let fields = is_weighted.then(|| {
        Arc::new(FieldWeights {
            named: search.weights.clone(),
            others: 1.0,
        })
    });
    let mut lowering = Lowering {
        analyzer,
        leaves: Vec::new(),
        terms: HashMap::default(),
        expanded_bytes: 0,
    };
    let root = lowering.node(&search.query, &Scope { boost: 1.0, fields })?;
    Ok(Lowered {
        leaves: lowering.leaves,
        root,
    })
}

/// A part without text counts as one byte, so that the limit bounds the number of parts too.
fn text_bytes(query: &Query, depth: usize) -> Result<usize> {
    Error::check_size("a query's nesting", depth, limits::QUERY_DEPTH)?;
    let size = match query {
        Query::Any(text)
        | Query::All(text)
        | Query::Prefix(text)
        | Query::AtLeast { text, .. }
        | Query::Phrase { text, .. }
        | Query::Fuzzy { text, .. } => text.len(),
        Query::Boolean {
            required,
            optional,
            excluded,
            ..
        } => {
            let parts = required.iter().chain(optional).chain(excluded);
            parts
                .map(|part| text_bytes(part, depth + 1))
                .sum::<Result<_>>()?
        }
        Query::Field { query, .. } | Query::Boost { query, .. } => text_bytes(query, depth + 1)?,
        Query::Everything => 0,
    };
    Ok(size.max(1))
}

struct Lowering<'a> {
    analyzer: &'a Analyzer,
    leaves: Vec<Leaf>,
    /// The leaves of the terms that are not among the first few.
    terms: HashMap<String, usize, foldhash::fast::RandomState>,
    expanded_bytes: usize,
}

/// Comparing this many terms is quicker than hashing one.
const SCANNED_LEAVES: usize = 16;

impl Lowering<'_> {
    fn node(&mut self, query: &Query, scope: &Scope) -> Result<Option<Node>> {
        let mut group = Group::default();
        match query {
            Query::Any(text) => group.optional = self.words(text, scope),
            Query::All(text) => group.required = self.words(text, scope),
            Query::AtLeast { count, text } => {
                (group.optional, group.at_least) = (self.words(text, scope), *count);
                join_repeats(&mut group.optional);
            }
            Query::Phrase { text, slop } => return Ok(self.phrase(text, *slop, scope)),
            Query::Prefix(text) => group.optional = self.prefix(text, scope)?,
            Query::Fuzzy { text, distance } => {
                Error::require(*distance <= 2, "a fuzzy distance", "0, 1 or 2")?;
                for term in self.analyzer.query_terms(text) {
                    self.charge_expansion(&term)?;
                    group
                        .optional
                        .push(self.expansion(Expansion::fuzzy(term, *distance), scope));
                }
            }
            Query::Boolean {
                required,
                optional,
                excluded,
                at_least,
            } => {
                let mut nodes = |parts: &[Query]| -> Result<Vec<Node>> {
                    parts
                        .iter()
                        .filter_map(|part| self.node(part, scope).transpose())
                        .collect()
                };
                group = Group {
                    required: nodes(required)?,
                    optional: nodes(optional)?,
                    excluded: nodes(excluded)?,
                    at_least: *at_least,
                };
            }
            Query::Field { name, query } => {
                let weight = scope.fields.as_ref().map_or(1.0, |fields| fields.of(name));
                let fields = Some(Arc::new(FieldWeights {
                    named: vec![(name.clone(), weight)],
                    others: 0.0,
                }));
                return self.node(
                    query,
                    &Scope {
                        boost: scope.boost,
                        fields,
                    },
                );
            }
            Query::Boost { factor, query } => {
                Error::require(
                    factor.is_finite() && *factor >= 0.0,
                    "a boost",
                    "finite and not negative",
                )?;
                let boost = scope.boost * f64::from(factor.abs());
                Error::require(
                    boost <= LARGEST_BOOST,
                    "a boost, times those around it,",
                    "at most 1e20",
                )?;
                return self.node(
                    query,
                    &Scope {
                        boost,
                        fields: scope.fields.clone(),
                    },
                );
            }
            Query::Everything => return Ok(Some(Node::Everything)),
        }
        Ok(group.simplified())
    }

    fn term(&mut self, term: String, needs_positions: bool) -> usize {
        let is_same = |leaf: &Leaf| matches!(&leaf.kind, LeafKind::Term(known) if *known == term);
        let scanned = self.leaves.iter().take(SCANNED_LEAVES).position(is_same);
        let index = scanned
            .or_else(|| self.terms.get(&term).copied())
            .unwrap_or_else(|| {
                if self.leaves.len() >= SCANNED_LEAVES {
                    self.terms.insert(term.clone(), self.leaves.len());
                }
                self.leaves.push(Leaf {
                    kind: LeafKind::Term(term),
                    needs_positions,
                });
                self.leaves.len() - 1
            });
        self.leaves[index].needs_positions |= needs_positions;
        index
    }

    fn word(&mut self, term: String, scope: &Scope) -> Node {
        Node::Word {
            leaf: self.term(term, scope.fields.is_some()),
            scope: scope.clone(),
        }
    }

    fn words(&mut self, text: &str, scope: &Scope) -> Vec<Node> {
        self.analyzer
            .query_terms(text)
            .into_iter()
            .map(|term| self.word(term, scope))
            .collect()
    }

    fn phrase(&mut self, text: &str, slop: u32, scope: &Scope) -> Option<Node> {
        let mut words = self.analyzer.words(text);
        words.retain(|word| !word.stacked);
        if words.len() < 2 {
            return words.pop().map(|word| self.word(word.term, scope));
        }
        let leaves = words
            .into_iter()
            .map(|word| self.term(word.term, true))
            .collect();
        Some(Node::Phrase {
            leaves,
            slop,
            scope: scope.clone(),
        })
    }

    fn prefix(&mut self, text: &str, scope: &Scope) -> Result<Vec<Node>> {
        let mut words = self.analyzer.words(text);
        let (Some(last), Some(typed)) = (words.pop(), self.analyzer.unstemmed(text).pop()) else {
            return Ok(Vec::new());
        };
        self.charge_expansion(&typed.term)?;
        let mut nodes: Vec<_> = words
            .into_iter()
            .map(|word| self.word(word.term, scope))
            .collect();
        nodes.push(self.expansion(
            Expansion::Prefix {
                start: typed.term,
                exact: last.term,
            },
            scope,
        ));
        Ok(nodes)
    }

    fn charge_expansion(&mut self, term: &str) -> Result<()> {
        self.expanded_bytes += term.len();
        let what = "the size in bytes of a query's prefix and fuzzy words";
        Error::check_size(what, self.expanded_bytes, limits::EXPANDED_BYTES)
    }

    fn expansion(&mut self, expansion: Expansion, scope: &Scope) -> Node {
        let kind = LeafKind::Expansion(Box::new(expansion));
        self.leaves.push(Leaf {
            kind,
            needs_positions: scope.fields.is_some(),
        });
        Node::Word {
            leaf: self.leaves.len() - 1,
            scope: scope.clone(),
        }
    }
}

impl Group {
    pub(super) fn is_plain_union(&self) -> bool {
        self.required.is_empty() && self.excluded.is_empty() && self.at_least <= 1
    }

    /// Lifts out nested groups that mean the same when flat, since a flat group prunes best.
    fn simplified(mut self) -> Option<Node> {
        if self.required.is_empty() {
            self.at_least = self.at_least.max(1);
        }
        if self.required.is_empty() && self.optional.is_empty() && self.excluded.is_empty() {
            return None;
        }
        for node in std::mem::take(&mut self.required) {
            match node {
                Node::Group(inner) if inner.optional.is_empty() && inner.at_least == 0 => {
                    self.required.extend(inner.required);
                    self.excluded.extend(inner.excluded);
                }
                other => self.required.push(other),
            }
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
fn join_repeats(nodes: &mut Vec<Node>) {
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
