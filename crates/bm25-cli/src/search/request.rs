//! From options to a [`Search`].

use std::path::{Path, PathBuf};

use bm25_wal::{Bm25, DocId, Filter, Query, Search};

use crate::failure::{Failure, Result};
use crate::input::{self, Place, Problem};

#[derive(clap::Args)]
#[command(next_help_heading = "Matching")]
pub(super) struct Matching {
    /// Read the query as syntax: +, -, phrases, fields and more
    #[arg(long, group = "kind")]
    syntax: bool,

    /// Match all of the words
    #[arg(long, group = "kind")]
    all: bool,

    /// Match at least N of the words
    #[arg(long, value_name = "N", group = "kind")]
    at_least: Option<u32>,

    /// Match the words next to each other, in order
    #[arg(long, group = "kind")]
    phrase: bool,

    /// Let the last word be unfinished, for search as you type
    #[arg(long, group = "kind")]
    prefix: bool,

    /// Allow typing errors in each word: 1, or as in --fuzzy=2
    #[arg(long, value_name = "EDITS", group = "kind", value_parser = clap::value_parser!(u8).range(..=2))]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    fuzzy: Option<u8>,

    /// Keep the documents whose attributes pass this test; may be repeated
    #[arg(long, value_name = "EXPR")]
    filter: Vec<String>,

    /// Keep the documents whose ids are in this file, one a line; - is standard input
    #[arg(long, value_name = "FILE")]
    ids: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Scoring")]
pub(super) struct Scoring {
    /// Count a field's words this many times, as in title=3; 0 leaves the field out
    #[arg(long, value_name = "FIELD=W", value_parser = weight)]
    weight: Vec<(String, f32)>,

    /// How much the repeats of a word count
    #[arg(long, default_value_t = Bm25::default().k1(), allow_negative_numbers = true)]
    k1: f64,

    /// How much a long document is marked down, from 0 to 1
    #[arg(long, default_value_t = Bm25::default().b(), allow_negative_numbers = true)]
    b: f64,
}

impl Matching {
    pub(super) fn has_filter(&self) -> bool {
        !self.filter.is_empty() || self.ids.is_some()
    }
}

impl Scoring {
    pub(super) fn weighted_fields(&self) -> impl Iterator<Item = &String> {
        self.weight.iter().map(|(field, _)| field)
    }
}

fn weight(text: &str) -> std::result::Result<(String, f32), &'static str> {
    (text.rsplit_once('='))
        .and_then(|(field, weight)| Some((field.to_owned(), weight.parse::<f32>().ok()?)))
        .filter(|(_, weight)| weight.is_finite() && *weight >= 0.0)
        .ok_or("expected a field and a number that is not negative, as in title=3")
}

/// A search that lacks only its text.
pub(super) struct Template<'a> {
    matching: &'a Matching,
    scoring: &'a Scoring,
    filter: Option<Filter>,
    bm25: Bm25,
}

impl<'a> Template<'a> {
    pub(super) fn new(matching: &'a Matching, scoring: &'a Scoring) -> Result<Self> {
        let mut filters = Vec::new();
        for text in &matching.filter {
            filters.push(
                Filter::parse(text)
                    .map_err(|error| Failure::in_expression("filter", text, error))?,
            );
        }
        if let Some(path) = &matching.ids {
            let ids = read_ids(path).map_err(|problem| Failure::Input {
                place: Place::whole(path),
                problem,
            })?;
            filters.push(Filter::ids(ids));
        }
        Ok(Self {
            matching,
            scoring,
            filter: filters.into_iter().reduce(Filter::and),
            bm25: Bm25::new(scoring.k1, scoring.b).map_err(Failure::Parameter)?,
        })
    }

    /// With no text, every document matches.
    pub(super) fn search(&self, text: Option<&str>) -> Result<Search> {
        let query = text.map_or(Ok(Query::Everything), |text| self.query(text))?;
        let mut search = Search::new(query).bm25(self.bm25);
        if let Some(filter) = &self.filter {
            search = search.filter(filter.clone());
        }
        let weights = self.scoring.weight.iter();
        Ok(weights.fold(search, |search, (field, weight)| {
            search.weight(field, *weight)
        }))
    }

    /// The fields that a query names.
    pub(super) fn query_fields(&self, text: &str) -> Result<Vec<String>> {
        let (mut names, mut parts) = (Vec::new(), vec![self.query(text)?]);
        while let Some(part) = parts.pop() {
            match part {
                Query::Boolean {
                    required,
                    optional,
                    excluded,
                    ..
                } => {
                    parts.extend([required, optional, excluded].into_iter().flatten());
                }
                Query::Boost { query, .. } => parts.push(*query),
                Query::Field { name, query } => {
                    names.push(name);
                    parts.push(*query);
                }
                _ => {}
            }
        }
        Ok(names)
    }

    fn query(&self, text: &str) -> Result<Query> {
        Ok(match *self.matching {
            Matching { syntax: true, .. } => {
                Query::parse(text).map_err(|error| Failure::in_expression("query", text, error))?
            }
            Matching { all: true, .. } => Query::all(text),
            Matching {
                at_least: Some(count),
                ..
            } => Query::at_least(count, text),
            Matching { phrase: true, .. } => Query::phrase(text),
            Matching { prefix: true, .. } => Query::prefix(text),
            Matching {
                fuzzy: Some(edits), ..
            } => Query::fuzzy(text, edits),
            _ => Query::any(text),
        })
    }
}

fn read_ids(path: &Path) -> std::result::Result<Vec<DocId>, Problem> {
    input::lines(input::decode(input::open(path)?, None, false)?, |line| {
        line.into()
    })
}
