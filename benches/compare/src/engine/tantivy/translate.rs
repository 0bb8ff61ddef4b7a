//! Our queries and filters as Tantivy's, kept flat so that its pruning applies.

use std::ops::Bound;

use anyhow::{Result, bail};
use bm25_wal::{Filter, Query, Value};
use tantivy::Term;
use tantivy::query::{
    BooleanQuery, BoostQuery, ConstScoreQuery, EmptyQuery, FuzzyTermQuery, Occur, PhraseQuery,
    RangeQuery, TermQuery,
};
use tantivy::schema::{IndexRecordOption, Schema};

use super::schema::text_fields;
use super::tokens;
use crate::engine::Layout;

pub type Boxed = Box<dyn tantivy::query::Query>;

pub struct Translator<'a> {
    schema: &'a Schema,
    layout: Layout,
    fields: Vec<&'a str>,
}

impl<'a> Translator<'a> {
    pub fn new(schema: &'a Schema, layout: Layout) -> Self {
        Self {
            schema,
            layout,
            fields: text_fields(layout).to_vec(),
        }
    }

    pub fn query(&self, query: &Query, title_weight: Option<f32>) -> Result<Boxed> {
        let all = |occur, queries: &[Query]| -> Result<Vec<_>> {
            queries
                .iter()
                .map(|it| Ok((occur, self.query(it, title_weight)?)))
                .collect()
        };
        let words = |occur, text| -> Result<Vec<_>> {
            Ok(self
                .terms(self.only_field()?, text)?
                .into_iter()
                .map(|(_, term)| (occur, scored(term)))
                .collect())
        };
        Ok(match query {
            Query::Any(text) => {
                let mut clauses = Vec::new();
                for &field in &self.fields {
                    let weight = title_weight.filter(|_| field == "title");
                    clauses.extend(self.terms(field, text)?.into_iter().map(
                        |(_, term)| match weight {
                            Some(weight) => (
                                Occur::Should,
                                Box::new(BoostQuery::new(scored(term), weight)) as Boxed,
                            ),
                            None => (Occur::Should, scored(term)),
                        },
                    ));
                }
                boolean(clauses, 0)
            }
            Query::All(text) => boolean(words(Occur::Must, text)?, 0),
            Query::AtLeast { count, text } => boolean(words(Occur::Should, text)?, *count),
            Query::Phrase { text, slop } => {
                let mut terms = self.terms(self.only_field()?, text)?;
                // A pair of characters shares the position of its first, and is no word of a phrase.
                terms.dedup_by_key(|(position, _)| *position);
                if terms.len() < 2 {
                    return Ok(boolean(words(Occur::Must, text)?, 0));
                }
                Box::new(PhraseQuery::new_with_offset_and_slop(terms, *slop))
            }
            Query::Prefix(text) => self.one_word(text, |first| {
                let mut end = first.clone();
                end.append_bytes(char::MAX.to_string().as_bytes());
                Box::new(RangeQuery::new(
                    Bound::Included(first),
                    Bound::Excluded(end),
                ))
            })?,
            Query::Fuzzy { text, distance } => self.one_word(text, |term| {
                Box::new(FuzzyTermQuery::new(term, *distance, true))
            })?,
            Query::Boolean {
                required,
                optional,
                excluded,
                at_least,
            } => {
                let mut clauses = all(Occur::Must, required)?;
                clauses.extend(all(Occur::Should, optional)?);
                clauses.extend(all(Occur::MustNot, excluded)?);
                boolean(clauses, *at_least)
            }
            Query::Field { name, query } => Translator {
                fields: vec![name],
                ..*self
            }
            .query(query, title_weight)?,
            Query::Boost { factor, query } => {
                Box::new(BoostQuery::new(self.query(query, title_weight)?, *factor))
            }
            _ => bail!("no translation of {query:?}"),
        })
    }

    pub fn filtered(&self, query: Boxed, filter: &Filter) -> Result<Boxed> {
        let term = |name: &str, value: &Value| {
            let field = self.schema.get_field(name)?;
            match value {
                Value::Keyword(keyword) => Ok(Term::from_field_text(field, keyword)),
                Value::Integer(integer) => Ok(Term::from_field_i64(field, *integer)),
                _ => bail!("no translation of {value:?}"),
            }
        };
        let filter: Boxed = match filter {
            Filter::AnyOf { name, values } if values.len() == 1 => Box::new(TermQuery::new(
                term(name, &values[0])?,
                IndexRecordOption::Basic,
            )),
            Filter::Range {
                name,
                lower: Bound::Included(lower),
                upper: Bound::Excluded(upper),
            } => Box::new(RangeQuery::new(
                Bound::Included(term(name, lower)?),
                Bound::Excluded(term(name, upper)?),
            )),
            _ => bail!("no translation of {filter:?}"),
        };
        Ok(Box::new(BooleanQuery::intersection(vec![
            query,
            Box::new(ConstScoreQuery::new(filter, 0.0)),
        ])))
    }

    fn only_field(&self) -> Result<&'a str> {
        match self.fields[..] {
            [field] => Ok(field),
            _ => bail!("only a query for any word is translated over several fields"),
        }
    }

    fn one_word(&self, text: &str, query: impl FnOnce(Term) -> Boxed) -> Result<Boxed> {
        let last = self.terms(self.only_field()?, text)?.pop();
        Ok(last.map_or(Box::new(EmptyQuery), |(_, term)| query(term)))
    }

    fn terms(&self, field: &str, text: &str) -> Result<Vec<(usize, Term)>> {
        let (field, mut terms) = (self.schema.get_field(field)?, Vec::new());
        let mut push = |token: &tantivy::tokenizer::Token| {
            terms.push((token.position, Term::from_field_text(field, &token.text)))
        };
        tokens::identical(self.layout)
            .token_stream(text)
            .process(&mut push);
        Ok(terms)
    }
}

fn scored(term: Term) -> Boxed {
    Box::new(TermQuery::new(term, IndexRecordOption::WithFreqs))
}

fn boolean(mut clauses: Vec<(Occur, Boxed)>, at_least: u32) -> Boxed {
    match (&clauses[..], at_least) {
        ([(Occur::Must | Occur::Should, _)], 0) => clauses.remove(0).1,
        (_, 0) => Box::new(BooleanQuery::new(clauses)),
        _ => Box::new(BooleanQuery::with_minimum_required_clauses(
            clauses,
            at_least as usize,
        )),
    }
}
