//! What a caller asks of a search.

use std::sync::Arc;

use super::nesting::Nested;
use super::statistics::Statistics;
use crate::{Error, Filter, Query, Result};

/// The two parameters of BM25. Any search may use any values: nothing stored depends on them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Bm25 {
    k1: f64,
    b: f64,
}

impl Bm25 {
    /// `k1`, from 0 to 1,000,000, is how slowly repeats of a word stop counting. `b`, from 0 to 1, is
    /// how much a document's length counts against it.
    pub fn new(k1: f64, b: f64) -> Result<Self> {
        Error::require((0.0..=1e6).contains(&k1), "k1", "from 0 to 1000000")?;
        Error::require((0.0..=1.0).contains(&b), "b", "from 0 to 1")?;
        // Adding zero turns -0.0 into 0.0.
        Ok(Self {
            k1: k1 + 0.0,
            b: b + 0.0,
        })
    }

    /// 1.2 by default.
    pub fn k1(self) -> f64 {
        self.k1
    }

    /// 0.75 by default.
    pub fn b(self) -> f64 {
        self.b
    }
}

impl Default for Bm25 {
    fn default() -> Self {
        Self { k1: 1.2, b: 0.75 }
    }
}

/// A query with its options. A string or a [`Query`] converts to one that has none.
///
/// ```
/// use bm25_core::{Filter, Search};
///
/// let second_page = Search::new("quick fox")
///     .weight("title", 3.0)
///     .filter(Filter::equals("tenant", "acme"))
///     .offset(10);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Search {
    /// Shared, since a search that is passed by reference is cloned each time it runs.
    pub(crate) query: Arc<Query>,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) filter: Option<Arc<Filter>>,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) offset: usize,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) weights: Vec<(String, f32)>,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) bm25: Option<Bm25>,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) statistics: Option<Statistics>,
}

impl Search {
    /// A search for a [`Query`], or for any of the words of a string.
    pub fn new(query: impl Into<Search>) -> Self {
        query.into()
    }

    /// Returns only documents that pass this filter, and any given before.
    #[must_use]
    pub fn filter(mut self, filter: Filter) -> Self {
        let filter = filter.bounded();
        self.filter = Some(Arc::new(match self.filter {
            Some(earlier) => Arc::unwrap_or_clone(earlier).and(filter),
            None => filter,
        }));
        self
    }

    /// Skips this many of the best hits.
    #[must_use]
    pub fn offset(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    /// Counts each word of a field `weight` times. The default is 1, and 0 leaves the field out.
    #[must_use]
    pub fn weight(mut self, field: impl Into<String>, weight: f32) -> Self {
        let field = field.into();
        self.weights.retain(|(earlier, _)| *earlier != field);
        self.weights.push((field, weight));
        self
    }

    /// Scores with these parameters.
    #[must_use]
    pub fn bm25(self, bm25: Bm25) -> Self {
        Self {
            bm25: Some(bm25),
            ..self
        }
    }

    /// Scores with these statistics instead of the index's own.
    #[must_use]
    pub fn statistics(self, statistics: Statistics) -> Self {
        Self {
            statistics: Some(statistics),
            ..self
        }
    }
}

impl From<Query> for Search {
    fn from(query: Query) -> Self {
        Self {
            query: query.bounded().into(),
            filter: None,
            offset: 0,
            weights: Vec::new(),
            bm25: None,
            statistics: None,
        }
    }
}

impl From<&Query> for Search {
    fn from(query: &Query) -> Self {
        query.bounded_clone().into()
    }
}

impl From<&Search> for Search {
    fn from(search: &Search) -> Self {
        search.clone()
    }
}

impl From<String> for Search {
    fn from(text: String) -> Self {
        Query::Any(text).into()
    }
}

impl From<&str> for Search {
    fn from(text: &str) -> Self {
        Query::any(text).into()
    }
}

impl From<&String> for Search {
    fn from(text: &String) -> Self {
        Query::any(text).into()
    }
}
