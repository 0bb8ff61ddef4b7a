//! Checks a query, analyses its text, and flattens it to the few kinds that the engine scores.

use std::collections::HashMap;
use std::sync::Arc;

use super::node::{FieldWeights, Group, Leaf, LeafKind, Node, Scope, join_repeats};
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
    let fields = is_weighted.then(|| Arc::new(FieldWeights::named(search.weights.clone())));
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
            Query::Any(text) => {
                group.optional = self.words(text, scope);
                if group.optional.len() == 1 {
                    return Ok(group.optional.pop());
                }
            }
            Query::All(text) => group.required = self.words(text, scope),
            Query::AtLeast { count, text } => {
                (group.optional, group.at_least) = (self.words(text, scope), *count);
                join_repeats(&mut group.optional);
            }
            Query::Phrase { text, slop } => return Ok(self.phrase(text, *slop, scope)),
            Query::Prefix(text) => group.optional = self.prefix(text, scope)?,
            Query::Fuzzy { text, distance } => {
                Error::require(*distance <= 2, "a fuzzy distance", "0, 1 or 2")?;
                for term in self.analyzer.query_terms(text, |term| term) {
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
                    let mut nodes = Vec::with_capacity(parts.len());
                    for part in parts {
                        nodes.extend(self.node(part, scope)?);
                    }
                    Ok(nodes)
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
                let fields = Some(Arc::new(FieldWeights::Only(name.clone(), weight)));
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
            .query_terms(text, |term| self.word(term, scope))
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
        let is_stemmed = self.analyzer.language().is_some();
        let last = words.pop();
        let typed = match is_stemmed {
            true => self.analyzer.unstemmed(text).pop(),
            false => last.clone(),
        };
        let (Some(last), Some(typed)) = (last, typed) else {
            return Ok(Vec::new());
        };
        self.charge_expansion(&typed.term)?;
        let mut nodes: Vec<_> = words
            .into_iter()
            .map(|word| self.word(word.term, scope))
            .collect();
        nodes.push(self.expansion(Expansion::prefix(typed.term, last.term, is_stemmed), scope));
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
