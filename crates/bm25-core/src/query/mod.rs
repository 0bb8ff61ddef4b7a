//! Queries, as a user builds them: text that is not yet analysed.

/// What to search for.
///
/// # Scores
///
/// A word scores `w * s`, with
///
/// ```text
/// w = boost * (k1 + 1) * ln(1 + (N - df + 0.5) / (df + 0.5))
/// s = tf / (tf + k1 * (1 - b + b * len / avgdl))
/// ```
///
/// `tf` is the sum, over the document's fields, of the field's weight times the word's occurrences
/// there. A field of weight 0 does not match. `N`, `df`, `len` and `avgdl` count live documents and
/// all of their fields, unweighted. Scores are summed as `f64` and rounded once, to `f32`.
///
/// A part of a query whose text has no words counts as if it were not there, and a query with
/// nothing left matches nothing.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Query {
    /// Any of the text's words. A repeated word scores each time.
    Any(String),
    /// All of the text's words.
    All(String),
    /// At least `count` of the text's distinct words, and never fewer than one.
    AtLeast {
        /// How many distinct words must occur.
        count: u32,
        /// The words.
        text: String,
    },
    /// The text's words, stop words included, in order and within one field.
    ///
    /// It scores as one word whose `w` is the sum of theirs. Its `tf` counts, by field weight, the
    /// positions at which a match starts, and is capped at the smallest `tf` of its words.
    Phrase {
        /// The words.
        text: String,
        /// How many other words may lie between the first and the last, in all.
        slop: u32,
    },
    /// Search as you type: any of the text's words, of which the last may be unfinished.
    ///
    /// The last word matches itself, at distance 0, and every term that begins with it, at
    /// distance 1. There is no cap on the number of terms. A document scores by its best term
    /// alone, `w * (1 + s) / 2^(distance + 1)`, so a nearer match is always ahead. The `df` in `w`
    /// is the number of documents that hold any of the terms. The words before the last are
    /// searched as by [`Any`](Self::Any), stop words included.
    ///
    /// With a language, terms are stems, and the last word may stop half way through an ending. So it
    /// also matches, at distance 2, each of its own beginnings that has at least three characters
    /// and at least half of them.
    Prefix(String),
    /// Any of the text's words, each allowing for typing errors.
    ///
    /// Each word matches every term within `distance` insertions, deletions, substitutions or swaps
    /// of neighbours, and scores as the last word of a [`Prefix`](Self::Prefix) does.
    Fuzzy {
        /// The words.
        text: String,
        /// The most edits in each word: 0, 1 or 2.
        distance: u8,
    },
    /// A combination, which scores the sum of the required and optional parts that match.
    ///
    /// With neither required nor optional parts it matches nothing.
    Boolean {
        /// Parts that must all match.
        required: Vec<Query>,
        /// Parts that add to the score. One must match when nothing is required.
        optional: Vec<Query>,
        /// Parts of which none may match.
        excluded: Vec<Query>,
        /// How many optional parts must match.
        at_least: u32,
    },
    /// A query that matches in one field only: every other field has weight 0.
    Field {
        /// The field.
        name: String,
        /// The query.
        query: Box<Query>,
    },
    /// A query whose score is multiplied.
    Boost {
        /// The multiplier: finite and not negative.
        factor: f32,
        /// The query.
        query: Box<Query>,
    },
    /// Every document, with score 0.
    Everything,
}

impl Query {
    /// Any of the text's words. This is what a plain string searches for.
    pub fn any(text: impl Into<String>) -> Self {
        Self::Any(text.into())
    }

    /// All of the text's words.
    pub fn all(text: impl Into<String>) -> Self {
        Self::All(text.into())
    }

    /// At least `count` of the text's distinct words.
    pub fn at_least(count: u32, text: impl Into<String>) -> Self {
        let text = text.into();
        Self::AtLeast { count, text }
    }

    /// The text's words, next to each other and in order.
    pub fn phrase(text: impl Into<String>) -> Self {
        Self::near(text, 0)
    }

    /// The text's words in order, with at most `slop` other words among them.
    pub fn near(text: impl Into<String>, slop: u32) -> Self {
        let text = text.into();
        Self::Phrase { text, slop }
    }

    /// Any of the text's words, of which the last may be unfinished.
    pub fn prefix(text: impl Into<String>) -> Self {
        Self::Prefix(text.into())
    }

    /// Any of the text's words, each within `distance` edits.
    pub fn fuzzy(text: impl Into<String>, distance: u8) -> Self {
        let text = text.into();
        Self::Fuzzy { text, distance }
    }

    /// Documents that match both queries.
    #[must_use]
    pub fn and(self, other: Query) -> Self {
        match self {
            Self::Boolean {
                mut required,
                optional,
                excluded,
                at_least,
            } if !required.is_empty() => {
                required.push(other);
                Self::Boolean {
                    required,
                    optional,
                    excluded,
                    at_least,
                }
            }
            first => Self::boolean(vec![first, other], vec![], vec![]),
        }
    }

    /// Documents that match either query.
    #[must_use]
    pub fn or(self, other: Query) -> Self {
        match self {
            Self::Boolean {
                required,
                mut optional,
                excluded,
                at_least: 0,
            } if required.is_empty() && excluded.is_empty() => {
                optional.push(other);
                Self::boolean(required, optional, excluded)
            }
            first => Self::boolean(vec![], vec![first, other], vec![]),
        }
    }

    /// Documents that match this query and not the other.
    #[must_use]
    pub fn without(mut self, other: Query) -> Self {
        if let Self::Boolean { excluded, .. } = &mut self {
            excluded.push(other);
            return self;
        }
        Self::boolean(vec![self], vec![], vec![other])
    }

    /// This query, matching in one field only.
    #[must_use]
    pub fn in_field(self, name: impl Into<String>) -> Self {
        let (name, query) = (name.into(), Box::new(self));
        Self::Field { name, query }
    }

    /// This query, with its score multiplied.
    #[must_use]
    pub fn boost(self, factor: f32) -> Self {
        let query = Box::new(self);
        Self::Boost { factor, query }
    }

    fn boolean(required: Vec<Query>, optional: Vec<Query>, excluded: Vec<Query>) -> Self {
        Self::Boolean {
            required,
            optional,
            excluded,
            at_least: 0,
        }
    }
}
