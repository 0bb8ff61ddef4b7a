//! Kills `add` again and again on one index.

use std::collections::BTreeSet;
use std::thread;
use std::time::Duration;

use crate::sandbox::{Sandbox, numbered};

const BATCH: u64 = 7;
const ROUND_IDS: u64 = BATCH * 1000;

#[test]
fn every_acknowledged_batch_survives_and_none_is_half_there() {
    let sandbox = Sandbox::with("");
    let mut random = fastrand::Rng::with_seed(6);
    let (mut before, mut kills) = (BTreeSet::new(), 0);
    for round in 0..20 {
        let first = round * ROUND_IDS;
        sandbox.write("round.jsonl", numbered(first..first + ROUND_IDS));
        let mut add = sandbox.start(&format!("add idx round.jsonl --batch {BATCH} --json"));
        // With no line awaited, the kill lands in start-up or in the recovery from the last one.
        let awaited = random.u64(0..4) * 10;
        for _ in 0..awaited {
            assert_eq!(add.receive()["outcome"], "success");
        }
        thread::sleep(Duration::from_micros(random.u64(0..20_000)));
        add.child.kill().unwrap();
        let ran = add.finish();
        kills += u32::from(ran.status != Some(0));
        let acknowledged = (awaited + ran.stdout.matches('\n').count() as u64) * BATCH;

        let now: BTreeSet<u64> = sandbox
            .ids("idx")
            .iter()
            .map(|id| id.parse().unwrap())
            .collect();
        let added = (now.len() - before.len()) as u64;
        assert!(
            added == acknowledged || added == acknowledged + BATCH,
            "{added} of {acknowledged}"
        );
        before.extend(first..first + added);
        assert_eq!(now, before);
    }
    assert!(kills > 0);
    sandbox.run("check idx").ok();
    assert_eq!(
        sandbox.run("search idx common --count").ok().stdout.trim(),
        before.len().to_string()
    );
}
