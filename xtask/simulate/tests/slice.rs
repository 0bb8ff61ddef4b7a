//! A quick slice of the simulation.

use simulate::{Plan, Totals};

fn totals_of(seeds: std::ops::Range<u64>) -> anyhow::Result<Totals> {
    let mut totals = Totals::default();
    for seed in seeds {
        simulate::run(&Plan::from_seed(seed)?, &mut totals)
            .map_err(|error| error.context(format!("seed {seed}")))?;
    }
    Ok(totals)
}

#[test]
fn no_crash_breaks_a_promise() {
    let totals = totals_of(0..8).unwrap();
    let hard_cases = [
        totals.crashes_in_recovery,
        totals.torn_tails,
        totals.full_disk_recoveries,
        totals.refused,
        totals.indeterminate,
        totals.racing_writes,
        totals.racing_checkpoints,
    ];
    assert!(hard_cases.iter().all(|&count| count > 0), "{totals}");
}

#[test]
fn a_seed_decides_everything() {
    let totals = totals_of(11..12).unwrap();
    assert!(totals.racing_writes > 0, "{totals}");
    assert_eq!(totals_of(11..12).unwrap(), totals);
}
