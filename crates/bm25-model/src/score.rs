//! The score of every match of a query.

use std::collections::{BTreeMap, BTreeSet};

use bm25_core::{Analyzer, DocId, Query, Word};

use crate::model::{Occurrence, Occurrences};
use crate::{Model, Request};

type Scores<'a> = BTreeMap<&'a DocId, f64>;

static NOWHERE: Occurrences = BTreeMap::new();

#[derive(Clone)]
pub(crate) struct Scorer<'a> {
    model: &'a Model,
    request: &'a Request,
    average_length: f64,
    /// The enclosing `Query::Field`s, all of which a field must be.
    fields: Vec<&'a str>,
    boost: f64,
}

impl<'a> Scorer<'a> {
    pub(crate) fn new(model: &'a Model, request: &'a Request) -> Self {
        Self {
            model,
            request,
            average_length: model.token_count() as f64 / model.documents.len() as f64,
            fields: Vec::new(),
            boost: 1.0,
        }
    }

    /// `None` if the query counts as not being there.
    pub(crate) fn scores(&self, query: &'a Query) -> Option<Scores<'a>> {
        let words = |text| self.model.analyzer.words(text);
        let mut inner = self.clone();
        match query {
            Query::Any(text) => sum(self.each(&without_stop_words(words(text))), 1),
            Query::All(text) => {
                let words = without_stop_words(words(text));
                sum(self.each(&words), words.len())
            }
            Query::AtLeast { count, text } => {
                self.at_least(*count, &without_stop_words(words(text)))
            }
            Query::Phrase { text, slop } => self.phrase(words(text), *slop),
            Query::Prefix(text) => self.prefix(text),
            Query::Fuzzy { text, distance } => {
                let near = |word: &Word| {
                    self.expansion(|term| Some(edits(&word.term, term)).filter(|d| d <= distance))
                };
                sum(
                    without_stop_words(words(text)).iter().map(near).collect(),
                    1,
                )
            }
            Query::Boolean {
                required,
                optional,
                excluded,
                at_least,
            } => self.boolean([required, optional, excluded], *at_least),
            Query::Field { name, query } => {
                inner.fields.push(name);
                inner.scores(query)
            }
            Query::Boost { factor, query } => {
                inner.boost *= f64::from(*factor);
                inner.scores(query)
            }
            Query::Everything => Some(self.model.documents.keys().map(|id| (id, 0.0)).collect()),
            other => panic!("the model does not know {other:?}"),
        }
    }

    fn occurrences(&self, term: &str) -> &'a Occurrences {
        self.model.terms.get(term).unwrap_or(&NOWHERE)
    }

    fn weight(&self, holders: usize) -> f64 {
        let (all, holders) = (self.model.documents.len() as f64, holders as f64);
        self.boost * (self.request.k1 + 1.0) * (1.0 + (all - holders + 0.5) / (holders + 0.5)).ln()
    }

    fn frequency<'o>(&self, occurrences: impl IntoIterator<Item = &'o Occurrence>) -> f64 {
        (occurrences.into_iter())
            .filter(|found| self.fields.iter().all(|name| *name == found.field))
            .map(|found| {
                self.request
                    .weights
                    .get(&found.field)
                    .map_or(1.0, |&w| f64::from(w))
            })
            .sum()
    }

    /// `None` if the document does not match.
    fn saturation(&self, id: &DocId, frequency: f64) -> Option<f64> {
        let Request { k1, b, .. } = self.request;
        let relative_length = self.model.lengths[id] as f64 / self.average_length;
        (frequency > 0.0).then(|| frequency / (frequency + k1 * (1.0 - b + b * relative_length)))
    }

    fn saturations(&self, holders: &'a Occurrences) -> impl Iterator<Item = (&'a DocId, f64)> {
        (holders.iter())
            .filter_map(|(id, found)| Some((id, self.saturation(id, self.frequency(found))?)))
    }

    fn each(&self, words: &[Word]) -> Vec<Scores<'a>> {
        let score = |word: &Word| {
            let holders = self.occurrences(&word.term);
            let weight = self.weight(holders.len());
            self.saturations(holders)
                .map(|(id, s)| (id, weight * s))
                .collect()
        };
        words.iter().map(score).collect()
    }

    fn at_least(&self, count: u32, words: &[Word]) -> Option<Scores<'a>> {
        let mut distinct: BTreeMap<&str, Scores<'a>> = BTreeMap::new();
        for (word, scores) in words.iter().zip(self.each(words)) {
            let total = distinct.entry(&word.term).or_default();
            for (id, score) in scores {
                *total.entry(id).or_default() += score;
            }
        }
        sum(distinct.into_values().collect(), count as usize)
    }

    fn phrase(&self, mut words: Vec<Word>, slop: u32) -> Option<Scores<'a>> {
        words.retain(|word| !word.stacked);
        let lists: Vec<_> = words
            .iter()
            .map(|word| self.occurrences(&word.term))
            .collect();
        let weight: f64 = lists.iter().map(|list| self.weight(list.len())).sum();
        let score = |id: &'a DocId| {
            let found: Vec<_> = lists
                .iter()
                .map(|list| list.get(id))
                .collect::<Option<_>>()?;
            let starts = found[0]
                .iter()
                .filter(|start| continues(start, &found[1..], slop));
            let cap = found.iter().map(|found| self.frequency(*found));
            let frequency = cap.fold(self.frequency(starts), f64::min);
            Some((id, weight * self.saturation(id, frequency)?))
        };
        Some(lists.first()?.keys().filter_map(score).collect())
    }

    fn prefix(&self, text: &str) -> Option<Scores<'a>> {
        let mut words = self.model.analyzer.words(text);
        let last = words.pop()?;
        let typed = Analyzer::default().words(text).pop()?.term;
        let mut parts = self.each(&words);
        parts.push(self.expansion(|term| {
            let exact = term == last.term;
            let length = term.chars().count();
            let may_be_stem = self.model.analyzer.language().is_some()
                && typed.starts_with(term)
                && length >= 3
                && 2 * length >= typed.chars().count();
            (exact || term.starts_with(&typed))
                .then_some(u8::from(!exact))
                .or(may_be_stem.then_some(2))
        }));
        sum(parts, 1)
    }

    fn expansion(&self, distance: impl Fn(&str) -> Option<u8>) -> Scores<'a> {
        let terms = self.model.terms.iter();
        let near: Vec<_> = terms
            .filter_map(|(term, holders)| Some((distance(term)?, holders)))
            .collect();
        let holders: BTreeSet<_> = near
            .iter()
            .flat_map(|(_, holders)| holders.keys())
            .collect();
        let weight = self.weight(holders.len());
        let mut best = Scores::new();
        for (distance, holders) in near {
            for (id, s) in self.saturations(holders) {
                let score = best.entry(id).or_default();
                *score = score.max(weight * (1.0 + s) / f64::from(2 << distance));
            }
        }
        best
    }

    fn boolean(&self, parts: [&'a Vec<Query>; 3], at_least: u32) -> Option<Scores<'a>> {
        let [required, optional, excluded]: [Vec<_>; 3] =
            parts.map(|parts| parts.iter().filter_map(|part| self.scores(part)).collect());
        if required.is_empty() && optional.is_empty() && excluded.is_empty() {
            return None;
        }
        let needed = (at_least as usize).max(usize::from(required.is_empty()));
        let candidates = required.iter().chain(&optional).flat_map(Scores::keys);
        let score = |id: &'a DocId| {
            let matching =
                |parts: &[Scores<'a>]| parts.iter().filter(|p| p.contains_key(id)).count();
            let matches = matching(&required) == required.len()
                && matching(&optional) >= needed
                && matching(&excluded) == 0;
            let scores = required
                .iter()
                .chain(&optional)
                .filter_map(|part| part.get(id));
            matches.then(|| (id, scores.sum()))
        };
        let candidates: BTreeSet<_> = candidates.copied().collect();
        Some(candidates.into_iter().filter_map(score).collect())
    }
}

fn without_stop_words(mut words: Vec<Word>) -> Vec<Word> {
    if words.iter().any(|word| !word.stop) {
        words.retain(|word| !word.stop);
    }
    words
}

/// The documents that match at least `count` of the parts.
fn sum(parts: Vec<Scores<'_>>, count: usize) -> Option<Scores<'_>> {
    parts.first()?;
    let mut totals: BTreeMap<_, (usize, f64)> = BTreeMap::new();
    for (id, score) in parts.into_iter().flatten() {
        let (matched, total) = totals.entry(id).or_default();
        *matched += 1;
        *total += score;
    }
    totals.retain(|_, (matched, _)| *matched >= count);
    Some(
        totals
            .into_iter()
            .map(|(id, (_, total))| (id, total))
            .collect(),
    )
}

/// Whether the remaining words follow `previous`, with at most `slop` others among them.
fn continues(previous: &Occurrence, remaining: &[&Vec<Occurrence>], slop: u32) -> bool {
    let Some((next, remaining)) = remaining.split_first() else {
        return true;
    };
    (next.iter())
        .filter(|next| next.member == previous.member && next.position > previous.position)
        .any(|next| {
            let left = slop.checked_sub(next.position - previous.position - 1);
            left.is_some_and(|left| continues(next, remaining, left))
        })
}

/// Insertions, deletions, substitutions and swaps of neighbours, none editing a character twice.
fn edits(left: &str, right: &str) -> u8 {
    let [left, right] = [left, right].map(|word| word.chars().collect::<Vec<_>>());
    let mut table = vec![vec![0; right.len() + 1]; left.len() + 1];
    for i in 0..=left.len() {
        for j in 0..=right.len() {
            if i == 0 || j == 0 {
                table[i][j] = i + j;
                continue;
            }
            let substituted = table[i - 1][j - 1] + usize::from(left[i - 1] != right[j - 1]);
            table[i][j] = substituted.min(table[i - 1][j].min(table[i][j - 1]) + 1);
            if i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1] {
                table[i][j] = table[i][j].min(table[i - 2][j - 2] + 1);
            }
        }
    }
    table[left.len()][right.len()] as u8
}
