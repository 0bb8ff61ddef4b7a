//! The live documents, and where each term occurs in them.

use std::collections::BTreeMap;

use bm25_core::{Analyzer, Change, DocId, Document, Filter, Hit, Member};

use crate::score::Scorer;
use crate::{Request, filter};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Occurrence {
    pub(crate) field: String,
    /// Tells apart two texts under one field name.
    pub(crate) member: usize,
    pub(crate) position: u32,
}

pub(crate) type Occurrences = BTreeMap<DocId, Vec<Occurrence>>;

/// What an index should hold and answer.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub(crate) analyzer: Analyzer,
    pub(crate) documents: BTreeMap<DocId, Document>,
    pub(crate) lengths: BTreeMap<DocId, u64>,
    pub(crate) terms: BTreeMap<String, Occurrences>,
}

impl Model {
    /// An empty model.
    pub fn new(analyzer: Analyzer) -> Self {
        Self {
            analyzer,
            ..Self::default()
        }
    }

    /// The live documents.
    pub fn documents(&self) -> &BTreeMap<DocId, Document> {
        &self.documents
    }

    /// The sum of the live documents' lengths.
    pub fn token_count(&self) -> u64 {
        self.lengths.values().sum()
    }

    /// Adds, replaces or removes a document.
    pub fn apply(&mut self, change: &Change) {
        let (Change::Add(id, _) | Change::Remove(id)) = change;
        self.lengths.remove(id);
        if let Some(old) = self.documents.remove(id) {
            for (term, ..) in self.analyze(&old) {
                self.terms.entry(term).or_default().remove(id);
            }
        }
        let Change::Add(_, document) = change else {
            return;
        };
        let mut length = 0;
        for (term, occurrence, stacked) in self.analyze(document) {
            length += u64::from(!stacked);
            let occurrences = self.terms.entry(term).or_default();
            occurrences.entry(id.clone()).or_default().push(occurrence);
        }
        self.lengths.insert(id.clone(), length);
        self.documents.insert(id.clone(), document.clone());
    }

    fn analyze(&self, document: &Document) -> Vec<(String, Occurrence, bool)> {
        let mut terms = Vec::new();
        for (member, (field, content)) in document.members().enumerate() {
            let Member::Text(text) = content else {
                continue;
            };
            for word in self.analyzer.words(text) {
                let occurrence = Occurrence {
                    field: field.to_owned(),
                    member,
                    position: word.position,
                };
                terms.push((word.term, occurrence, word.stacked));
            }
        }
        terms
    }

    /// The ids that pass a filter, in ascending order.
    pub fn passing(&self, test: &Filter) -> impl Iterator<Item = &DocId> {
        let passing = self
            .documents
            .iter()
            .filter(|(id, document)| filter::passes(test, id, document));
        passing.map(|(id, _)| id)
    }

    /// Every match with its score, best first and then by ascending id.
    pub fn rank(&self, request: &Request) -> Vec<(DocId, f32)> {
        let passes = |id: &DocId| {
            (request.filter.iter()).all(|test| filter::passes(test, id, &self.documents[id]))
        };
        let scores = Scorer::new(self, request).scores(&request.query);
        let mut ranking: Vec<_> = (scores.into_iter().flatten())
            .filter(|(id, _)| passes(id))
            .map(|(id, score)| (id.clone(), score as f32))
            .collect();
        ranking.sort_by(|(_, left), (_, right)| right.total_cmp(left));
        ranking
    }

    /// Asserts that `hits` are the `k` after the first `offset`: the same ids in the same order,
    /// with scores that differ by no more than rounding.
    #[track_caller]
    pub fn assert_hits(&self, request: &Request, offset: usize, k: usize, hits: &[Hit]) {
        let ranking = self.rank(request);
        let mut expected = ranking.iter().skip(offset).take(k);
        let mut found = hits.iter();
        for rank in offset.. {
            let (found, expected) = match (found.next(), expected.next()) {
                (None, None) => return,
                (Some(hit), Some((id, score)))
                    if hit.id == *id && (hit.score - score).abs() <= score * f32::EPSILON =>
                {
                    continue;
                }
                different => different,
            };
            let described = |id: &DocId| {
                let score = ranking.iter().find(|(ranked, _)| ranked == id);
                format!("{score:?} in the model, {:?}", self.documents.get(id))
            };
            panic!(
                "rank {rank}: found {found:?}, expected {expected:?}\n\
                 query: {}\n{request:?}\nfound: {:?}\nexpected: {:?}",
                request.query,
                found.map(|hit| described(&hit.id)),
                expected.map(|(id, _)| described(id)),
            );
        }
    }
}
