//! Says how one document comes by its score.

use std::fmt;

use super::node::{Leaf, Node, Scope};
use super::plan::{Builder, Order};
use super::scorer::Found;
use crate::Result;
use crate::postings::Cursor;
use crate::simd::dispatch;

/// How a document comes by its score. It displays as an indented tree.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Explanation {
    /// The score of this part of the query. At the top, it equals the hit's score.
    pub score: f32,
    /// The part, and the numbers that went into its score.
    pub description: String,
    /// For a sum, the parts that match.
    pub parts: Vec<Explanation>,
}

impl Explanation {
    fn write(&self, depth: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:indent$}{:.6} {}",
            "",
            self.score,
            self.description,
            indent = 2 * depth
        )?;
        self.parts
            .iter()
            .try_for_each(|part| writeln!(f).and_then(|()| part.write(depth + 1, f)))
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(0, f)
    }
}

pub(super) struct Explainer<'a, 'b> {
    pub(super) builder: &'b Builder<'a>,
    pub(super) leaves: &'b [Leaf],
    pub(super) doc: u32,
}

impl Explainer<'_, '_> {
    /// Scores come from the scorers that a search uses, so the two cannot disagree.
    pub(super) fn explain(&self, node: &Node) -> Result<Option<Explanation>> {
        let mut found = Found::new();
        if let Some(mut scorer) = self.builder.scorer(node, Order::Ascending)? {
            scorer.probe(&[self.doc], f64::NEG_INFINITY, &mut found);
        }
        if found.picks.is_empty() {
            return Ok(None);
        }
        let mut parts = Vec::new();
        let description = match node {
            Node::Word { leaf, scope } => {
                format!("{}, {}", self.word(*leaf, scope)?, self.common(scope))
            }
            Node::Phrase {
                leaves,
                slop,
                scope,
            } => {
                let words: Vec<_> = leaves
                    .iter()
                    .map(|leaf| self.word(*leaf, scope))
                    .collect::<Result<_>>()?;
                format!(
                    "phrase with slop {slop} of {}, {}",
                    words.join(", "),
                    self.common(scope)
                )
            }
            Node::Group(group) => {
                for node in group.required.iter().chain(&group.optional) {
                    parts.extend(self.explain(node)?);
                }
                "sum of".into()
            }
            Node::Everything => "every document".into(),
        };
        Ok(Some(Explanation {
            score: found.scores[0] as f32,
            description,
            parts,
        }))
    }

    fn word(&self, leaf: usize, scope: &Scope) -> Result<String> {
        let (name, (df, idf)) = (self.leaves[leaf].name(), self.builder.weights.leaves[leaf]);
        let (Some(list), Some(weighting)) =
            (self.builder.list(leaf), self.builder.weighting(scope)?)
        else {
            return Ok(format!("nearest term to {name} (df {df}, idf {idf:.6})"));
        };
        let mut ranks = [0; _];
        let tf = dispatch!(simd => {
            Cursor::new(list).locate(simd, &[self.doc], &mut ranks);
            weighting.frequency(simd, self.builder.context, &list, self.doc, ranks[0])
        });
        Ok(format!("{name} (tf {tf}, df {df}, idf {idf:.6})"))
    }

    fn common(&self, scope: &Scope) -> String {
        let Builder {
            weights, context, ..
        } = self.builder;
        let boost = if scope.boost == 1.0 {
            String::new()
        } else {
            format!("boost {}, ", scope.boost as f32)
        };
        format!(
            "{boost}length {}, average length {:.3}, {} documents, k1 {}, b {}",
            context.lengths.get(self.doc),
            weights.average_length,
            weights.documents,
            weights.bm25.k1(),
            weights.bm25.b()
        )
    }
}
