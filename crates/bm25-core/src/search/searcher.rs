//! Runs a search over the parts of a snapshot.

use super::admission::Admission;
use super::collect::{Collector, Hit};
use super::condition::{self, Condition};
use super::explain::{Explainer, Explanation};
use super::lower::{Lowered, lower};
use super::node::{Leaf, Node};
use super::opened::Opened;
use super::plan::{Builder, Order, Weights};
use super::request::{Bm25, Search};
use super::scorer::{Context, Found, Matches, Purpose, Scorer};
use super::statistics::Statistics;
use crate::bitmap::Bitmap;
use crate::part::Part;
use crate::postings::BLOCK;
use crate::{Analyzer, DocId, Error, Result};

/// Roughly how many nanoseconds it takes to look one document up in one list.
const LOOKUP_COST: u64 = 6;

pub(crate) struct Searcher<'a> {
    pub(crate) parts: Vec<Part<'a>>,
    pub(crate) analyzer: &'a Analyzer,
    pub(crate) bm25: Bm25,
}

/// A search that is ready to run on any part.
struct Plan<'a> {
    root: Node,
    leaves: Vec<Leaf>,
    /// Every leaf in the first part, then every leaf in the second, and so on.
    opened: Vec<Opened<'a>>,
    weights: Weights,
    condition: Option<Condition<'a>>,
}

impl<'a> Searcher<'a> {
    pub(crate) fn top(&self, search: &Search, k: usize) -> Result<Vec<Hit>> {
        let Some(plan) = self.plan(search, Purpose::Rank)?.filter(|_| k > 0) else {
            return Ok(Vec::new());
        };
        let mut collector = Collector::new(&self.parts, search.offset.saturating_add(k));
        let mut matches = Matches::new();
        for index in 0..self.parts.len() {
            self.with_part(&plan, index, Purpose::Rank, |builder, mut admission| {
                let scorer = builder.scorer(&plan.root, Order::Any)?;
                let Some(mut scorer) = scorer.filter(|scorer| scorer.bound() >= collector.floor())
                else {
                    return Ok(());
                };
                if admission.leading_cost(LOOKUP_COST * plan.leaves.len() as u64) < scorer.cost() {
                    if let Some(mut scorer) = builder.scorer(&plan.root, Order::Ascending)? {
                        rank_listed(&admission.list()?, &mut *scorer, index, &mut collector)?;
                    }
                    return Ok(());
                }
                scorer.allow_any_order();
                while scorer.next(collector.floor(), &mut matches) {
                    admission.retain(&mut matches)?;
                    collector.add(index, &matches, scorer.may_repeat())?;
                }
                Ok(())
            })?;
        }
        collector.into_hits(search.offset)
    }

    pub(crate) fn count(&self, search: &Search) -> Result<u64> {
        let Some(plan) = self.plan(search, Purpose::Count)? else {
            return Ok(0);
        };
        let (mut count, mut matches) = (0, Matches::new());
        for (index, part) in self.parts.iter().enumerate() {
            if let (Node::Word { leaf, scope }, None) = (&plan.root, &plan.condition)
                && scope.fields.is_none()
            {
                count += u64::from(self.opened(&plan, index)[*leaf].live_len(*part));
                continue;
            }
            self.with_part(&plan, index, Purpose::Count, |builder, mut admission| {
                let Some(mut scorer) = builder.scorer(&plan.root, Order::Ascending)? else {
                    return Ok(());
                };
                if scorer.prefers_marking() {
                    let mut set = Bitmap::new(part.source.documents());
                    scorer.mark(&mut set);
                    admission.narrow(&mut set)?;
                    count += u64::from(set.len());
                    return Ok(());
                }
                while scorer.next(f64::NEG_INFINITY, &mut matches) {
                    admission.retain(&mut matches)?;
                    count += matches.len as u64;
                }
                Ok(())
            })?;
        }
        Ok(count)
    }

    pub(crate) fn explain(&self, search: &Search, id: &DocId) -> Result<Option<Explanation>> {
        let Some(plan) = self.plan(search, Purpose::Rank)? else {
            return Ok(None);
        };
        for (index, part) in self.parts.iter().enumerate() {
            if let Some(doc) = part.find_live(id.borrowed())? {
                return self.with_part(&plan, index, Purpose::Rank, |builder, mut admission| {
                    let mut only = Matches::new();
                    only.fill([doc].into_iter());
                    admission.retain(&mut only)?;
                    let explainer = Explainer {
                        builder,
                        leaves: &plan.leaves,
                        doc,
                    };
                    Ok(explainer.explain(&plan.root)?.filter(|_| only.len > 0))
                });
            }
        }
        Ok(None)
    }

    pub(crate) fn statistics(&self, search: &Search) -> Result<Statistics> {
        let Lowered { leaves, .. } = lower(search, self.analyzer)?;
        let frequencies = self.frequencies(
            leaves.len(),
            &Opened::all(&self.parts, &leaves)?,
            Purpose::Rank,
        );
        let (documents, tokens) = self.totals();
        let frequencies = leaves.iter().map(Leaf::name).zip(frequencies).collect();
        let mut statistics = Statistics {
            documents,
            tokens,
            frequencies,
            ..Statistics::default()
        };
        if let Some(filter) = &search.filter {
            for name in filter.validate()? {
                statistics
                    .attributes
                    .insert(name.into(), condition::has_attribute(&self.parts, name)?);
            }
        }
        Ok(statistics)
    }

    /// None if the query has no words.
    fn plan(&self, search: &'a Search, purpose: Purpose) -> Result<Option<Plan<'a>>> {
        let Lowered { leaves, root } = lower(search, self.analyzer)?;
        // Deserialised parameters have not been through the constructor.
        let bm25 = search.bm25.unwrap_or(self.bm25);
        let bm25 = Bm25::new(bm25.k1(), bm25.b())?;
        let given = search.statistics.as_ref();
        let condition = (search.filter.as_ref())
            .map(|filter| Condition::new(filter, &self.parts, given))
            .transpose()?;
        let Some(mut root) = root else {
            return Ok(None);
        };
        let opened = Opened::all(&self.parts, &leaves)?;
        let ((documents, tokens), frequencies) = match given {
            None => (
                self.totals(),
                self.frequencies(leaves.len(), &opened, purpose),
            ),
            Some(all) => {
                let frequencies = leaves
                    .iter()
                    .map(|leaf| all.frequencies.get(&leaf.name()).copied());
                (
                    (all.documents, all.tokens),
                    frequencies
                        .collect::<Option<_>>()
                        .ok_or(Error::ForeignStatistics)?,
                )
            }
        };
        let weights = Weights::new(bm25, documents, tokens, frequencies);
        weights.sort(&mut root);
        Ok(Some(Plan {
            root,
            leaves,
            opened,
            weights,
            condition,
        }))
    }

    /// The live documents, and their summed length.
    fn totals(&self) -> (u64, u64) {
        let add = |(documents, tokens): (u64, u64), part: &Part<'_>| {
            (
                documents + part.live_documents(),
                tokens.saturating_add(part.live_tokens()),
            )
        };
        self.parts.iter().fold((0, 0), add)
    }

    /// A count uses them only to order its work, and is spared counting the removed documents.
    fn frequencies(&self, leaves: usize, opened: &[Opened<'_>], purpose: Purpose) -> Vec<u64> {
        let mut frequencies = vec![0; leaves];
        for (part, opened) in self.parts.iter().zip(opened.chunks(leaves.max(1))) {
            for (frequency, leaf) in frequencies.iter_mut().zip(opened) {
                *frequency += u64::from(match (purpose, leaf) {
                    (Purpose::Count, Opened::Term(postings)) => postings.len,
                    _ => leaf.live_len(*part),
                });
            }
        }
        frequencies
    }

    fn opened<'p>(&self, plan: &'p Plan<'a>, part: usize) -> &'p [Opened<'a>] {
        &plan.opened[part * plan.leaves.len()..][..plan.leaves.len()]
    }

    /// Runs `work` on one part, and reports any damage that its scorers met.
    fn with_part<T>(
        &self,
        plan: &Plan<'a>,
        index: usize,
        purpose: Purpose,
        work: impl FnOnce(&Builder<'_>, Admission<'_>) -> Result<T>,
    ) -> Result<T> {
        let (part, fault) = (self.parts[index], Default::default());
        let context = Context::new(
            part.source,
            plan.weights.bm25,
            plan.weights.average_length,
            purpose,
            &fault,
        )?;
        let builder = Builder {
            weights: &plan.weights,
            context: &context,
            leaves: self.opened(plan, index),
            shared_weighting: Default::default(),
        };
        let outcome = work(&builder, Admission::new(part, plan.condition.as_ref())?);
        fault.take().map_or(outcome, Err)
    }
}

/// Scores just the listed documents, for a filter that passes far fewer than the query matches.
fn rank_listed(
    listed: &Bitmap,
    scorer: &mut dyn Scorer,
    part: usize,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let (mut docs, mut matches, mut found) = (listed.iter(), Matches::new(), Found::new());
    loop {
        matches.fill(docs.by_ref().take(BLOCK));
        if matches.len == 0 {
            return Ok(());
        }
        let floor = collector.floor();
        scorer.probe(matches.docs(), floor, &mut found);
        matches.keep_found(&found);
        matches.retain(|_, score| score >= floor);
        collector.add(part, &matches, false)?;
    }
}
