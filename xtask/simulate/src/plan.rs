//! A workload as data, drawn from a seed or from a fuzzer's bytes.

use std::io::ErrorKind;

use arbitrary::{Arbitrary, Result, Unstructured};

const MOST_STEPS: usize = 60;
/// No workload logs this much, so its writes never start a checkpoint themselves.
const UNREACHED_BYTES: u64 = 1 << 20;
/// A fuzzer learns more from many workloads than from every moment of a few.
const FUZZED_CRASH_ODDS: u32 = 32;

/// The settings and steps of one workload.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) seed: u64,
    pub(crate) checkpoint_bytes: u64,
    pub(crate) checkpoints_on_close: bool,
    /// Checkpoints and merges run beside the writes.
    pub(crate) has_background: bool,
    /// One moment in this many gets a crash.
    pub(crate) crash_odds: u32,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Write {
        changes: usize,
    },
    /// Writes the last batch again, with its token.
    Retry,
    /// Several batches that share one sync, as concurrent writers make them.
    WriteGroup {
        batches: usize,
    },
    Checkpoint,
    Compact,
    Recover,
    Reopen,
    /// Catches a read-only handle up.
    Follow,
    /// Goes on from a crash in the middle of the step before.
    Crash,
    FailLogSync,
    FailCall {
        calls_ahead: u64,
        kind: ErrorKind,
    },
    LimitSpace {
        free_bytes: u64,
    },
    FreeSpace,
    ShortWrites,
    EvictCache,
}

impl Plan {
    /// The workload that this seed stands for.
    pub fn from_seed(seed: u64) -> Result<Self> {
        let mut bytes = [0; 4 * MOST_STEPS];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        Ok(Self {
            crash_odds: 1,
            ..Unstructured::new(&bytes).arbitrary()?
        })
    }
}

impl Arbitrary<'_> for Plan {
    fn arbitrary(input: &mut Unstructured<'_>) -> Result<Self> {
        let has_background = input.ratio(1, 3)?;
        let checkpoint_bytes = *input.choose(&[1, 1500, 6000, 30_000, UNREACHED_BYTES])?;
        let mut plan = Self {
            seed: input.arbitrary()?,
            checkpoint_bytes: if has_background {
                UNREACHED_BYTES
            } else {
                checkpoint_bytes
            },
            has_background,
            crash_odds: FUZZED_CRASH_ODDS,
            checkpoints_on_close: input.arbitrary()?,
            steps: Vec::new(),
        };
        while !input.is_empty() && plan.steps.len() < MOST_STEPS {
            plan.steps.push(step(input)?);
        }
        Ok(plan)
    }
}

fn step(input: &mut Unstructured<'_>) -> Result<Step> {
    Ok(match input.int_in_range(0..=63_u8)? {
        0..28 => Step::Write {
            changes: *input.choose(&[1, 1, 1, 2, 3, 5, 8, 20])?,
        },
        28..31 => Step::Retry,
        31..34 => Step::WriteGroup {
            batches: input.int_in_range(2..=4)?,
        },
        34..37 => Step::Checkpoint,
        37 => Step::Compact,
        38..43 => Step::Recover,
        43..45 => Step::Reopen,
        45..48 => Step::Follow,
        48..52 => Step::Crash,
        52..54 => Step::FailLogSync,
        54..58 => Step::FailCall {
            calls_ahead: *input.choose(&[0, 1, 1, 2, 4, 8, 16, 24])?
                + input.int_in_range(0..=1)? * input.int_in_range(0..=15)?,
            kind: *input.choose(&[ErrorKind::Other, ErrorKind::Other, ErrorKind::StorageFull])?,
        },
        58 => Step::LimitSpace {
            free_bytes: *input.choose(&[0, 50, 300, 3000])?,
        },
        59..61 => Step::FreeSpace,
        61 => Step::ShortWrites,
        _ => Step::EvictCache,
    })
}
