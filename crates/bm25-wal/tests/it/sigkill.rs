//! A real process, killed at random moments, again and again on one index.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use bm25_wal::{Batch, Index, check};

const CHILD_VARIABLE: &str = "BM25_WAL_TEST_VICTIM";
const TEST_NAME: &str = "sigkill::no_acknowledged_write_is_lost_and_no_batch_is_halved";
const PARTS: u64 = 3;

/// Batch n adds three documents, and replaces one that names n.
fn write_until_killed(path: &Path) -> ! {
    let index = Index::options()
        .checkpoint_bytes(4 << 10)
        .open(path)
        .unwrap();
    loop {
        let number = index.sequence() + 1;
        let mut batch = Batch::new();
        for part in 0..PARTS {
            batch.add(number * PARTS + part, format!("fox n{number}"));
        }
        index.write(batch.add("last", number.to_string())).unwrap();
        println!("\nacknowledged {number}");
    }
}

#[test]
fn no_acknowledged_write_is_lost_and_no_batch_is_halved() {
    if let Some(path) = std::env::var_os(CHILD_VARIABLE) {
        write_until_killed(path.as_ref());
    }
    let directory = tempfile::tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(9);
    let mut acknowledged = 0;
    for round in 0..30 {
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", TEST_NAME, "--nocapture"])
            .env(CHILD_VARIABLE, directory.path())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut numbers =
            lines.filter_map(|line| line.unwrap().strip_prefix("acknowledged ")?.parse().ok());
        // Some rounds end at once, which is during the child's recovery or before it.
        for _ in 0..if round % 4 == 3 {
            0
        } else {
            random.usize(1..60)
        } {
            acknowledged = numbers.next().expect("the child died by itself");
        }
        std::thread::sleep(Duration::from_micros(random.u64(..8_000)));
        child.kill().unwrap();
        child.wait().unwrap();
        acknowledged = numbers.fold(acknowledged, u64::max);

        // A read-only look leaves the next child a crashed index to recover.
        let index = Index::options()
            .read_only(round % 3 != 0)
            .open(directory.path())
            .unwrap();
        let sequence = index.sequence();
        assert!(sequence >= acknowledged, "{sequence} < {acknowledged}");
        assert_eq!(index.len(), sequence * PARTS + 1);
        assert_eq!(
            index.get("last").unwrap(),
            Some(sequence.to_string().into())
        );
        assert!((PARTS..(sequence + 1) * PARTS).all(|id| index.contains(id).unwrap()));
        assert_eq!(index.count(format!("n{sequence}")).unwrap(), PARTS);
    }
    assert!(check(directory.path()).unwrap().is_sound());
}
