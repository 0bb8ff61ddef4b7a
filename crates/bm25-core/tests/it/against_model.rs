//! Random histories and searches, against the exhaustive model, a fresh index and shards.
//!
//! Set `PROPTEST_CASES` or `PROPTEST_RNG_SEED` to run more histories, or others.

use std::ops::RangeFrom;

use bm25_core::{Analyzer, Change, Hit, Index, Language, Query, Settings, Snapshot, Statistics};
use bm25_model::{Generator, Model, Request};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::history::{History, bits};

const SHARDS: usize = 3;
/// The id of a document that stays live, so that filters may name any attribute. It is above the
/// generated numbers, and appended documents follow it.
const KEPT: u64 = 1_000_000;
const EVERY_HIT: usize = usize::MAX;

#[derive(Clone, Copy, Debug)]
enum Step {
    Write {
        changes: usize,
    },
    Append {
        documents: usize,
    },
    RemoveShare {
        percent: u8,
    },
    Freeze,
    StartMerge,
    FinishMerges,
    /// A merge whose inputs have removals from before it began, and from while it ran.
    MergeAmidRemovals,
    Compact,
    Reopen,
    Check,
}

fn steps(largest_write: usize) -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        5 => (1..4usize).prop_map(|changes| Step::Write { changes }),
        3 => (1..largest_write).prop_map(|changes| Step::Write { changes }),
        2 => (1..largest_write).prop_map(|documents| Step::Append { documents }),
        1 => prop::sample::select(&[5, 5, 30, 50, 100]).prop_map(|percent| Step::RemoveShare { percent }),
        3 => Just(Step::Freeze),
        3 => Just(Step::StartMerge),
        2 => Just(Step::FinishMerges),
        1 => Just(Step::MergeAmidRemovals),
        1 => Just(Step::Compact),
        1 => Just(Step::Reopen),
        1 => Just(Step::Check),
    ];
    prop::collection::vec(step, 0..20)
}

fn config(cases: u32) -> Config {
    Config {
        cases,
        failure_persistence: None,
        max_shrink_time: 20_000,
        rng_seed: RngSeed::Fixed(25),
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn small_indexes_agree(seed: u64, stemmed: bool, plain: bool, steps in steps(30)) {
        let mut generator = Generator::new(seed, 60);
        generator.plain = plain;
        Run::new(generator, stemmed, 15).steps([&steps, &[Step::Check]]);
    }
}

// These are large enough for lists of many blocks, bitmaps and pruning.
proptest! {
    #![proptest_config(config(1))]

    #[test]
    fn a_large_index_of_every_kind_of_document_agrees(seed: u64, steps in steps(1000)) {
        let start = [Step::Write { changes: 15_000 }, Step::Compact, Step::Check];
        // A few removals at a time are counted from the last count, rather than anew.
        let trickle = [Step::Write { changes: 10 }; 6];
        Run::new(Generator::new(seed, 15_000), true, 40).steps([&start, &trickle, &steps, &LIVE]);
    }

    #[test]
    fn a_large_index_of_plain_text_in_id_order_agrees(seed: u64, steps in steps(1000)) {
        let mut generator = Generator::new(seed, 15_000);
        generator.plain = true;
        let start = [Step::Append { documents: 10_000 }, Step::Compact, Step::Check];
        Run::new(generator, false, 40).steps([&start, &steps, &LIVE]);
    }
}

/// Ends a history with removals in its segments and documents in its memtable.
const LIVE: [Step; 4] = [
    Step::FinishMerges,
    Step::Write { changes: 300 },
    Step::RemoveShare { percent: 5 },
    Step::Check,
];

#[test]
fn lengths_and_frequencies_past_sixteen_bits_agree() {
    let mut history = History::of(&[]);
    (0..300).for_each(|id| history.add(id, "x ".repeat(id as usize % 7) + "y x"));
    for length in [65_534, 65_535, 65_536] {
        history.add(length, "x ".repeat(length as usize - 2) + "y x");
    }
    let model = history.model.clone();
    history.in_every_form(|index| {
        for query in ["x", "y", "x y", "+x +y", "\"y x\"", "text:x", "x*"] {
            let request = Request::from(Query::parse(query).unwrap());
            for k in [2, EVERY_HIT] {
                model.assert_hits(&request, 0, k, &index.search(request.search(), k).unwrap());
            }
        }
    });
}

#[test]
fn an_index_that_merges_by_itself_agrees_on_a_large_vocabulary() {
    let (mut index, mut model) = (Index::new(), Model::default());
    let text = |id: u64, words: u64| {
        (0..words)
            .map(|n| format!("w{} ", id * 500 + n))
            .collect::<String>()
    };
    // The first document has more distinct words than any table starts with room for.
    for id in 0..60 {
        let words = if id == 0 { 70_000 } else { 4000 };
        let change = Change::Add((id % 50 + id.min(1)).into(), text(id, words).into());
        model.apply(&change);
        index.write(&[change]).unwrap();
    }
    for word in (0..70_000).step_by(997) {
        let request = Request::from(format!("w{word}").as_str());
        model.assert_hits(
            &request,
            0,
            10,
            &index.search(request.search(), 10).unwrap(),
        );
    }
}

#[test]
fn a_search_that_is_written_out_and_read_back_ranks_the_same() {
    let (mut generator, mut model) = (Generator::new(4, 50), Model::default());
    (0..50).for_each(|_| model.apply(&generator.change()));
    for _ in 0..500 {
        let request = generator.request();
        let read_back = Request {
            query: request.query.to_string().parse().unwrap(),
            filter: request
                .filter
                .as_ref()
                .map(|filter| filter.to_string().parse().unwrap()),
            ..request.clone()
        };
        assert_eq!(model.rank(&read_back), model.rank(&request), "{request:?}");
    }
}

struct Run {
    generator: Generator,
    history: History,
    searches: usize,
    new_ids: RangeFrom<u64>,
    /// Answers that a snapshot gave earlier, and must give again.
    remembered: Vec<(Snapshot, Request, Vec<Hit>)>,
}

impl Run {
    fn new(mut generator: Generator, stemmed: bool, searches: usize) -> Self {
        let analyzer = stemmed.then(|| Analyzer::for_language(Language::English));
        let mut history = History::new(analyzer.unwrap_or_default());
        history.write(&[Change::Add(
            KEPT.into(),
            generator.document_with_every_attribute(),
        )]);
        Self {
            generator,
            history,
            searches,
            new_ids: KEPT + 1..,
            remembered: Vec::new(),
        }
    }

    fn steps<const N: usize>(mut self, steps: [&[Step]; N]) {
        steps.concat().into_iter().for_each(|step| self.step(step));
    }

    fn step(&mut self, step: Step) {
        let Self {
            generator, history, ..
        } = self;
        match step {
            Step::Write { changes } => {
                history.write(&(0..changes).map(|_| generator.change()).collect::<Vec<_>>());
            }
            Step::Append { documents } => {
                let add = |id: u64| Change::Add(id.into(), generator.document());
                history.write(
                    &self
                        .new_ids
                        .by_ref()
                        .take(documents)
                        .map(add)
                        .collect::<Vec<_>>(),
                );
            }
            Step::RemoveShare { percent } => {
                let ids = history.model.documents().keys().filter(|id| **id != KEPT);
                let ids = ids.filter(|_| generator.random.u8(..100) < percent);
                history.write(&ids.cloned().map(Change::Remove).collect::<Vec<_>>());
            }
            Step::Freeze => history.freeze(),
            Step::StartMerge => history.start_merge(|| generator.random.u8(..3) > 0),
            Step::FinishMerges => history.finish_merges(),
            Step::MergeAmidRemovals => {
                let remove = Step::RemoveShare { percent: 10 };
                for step in [
                    Step::Freeze,
                    remove,
                    Step::StartMerge,
                    remove,
                    Step::FinishMerges,
                ] {
                    self.step(step);
                }
            }
            Step::Compact => history.compact(),
            Step::Reopen => history.reopen(),
            Step::Check => self.check(),
        }
        self.check_common_words();
    }

    /// Searching the same words after every step keeps any cached statistics in play.
    fn check_common_words(&mut self) {
        let request = Request::from("ba t ing 07");
        let snapshot = self.history.snapshot();
        let hits = snapshot.search(request.search(), 10).unwrap();
        self.history.model.assert_hits(&request, 0, 10, &hits);
        self.remembered.push((snapshot, request, hits));
    }

    fn check(&mut self) {
        let (snapshot, model) = (self.history.snapshot(), &self.history.model);
        check_contents(&snapshot, model, &mut self.generator);
        let [fresh] = rebuild(model, snapshot.settings());
        let shards: [_; SHARDS] = rebuild(model, snapshot.settings());
        for _ in 0..self.searches {
            let request = self.generator.request();
            let all = snapshot.search(request.search(), EVERY_HIT).unwrap();
            model.assert_hits(&request, 0, EVERY_HIT, &all);
            for index in [&snapshot, &fresh] {
                check_pages(index, &request, &all, &mut self.generator);
            }
            check_explanations(&snapshot, &request, &all, &mut self.generator);
            check_shards(&shards, &request, &all);
        }
        for (snapshot, request, hits) in self.remembered.drain(..) {
            assert_eq!(
                bits(&snapshot.search(request.search(), 10).unwrap()),
                bits(&hits)
            );
        }
    }
}

/// New indexes that share out the live documents.
fn rebuild<const N: usize>(model: &Model, settings: &Settings) -> [Snapshot; N] {
    std::array::from_fn(|shard| {
        let documents = model.documents().iter().skip(shard).step_by(N);
        let adds = documents.map(|(id, document)| Change::Add(id.clone(), document.clone()));
        let mut index = Index::with_settings(settings.clone());
        index.write(&adds.collect::<Vec<_>>()).unwrap();
        if shard == 0 {
            index.compact().unwrap();
        }
        index.snapshot()
    })
}

fn check_contents(snapshot: &Snapshot, model: &Model, generator: &mut Generator) {
    assert_eq!(snapshot.len(), model.documents().len() as u64);
    assert_eq!(snapshot.token_count(), model.token_count());
    let mut documents: Vec<_> = snapshot.documents().map(Result::unwrap).collect();
    documents.sort_by(|left, right| left.0.cmp(&right.0));
    assert!(
        documents
            .iter()
            .map(|(id, document)| (id, document))
            .eq(model.documents())
    );
    for info in snapshot.segments() {
        info.segment.verify().unwrap();
    }
    for _ in 0..5 {
        let id = generator.id();
        assert_eq!(
            snapshot.get(&id).unwrap().as_ref(),
            model.documents().get(&id)
        );
        assert_eq!(
            snapshot.contains(&id).unwrap(),
            model.documents().contains_key(&id)
        );
        let filter = generator.filter(2);
        let mut passing = snapshot.matching_ids(&filter).unwrap();
        passing.sort();
        assert!(passing.iter().eq(model.passing(&filter)), "{filter}");
        let matching = documents
            .iter()
            .take(100)
            .filter(|(id, document)| filter.matches(id, document));
        let first_hundred = passing
            .iter()
            .filter(|id| documents.get(100).is_none_or(|(end, _)| *id < end));
        assert!(matching.map(|(id, _)| id).eq(first_hundred), "{filter}");
    }
}

/// Pruning must give a slice of the full ranking, to the bit.
fn check_pages(snapshot: &Snapshot, request: &Request, all: &[Hit], generator: &mut Generator) {
    let anywhere = generator.random.usize(..=all.len());
    for (offset, k) in [(0, 0), (0, 1), (0, 10), (3, 130), (anywhere, 7)] {
        let page = snapshot.search(request.search().offset(offset), k).unwrap();
        let expected = &all[offset.min(all.len())..(offset + k).min(all.len())];
        assert_eq!(
            bits(&page),
            bits(expected),
            "{k} from {offset} of {request:?}"
        );
    }
    assert_eq!(
        snapshot.count(request.search()).unwrap(),
        all.len() as u64,
        "{request:?}"
    );
}

fn check_explanations(
    snapshot: &Snapshot,
    request: &Request,
    all: &[Hit],
    generator: &mut Generator,
) {
    let hit = generator.random.choice(all).map(|hit| hit.id.clone());
    for id in hit.into_iter().chain([generator.id()]) {
        let explained = snapshot.explain(request.search(), &id).unwrap();
        let expected = all.iter().find(|hit| hit.id == id).map(|hit| hit.score);
        assert_eq!(
            explained.map(|why| why.score),
            expected,
            "{id} in {request:?}"
        );
    }
}

fn check_shards(shards: &[Snapshot], request: &Request, all: &[Hit]) {
    let statistics = shards
        .iter()
        .map(|shard| shard.statistics(request.search()).unwrap());
    let search = request.search().statistics(statistics.sum::<Statistics>());
    let hits = shards
        .iter()
        .flat_map(|shard| shard.search(&search, 20).unwrap());
    let mut hits: Vec<_> = hits.collect();
    hits.sort_by(Hit::rank_order);
    hits.truncate(20);
    assert_eq!(
        bits(&hits),
        bits(&all[..all.len().min(20)]),
        "shards: {request:?}"
    );
}
