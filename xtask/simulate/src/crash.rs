//! One crash: the recovery from it, crashes during that recovery, and life after it.

use std::io::ErrorKind;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bm25_model::Generator;
use bm25_wal::wal_framing::sim::{SimDisk, Survival};
use bm25_wal::{Index, Options};

use crate::knowledge::{Attempt, Knowledge};
use crate::totals::Totals;

pub(crate) const PATH: &str = "/data/index";

/// Crashes can nest this deep: one during the recovery from one during a recovery.
const DEEPEST_CRASH: u32 = 2;

/// What a workload and its crashes share.
pub(crate) struct Rig<'a> {
    pub(crate) options: Options,
    pub(crate) generator: Generator,
    pub(crate) crash_odds: u32,
    pub(crate) totals: &'a mut Totals,
}

impl Rig<'_> {
    pub(crate) fn one_in(&mut self, odds: u32) -> bool {
        self.generator.random.u32(..odds) == 0
    }

    pub(crate) fn open(&self, disk: &SimDisk) -> bm25_wal::Result<Index> {
        self.options.open_on(Arc::new(disk.clone()), PATH)
    }

    /// The disk after its process has died, mostly along with the power.
    pub(crate) fn crashed(&mut self, disk: &SimDisk) -> SimDisk {
        if self.one_in(5) {
            disk.after_kill()
        } else {
            self.without_power(disk)
        }
    }

    fn without_power(&mut self, disk: &SimDisk) -> SimDisk {
        disk.after_power_cut(Survival::Random(self.generator.random.u64(..)))
    }

    /// Crashes at each of these moments, of which `knowledge` holds.
    pub(crate) fn crash_at_each(
        &mut self,
        moments: &[(u64, SimDisk)],
        knowledge: &Knowledge,
        depth: u32,
    ) -> Result<()> {
        for (call, moment) in moments {
            if !self.one_in(self.crash_odds) {
                continue;
            }
            let disk = self.crashed(moment);
            self.totals.crashes_in_recovery += u64::from(depth > 0);
            self.survive(&disk, knowledge, depth)
                .with_context(|| format!("after a crash at call {call}"))?;
        }
        Ok(())
    }

    fn survive(&mut self, disk: &SimDisk, before: &Knowledge, depth: u32) -> Result<()> {
        let crashes_again = depth < DEEPEST_CRASH && self.one_in(12 << (2 * depth));
        if crashes_again {
            disk.record_history();
        }
        let mut knowledge = before.clone();
        let Some(index) = self.recover(disk, &mut knowledge)? else {
            return Ok(());
        };
        if crashes_again {
            self.crash_at_each(&disk.take_history(), before, depth + 1)?;
        }
        if self.one_in(16) {
            let report = self.options.check_on(Arc::new(disk.after_kill()), PATH)?;
            ensure!(report.is_sound(), "check finds damage: {:?}", report.damage);
        }

        // What this recovery showed or denied, and what is written after it, must outlast the next cut.
        if !index.recovery().writable || !(before.has_doubts() || self.one_in(4)) {
            return Ok(());
        }
        if !self.one_in(3) {
            let attempt = match before.doubt_after(index.sequence()) {
                Some(denied) => denied,
                None => Attempt::draw(&mut self.generator, 1, Some(&index))?,
            };
            disk.set_capacity(None);
            knowledge.doubt(&attempt);
            knowledge.settle(index.write(&attempt.batch())?.sequence)?;
            self.totals.acknowledged += 1;
        }
        let disk = self.without_power(disk);
        self.recover(&disk, &mut knowledge)
            .map(drop)
            .context("after a second power cut")
    }

    /// Gives nothing if the disk is too full to create the index on.
    fn recover(&mut self, disk: &SimDisk, knowledge: &mut Knowledge) -> Result<Option<Index>> {
        // Closing at the end of a check would only cost time.
        let options = self.options.clone().checkpoint_on_close(false);
        let index = match options.open_on(Arc::new(disk.clone()), PATH) {
            Err(error)
                if error.io_kind() == Some(ErrorKind::StorageFull) && knowledge.sequence() == 0 =>
            {
                return Ok(None);
            }
            opened => opened.context("the index does not open")?,
        };
        let recovery = index.recovery();
        self.totals.crashes += 1;
        self.totals.torn_tails += u64::from(recovery.cut_bytes > 0);
        self.totals.full_disk_recoveries += u64::from(!recovery.writable);
        knowledge.learn_from(&index, &mut self.generator)?;
        Ok(Some(index))
    }
}
