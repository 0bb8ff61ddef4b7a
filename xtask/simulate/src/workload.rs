//! Carries a plan out, keeping track of what the caller is told.

use std::io::ErrorKind;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bm25_model::Generator;
use bm25_wal::fuzzing::{encode_batch, try_checkpoint};
use bm25_wal::wal_framing::sim::{Operation, SimDisk};
use bm25_wal::wal_framing::{AppendError, Expected, LogDir};
use bm25_wal::{Entry, Error, Index, Maintenance, MutationError};

use crate::background::{Background, Work};
use crate::crash::{PATH, Rig};
use crate::knowledge::{Attempt, Knowledge};
use crate::plan::{Plan, Step};
use crate::totals::Totals;

const DISTINCT_IDS: u64 = 24;

/// Runs a workload with a crash at every step of its I/O, and adds to `totals`.
///
/// An error, or a panic, means that the index broke a promise.
pub fn run(plan: &Plan, totals: &mut Totals) -> Result<()> {
    let options = Index::options()
        .maintenance(Maintenance::Inline)
        .threads(1)
        .lock_wait(Duration::ZERO)
        .checkpoint_bytes(plan.checkpoint_bytes)
        .checkpoint_on_close(plan.checkpoints_on_close);
    let mut workload = Workload {
        rig: Rig {
            options,
            generator: Generator::new(plan.seed, DISTINCT_IDS),
            crash_odds: plan.crash_odds,
            totals,
        },
        disk: SimDisk::new(plan.seed),
        index: None,
        follower: None,
        knowledge: Knowledge::default(),
        last_attempt: None,
        last_moment: None,
        has_faults: false,
        has_background: plan.has_background,
    };
    workload.disk.record_history();
    // A last reopening puts crashes after the last write too.
    for (number, &step) in plan.steps.iter().chain(&[Step::Reopen]).enumerate() {
        workload
            .step(step)
            .with_context(|| format!("in step {number}, {step:?}"))?;
    }
    Ok(())
}

struct Workload<'a> {
    rig: Rig<'a>,
    disk: SimDisk,
    index: Option<Index>,
    follower: Option<Index>,
    knowledge: Knowledge,
    last_attempt: Option<Rc<Attempt>>,
    /// One moment of the latest I/O, and what was known then.
    last_moment: Option<(SimDisk, Knowledge)>,
    /// Until a fault is planned, nothing may fail.
    has_faults: bool,
    has_background: bool,
}

impl Workload<'_> {
    fn step(&mut self, step: Step) -> Result<()> {
        let disk = self.disk.clone();
        match step {
            Step::Write { changes } => {
                self.write_new(changes)?;
                if self.has_background && self.rig.one_in(4) {
                    self.step(Step::Checkpoint)?;
                }
            }
            Step::Retry => {
                if let (Some(index), Some(attempt)) = (self.index()?, self.last_attempt.clone()) {
                    self.write(&index, attempt)?;
                }
            }
            Step::WriteGroup { batches } => self.write_group(batches)?,
            Step::Checkpoint if self.has_background => self.race(Index::checkpoint)?,
            Step::Compact if self.has_background => self.race(Index::compact)?,
            Step::Checkpoint => _ = self.maintain(Index::checkpoint)?,
            Step::Compact => _ = self.maintain(Index::compact)?,
            Step::Recover => {
                if let Some(index) = self.maintain(|index| index.recover().map(drop))? {
                    self.knowledge.learn_from(&index, &mut self.rig.generator)?;
                }
            }
            Step::Reopen => {
                self.maintain(Index::close)?;
                self.index = None;
                self.index()?;
            }
            Step::Follow => self.follow()?,
            Step::Crash => {
                if let Some((moment, knowledge)) = self.last_moment.take() {
                    let disk = self.rig.crashed(&moment);
                    self.restart_on(disk);
                    self.knowledge = knowledge;
                }
            }
            Step::FailCall { calls_ahead, kind } => {
                disk.fail_call(disk.calls() + calls_ahead, kind)
            }
            Step::LimitSpace { free_bytes } => {
                disk.set_capacity(Some(disk.used_bytes() + free_bytes))
            }
            Step::FailLogSync => disk.fail_next(Operation::Sync, ".log", ErrorKind::Other),
            Step::FreeSpace => disk.set_capacity(None),
            Step::ShortWrites => disk.set_short_writes(true),
            Step::EvictCache => disk.evict_cache(),
        }
        self.has_faults |= matches!(
            step,
            Step::FailLogSync | Step::FailCall { .. } | Step::LimitSpace { .. }
        );
        Ok(())
    }

    fn restart_on(&mut self, disk: SimDisk) {
        disk.record_history();
        (self.disk, self.index, self.follower) = (disk, None, None);
    }

    /// Crashes at every step of the I/O since the last call. All of it came before the caller
    /// learned anything that is not in `self.knowledge` yet.
    fn crash_throughout(&mut self) -> Result<()> {
        let mut moments = self.disk.take_history();
        // A plain append is a few calls, with many ways to tear. A checkpoint is dozens.
        for _ in 0..if moments.len() <= 4 { 4 } else { 1 } {
            self.rig.crash_at_each(&moments, &self.knowledge, 0)?;
        }
        if !moments.is_empty() {
            let (_, moment) = moments.swap_remove(self.rig.generator.random.usize(..moments.len()));
            self.last_moment = Some((moment, self.knowledge.clone()));
        }
        Ok(())
    }

    fn excuse(&self, error: &Error) -> Result<()> {
        ensure!(
            self.has_faults && !error.is_damage(),
            "a fault of the disk does not explain: {error}"
        );
        Ok(())
    }

    fn unless_faulty<T>(&self, result: bm25_wal::Result<T>) -> Result<Option<T>> {
        result
            .as_ref()
            .err()
            .map_or(Ok(()), |error| self.excuse(error))?;
        Ok(result.ok())
    }

    /// The writer, opened if need be, unless a fault prevents that.
    fn index(&mut self) -> Result<Option<Index>> {
        if self.index.is_none() {
            self.index = self.unless_faulty(self.rig.open(&self.disk))?;
            self.crash_throughout()?;
            if let Some(index) = &self.index {
                self.knowledge.learn_from(index, &mut self.rig.generator)?;
            }
        }
        Ok(self.index.clone())
    }

    /// Gives the writer if the work succeeded.
    fn maintain(&mut self, work: Work) -> Result<Option<Index>> {
        let Some(index) = self.index()? else {
            return Ok(None);
        };
        let done = self.unless_faulty(work(&index))?;
        self.crash_throughout()?;
        self.knowledge.check(&index, &mut self.rig.generator)?;
        Ok(done.map(|()| index))
    }

    /// Does the work in the background. Between its calls to the disk come writes, readers, and
    /// the checkpoints that a merge lets in.
    fn race(&mut self, work: Work) -> Result<()> {
        let Some(index) = self.index()? else {
            return Ok(());
        };
        let background = Background::start(&self.disk, index.clone(), work);
        while let Some(_pause) = background.next_stop() {
            self.crash_throughout()?;
            if self.rig.one_in(8) {
                self.write_new(2)?;
                self.rig.totals.racing_writes += 1;
            }
            if self.rig.one_in(3) {
                let is_done = self.unless_faulty(try_checkpoint(&index))? == Some(true);
                self.rig.totals.racing_checkpoints += u64::from(is_done);
                self.crash_throughout()?;
            }
            if self.rig.one_in(16) {
                self.follow()?;
            }
        }
        self.unless_faulty(background.finish()?)?;
        self.crash_throughout()?;
        self.knowledge.check(&index, &mut self.rig.generator)
    }

    fn write_new(&mut self, changes: usize) -> Result<()> {
        let Some(index) = self.index()? else {
            return Ok(());
        };
        // A token generated on top of a batch that a crash then takes away is from a history that
        // never was, and `resolve` rightly disowns it.
        let issuer = Some(&index).filter(|_| index.sequence() == self.knowledge.sequence());
        let attempt = Attempt::draw(&mut self.rig.generator, changes, issuer)?;
        self.write(&index, attempt)
    }

    fn write(&mut self, index: &Index, attempt: Rc<Attempt>) -> Result<()> {
        let (earlier, had_doubts) = (
            self.knowledge.sequence_of(&attempt.token),
            self.knowledge.has_doubts(),
        );
        let result = index.write(&attempt.batch());
        let is_refused = matches!(result, Err(MutationError::ConfirmedFailure { .. }));
        if is_refused || earlier.is_some() || had_doubts {
            self.knowledge.note(&attempt);
        } else {
            self.knowledge.doubt(&attempt);
        }
        self.crash_throughout()?;
        match result {
            Ok(commit) if earlier.is_some() => {
                ensure!(
                    commit.repeated && Some(commit.sequence) == earlier,
                    "a token applied twice"
                );
            }
            Ok(commit) => {
                ensure!(
                    !had_doubts,
                    "a write succeeded while an earlier one was in doubt"
                );
                ensure!(
                    commit.sequence == self.knowledge.sequence() + 1,
                    "a sequence number is out of turn"
                );
                self.knowledge.settle(commit.sequence)?;
                self.rig.totals.acknowledged += 1;
            }
            Err(MutationError::ConfirmedFailure { cause, .. }) => {
                self.excuse(&cause)?;
                self.rig.totals.refused += 1;
            }
            Err(MutationError::Indeterminate { cause, .. }) => {
                self.excuse(&cause)?;
                self.rig.totals.indeterminate += 1;
            }
            Err(other) => bail!("no invalidator is registered, and yet: {other}"),
        }
        self.last_attempt = Some(attempt);
        self.knowledge.check(index, &mut self.rig.generator)
    }

    /// Only threads make the index write a group, and they would not be repeatable. So the index
    /// is killed, and the frames that it would have written go through the log's writer directly.
    fn write_group(&mut self, batches: usize) -> Result<()> {
        if self.knowledge.sequence() == 0 || self.knowledge.has_doubts() {
            return Ok(());
        }
        self.restart_on(self.disk.after_kill());
        let log = LogDir::on(Arc::new(self.disk.clone()), PATH);
        let (mut writer, _) = log
            .recover(&log.lock(Duration::ZERO)?, Expected::default())?
            .finish()?;
        self.crash_throughout()?;

        let group = (0..batches).map(|_| Attempt::draw(&mut self.rig.generator, 3, None));
        let group = group.collect::<Result<Vec<_>>>()?;
        match writer.append(
            &group
                .iter()
                .map(|attempt| payload(attempt))
                .collect::<Vec<_>>(),
        ) {
            Ok(sequences) => {
                group
                    .iter()
                    .for_each(|attempt| self.knowledge.doubt(attempt));
                self.crash_throughout()?;
                self.rig.totals.acknowledged += batches as u64;
                self.knowledge.settle(sequences.end - 1)
            }
            Err(AppendError::NotWritten(_) | AppendError::Unavailable(_)) if self.has_faults => {
                self.crash_throughout()
            }
            Err(error) => Err(error.into()),
        }
    }

    fn follow(&mut self) -> Result<()> {
        if self.index()?.is_none() {
            return Ok(());
        }
        if self.follower.is_none() {
            let options = self.rig.options.clone().read_only(true);
            self.follower =
                self.unless_faulty(options.open_on(Arc::new(self.disk.clone()), PATH))?;
        }
        if let Some(follower) = &self.follower
            && self.unless_faulty(follower.catch_up())?.is_some()
        {
            self.knowledge
                .check(follower, &mut self.rig.generator)
                .context("in a read-only handle")?;
        }
        ensure!(
            self.disk.take_history().is_empty(),
            "a read-only handle tried to change the disk"
        );
        Ok(())
    }
}

fn payload(attempt: &Attempt) -> Vec<u8> {
    let changes = attempt.changes.iter().cloned().map(Entry::Change);
    let token = Entry::Token {
        token: attempt.token.clone(),
        digest: 0,
    };
    encode_batch(
        &changes
            .chain([token])
            .chain(attempt.metadata.clone().map(Entry::Metadata))
            .collect::<Vec<_>>(),
    )
}
