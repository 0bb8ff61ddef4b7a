//! What a simulation went through, which shows whether it reached the hard cases.

use std::fmt;

/// Counts over any number of workloads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// Power cuts and kills that were recovered from and checked.
    pub crashes: u64,
    /// Those that struck during the recovery from another.
    pub crashes_in_recovery: u64,
    /// Recoveries that cut a torn tail.
    pub torn_tails: u64,
    /// Recoveries that the disk was too full to finish.
    pub full_disk_recoveries: u64,
    /// Writes made in the middle of a checkpoint or a merge.
    pub racing_writes: u64,
    /// Checkpoints made in the middle of a merge.
    pub racing_checkpoints: u64,
    /// Writes that succeeded.
    pub acknowledged: u64,
    /// Writes that were confirmed failures.
    pub refused: u64,
    /// Writes that were indeterminate.
    pub indeterminate: u64,
}

impl fmt::Display for Totals {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} crashes ({} during recovery, {} with a torn tail, {} on a full disk); \
             writes: {} acknowledged, {} refused, {} indeterminate; \
             {} writes during maintenance, and {} checkpoints during a merge",
            self.crashes,
            self.crashes_in_recovery,
            self.torn_tails,
            self.full_disk_recoveries,
            self.acknowledged,
            self.refused,
            self.indeterminate,
            self.racing_writes,
            self.racing_checkpoints,
        )
    }
}
