//! A search with its settings in the open.

use std::collections::BTreeMap;

use bm25_core::{Bm25, Filter, Query, Search};

/// Everything that decides a ranking.
#[derive(Clone, Debug)]
pub struct Request {
    /// What to search for.
    pub query: Query,
    /// Which documents may be returned.
    pub filter: Option<Filter>,
    /// The fields whose weight is not 1.
    pub weights: BTreeMap<String, f32>,
    /// How slowly repeats of a word saturate.
    pub k1: f64,
    /// How much length counts.
    pub b: f64,
}

impl Request {
    /// The same search, for an index.
    ///
    /// # Panics
    ///
    /// If `k1` or `b` is out of range.
    pub fn search(&self) -> Search {
        let bm25 = Bm25::new(self.k1, self.b).unwrap_or_else(|error| panic!("{error}"));
        let mut search = Search::new(&self.query).bm25(bm25);
        for (field, weight) in &self.weights {
            search = search.weight(field, *weight);
        }
        self.filter.iter().cloned().fold(search, Search::filter)
    }
}

impl From<Query> for Request {
    fn from(query: Query) -> Self {
        Self {
            query,
            filter: None,
            weights: BTreeMap::new(),
            k1: 1.2,
            b: 0.75,
        }
    }
}

impl From<&str> for Request {
    fn from(text: &str) -> Self {
        Query::any(text).into()
    }
}
