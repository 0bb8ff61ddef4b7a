//! Publication, under schedules that `shuttle` chooses. All but the primitives is the real index.

use std::sync::Arc;

use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::{Config, Runner, thread};
use wal_framing::sim::{SimDisk, Survival};

use crate::{Batch, Bm25, Index, Maintenance, Resolution, Token};

const SCHEDULES: usize = 300;

fn explore(scenario: fn()) {
    let mut config = Config::new();
    config.stack_size = 1 << 20;
    config.failure_persistence = shuttle::FailurePersistence::Print;
    Runner::new(RandomScheduler::new_from_seed(1, SCHEDULES), config.clone()).run(scenario);
    Runner::new(PctScheduler::new_from_seed(2, 3, SCHEDULES), config).run(scenario);
}

fn open(disk: &SimDisk) -> Index {
    let options = Index::options().maintenance(Maintenance::Inline);
    options.open_on(Arc::new(disk.clone()), "/index").unwrap()
}

fn spawn<T: Send + 'static>(
    index: &Index,
    work: impl FnOnce(Index) -> T + Send + 'static,
) -> thread::JoinHandle<T> {
    let index = index.clone();
    thread::spawn(move || work(index))
}

#[test]
fn every_snapshot_is_one_point_in_the_history() {
    explore(|| {
        let disk = SimDisk::new(0);
        let index = open(&disk);
        let write_twice = |writer: u64| {
            move |index: Index| {
                for id in [writer, writer + 1] {
                    let mut batch = Batch::new();
                    batch
                        .add(id, "fox")
                        .add(id + 100, "fox")
                        .add("replaced", "owl");
                    let commit = index.write(&batch).unwrap();
                    assert!(index.contains(id).unwrap() && index.sequence() >= commit.sequence);
                }
            }
        };
        let threads = [
            spawn(&index, write_twice(10)),
            spawn(&index, write_twice(20)),
            spawn(&index, |index| {
                index.checkpoint().unwrap();
                index.compact().unwrap();
            }),
            spawn(&index, |index| index.set_bm25(Bm25::default())),
        ];
        let mut last_seen = 0;
        for _ in 0..12 {
            let snapshot = index.snapshot();
            assert!(snapshot.sequence() >= last_seen);
            last_seen = snapshot.sequence();
            assert_eq!(snapshot.count("fox").unwrap(), 2 * last_seen);
            assert_eq!(snapshot.count("owl").unwrap(), last_seen.min(1));
            let survivor = open(&disk.after_power_cut(Survival::Nothing));
            assert!(
                survivor.sequence() >= last_seen,
                "shown before it was durable"
            );
            if last_seen == 4 {
                break;
            }
        }
        threads
            .into_iter()
            .for_each(|thread| thread.join().unwrap());
        assert_eq!((index.sequence(), index.len()), (4, 9));
    });
}

#[test]
fn racing_writes_with_one_token_apply_once() {
    explore(|| {
        let index = open(&SimDisk::new(0));
        let token = Token::new("once").unwrap();
        let write =
            |token: Token| move |index: Index| index.write(Batch::new().add(1, "fox").token(token));
        let writers = [(); 2].map(|()| spawn(&index, write(token.clone())));
        let checkpoint = spawn(&index, |index| index.checkpoint().unwrap());
        if let Resolution::Committed { sequence } = index.resolve(&token).unwrap() {
            assert!(sequence == 1 && index.contains(1).unwrap());
        }
        let [first, second] = writers.map(|writer| writer.join().unwrap().unwrap());
        checkpoint.join().unwrap();
        assert_ne!(first.repeated, second.repeated);
        assert_eq!(
            (first.sequence, second.sequence, index.sequence()),
            (1, 1, 1)
        );
    });
}
