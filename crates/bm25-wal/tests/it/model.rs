//! Random histories rank as a naive exhaustive BM25 does, with the score bits of a fresh index.

use bm25_model::{Generator, Model};
use bm25_wal::{Batch, Change, Filter, Index, MemoryIndex};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use wal_framing::sim::{SimDisk, Survival};

use crate::support::{documents, inline, try_open};

#[derive(Clone, Copy, Debug)]
enum Step {
    Write { changes: usize },
    RemoveByFilter,
    Checkpoint,
    Compact,
    Reopen,
    PowerCut(u64),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        10 => (1..6usize).prop_map(|changes| Step::Write { changes }),
        1 => (100..400usize).prop_map(|changes| Step::Write { changes }),
        1 => Just(Step::RemoveByFilter),
        3 => Just(Step::Checkpoint),
        1 => Just(Step::Compact),
        1 => Just(Step::Reopen),
        2 => any::<u64>().prop_map(Step::PowerCut),
    ]
}

fn compare(index: &Index, model: &Model, generator: &mut Generator) {
    assert_eq!(&documents(index), model.documents());
    let mut fresh = MemoryIndex::new();
    let live = model
        .documents()
        .iter()
        .map(|(id, document)| Change::Add(id.clone(), document.clone()));
    fresh.write(&live.collect::<Vec<_>>()).unwrap();
    for k in [1, 5, 1000] {
        let request = generator.request();
        let hits = index.search(request.search(), k).unwrap();
        model.assert_hits(&request, 0, k, &hits);
        let bits = |hits: Vec<bm25_wal::Hit>| -> Vec<_> {
            hits.into_iter()
                .map(|hit| (hit.id, hit.score.to_bits()))
                .collect()
        };
        assert_eq!(bits(hits), bits(fresh.search(request.search(), k).unwrap()));
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(25),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn history_never_shows_in_a_score(
        seed: u64,
        ids in 5..300u64,
        checkpoint_bytes in prop_oneof![Just(2_000u64), Just(8 << 20)],
        steps in prop::collection::vec(step(), 1..40),
    ) {
        let options = inline().checkpoint_bytes(checkpoint_bytes);
        let (mut generator, mut model) = (Generator::new(seed, ids), Model::default());
        let mut disk = SimDisk::new(seed);
        let mut index = try_open(&options, &disk).unwrap();
        // With this one live, no generated filter names an unknown attribute.
        let anchor = Change::Add("anchor".into(), generator.document_with_every_attribute());
        model.apply(&anchor);
        index.write(Batch::new().push(anchor)).unwrap();

        for step in steps {
            match step {
                Step::Write { changes } => {
                    let changes: Vec<_> = (0..changes).map(|_| generator.change()).collect();
                    changes.iter().for_each(|change| model.apply(change));
                    index.write(&Batch::from_iter(changes)).unwrap();
                }
                Step::RemoveByFilter => {
                    let filter = generator.filter(2).and(!Filter::ids(["anchor"]));
                    let doomed: Vec<_> = model.documents().iter()
                        .filter(|(id, document)| filter.matches(id, document))
                        .map(|(id, _)| Change::Remove(id.clone()))
                        .collect();
                    doomed.iter().for_each(|change| model.apply(change));
                    let commit = index.write(Batch::new().remove_matching(filter)).unwrap();
                    assert_eq!(commit.removed_by_filter, doomed.len() as u64);
                }
                Step::Checkpoint => index.checkpoint().unwrap(),
                Step::Compact => index.compact().unwrap(),
                Step::Reopen => {
                    index.close().unwrap();
                    index = try_open(&options, &disk).unwrap();
                }
                Step::PowerCut(seed) => {
                    disk = disk.after_power_cut(Survival::Random(seed));
                    index = try_open(&options, &disk).unwrap();
                }
            }
            compare(&index, &model, &mut generator);
        }
        assert!(index.background_error().is_none());
    }
}
