//! Copies of a live index.

use std::sync::Arc;

use bm25_wal::{Batch, Error, Index, Resolution, check};
use wal_framing::sim::{SimDisk, Survival};

use crate::support::*;

#[test]
fn a_backup_taken_while_writes_go_on_is_one_point_in_the_history() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    let index = Index::options()
        .checkpoint_bytes(4_000)
        .open(path("live"))
        .unwrap();
    index
        .write(adding("a0", "fox").add("b0", "fox").token(token("first")))
        .unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for step in 1..300 {
                index
                    .write(adding(format!("a{step}"), "fox").add(format!("b{step}"), "fox"))
                    .unwrap();
            }
        });
        for round in 0..6 {
            let source = if round % 2 == 0 {
                index.clone()
            } else {
                Index::open_read_only(path("live")).unwrap()
            };
            let target = path(&round.to_string());
            let sequence = source.backup(&target).unwrap();
            assert!(check(&target).unwrap().is_sound());
            let copy = Index::open(&target).unwrap();
            assert_eq!(
                (copy.sequence(), copy.count("fox").unwrap()),
                (sequence, 2 * sequence)
            );
            assert_eq!(
                copy.resolve(&token("first")).unwrap(),
                Resolution::Committed { sequence: 1 }
            );
            assert_eq!(copy.write(&Batch::new()).unwrap().sequence, sequence + 1);
        }
    });
    assert_matches!(index.backup(path("0")), Err(Error::NotEmpty { .. }));
}

#[test]
fn a_backup_is_durable_when_it_returns_and_never_opens_half_made() {
    let (_, index) = fresh();
    index.add_document(1, "fox").unwrap();
    index.checkpoint().unwrap();
    index.add_document(2, "owl").unwrap();
    let target = SimDisk::new(2);
    target.record_history();
    index.backup_on(Arc::new(target.clone()), PATH).unwrap();
    assert_eq!(ids(&after_power_cut(&target)), ["1", "2"]);
    for (call, killed) in target.take_history() {
        if let Ok(copy) = try_open(
            &inline().create(false),
            &killed.after_power_cut(Survival::Random(call)),
        ) {
            assert_eq!(ids(&copy), ["1", "2"]);
        }
    }
}

#[test]
fn damage_is_not_copied() {
    let (disk, index) = fresh();
    index.add_document(1, "unrepeatable").unwrap();
    index.close().unwrap();
    flip_in(&disk, &files(&disk, ".seg")[0], "unrepeatable");
    let copied = try_open(&inline(), &disk)
        .and_then(|index| index.backup_on(Arc::new(SimDisk::new(2)), PATH));
    assert!(copied.unwrap_err().is_damage());
}
