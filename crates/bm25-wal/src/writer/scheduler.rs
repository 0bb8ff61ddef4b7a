//! When checkpoints, merges and seals run, on which thread, and how writes wait for them.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use bm25_core::raw::{Pace, Seal};

use super::engine::Engine;
use super::request::Patience;
use crate::sync::{Condvar, Mutex, MutexGuard, lock};
use crate::{Error, Maintenance, Result};

/// About one memtable. Each time the log grows by this much, there may be work to do.
const STEP_BYTES: u64 = 256 << 10;
/// Under large batches a checkpoint comes within this time, and merges in memory would be wasted.
const MEMORY_MERGE_DELAY: Duration = Duration::from_millis(200);
/// A cancellation has no way to wake a write that waits for room.
const CANCELLATION_POLL: Duration = Duration::from_millis(10);

/// Each has its own thread, so that a long merge never holds up a checkpoint.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Job {
    Checkpoint,
    Merge,
    /// Seals a full memtable while the next one fills.
    Seal,
}

#[derive(Default)]
struct Lane {
    thread: Option<JoinHandle<()>>,
    is_wanted: bool,
    rounds: u64,
    /// Of the last round.
    failure: Option<Error>,
}

#[derive(Default)]
struct Lanes {
    checkpoint: Lane,
    merge: Lane,
    seal: Lane,
    is_stopping: bool,
}

impl Lanes {
    fn of(&mut self, job: Job) -> &mut Lane {
        match job {
            Job::Checkpoint => &mut self.checkpoint,
            Job::Merge => &mut self.merge,
            Job::Seal => &mut self.seal,
        }
    }
}

pub(crate) struct Scheduler {
    pub(crate) engine: Engine,
    lanes: Mutex<Lanes>,
    changed: Condvar,
    /// Identifies the step that the log was in when work was last asked for.
    last_step: AtomicU64,
}

impl Scheduler {
    pub(crate) fn new(engine: Engine) -> Arc<Self> {
        Arc::new(Self {
            engine,
            lanes: Mutex::default(),
            changed: Condvar::new(),
            last_step: AtomicU64::new(0),
        })
    }

    /// Nearly every call returns without taking a lock.
    pub(crate) fn after_write(self: &Arc<Self>) {
        let published = self.engine.view.published.load();
        let steps =
            published.tail.cost_bytes() / STEP_BYTES.min(self.engine.options.checkpoint_bytes);
        let step = published.checkpoint_sequence.rotate_left(24) ^ steps;
        let is_seal_due = Seal::due(&published.snapshot).is_some();
        drop(published);
        if is_seal_due {
            self.request(Job::Seal);
        }
        if steps > 0 && self.last_step.swap(step, Ordering::Relaxed) != step {
            self.request(Job::Checkpoint);
        }
    }

    /// Takes note of a checkpoint that the caller made.
    pub(crate) fn after_checkpoint(self: &Arc<Self>) {
        lock(&self.lanes).checkpoint.failure = None;
        self.changed.notify_all();
        self.request_merge_if_due();
    }

    fn request_merge_if_due(self: &Arc<Self>) {
        if self.engine.is_merge_due() {
            self.request(Job::Merge);
        }
    }

    fn is_log_full(&self) -> bool {
        let cost_bytes = self.engine.view.published.load().tail.cost_bytes();
        cost_bytes / 2 >= self.engine.options.checkpoint_bytes
    }

    /// Back-pressure: holds a write while the log is at its limit.
    pub(crate) fn wait_for_room(self: &Arc<Self>, patience: &Patience) -> Result<()> {
        while self.is_log_full() {
            let rounds = lock(&self.lanes).checkpoint.rounds;
            self.request(Job::Checkpoint);
            let mut lanes = lock(&self.lanes);
            while lanes.checkpoint.rounds == rounds && self.is_log_full() {
                if lanes.is_stopping {
                    return Err(Error::Closed);
                }
                patience.check()?;
                let left = patience
                    .deadline
                    .map(|at| at.saturating_duration_since(Instant::now()));
                let pause = CANCELLATION_POLL.min(left.unwrap_or(CANCELLATION_POLL));
                let woken = self.changed.wait_timeout(lanes, pause);
                lanes = woken.unwrap_or_else(PoisonError::into_inner).0;
            }
            match lanes
                .checkpoint
                .failure
                .clone()
                .filter(|_| self.is_log_full())
            {
                Some(cause @ (Error::LogFailed { .. } | Error::Closed)) => return Err(cause),
                Some(cause) => {
                    return Err(Error::Backlog {
                        cause: cause.into(),
                    });
                }
                None => {}
            }
        }
        Ok(())
    }

    fn request(self: &Arc<Self>, job: Job) {
        let mut lanes = lock(&self.lanes);
        if lanes.is_stopping {
            return;
        }
        let lane = lanes.of(job);
        if self.engine.options.maintenance == Maintenance::Background && lane.thread.is_none() {
            let scheduler = self.clone();
            let builder = thread::Builder::new().name(format!("bm25-{job:?}").to_lowercase());
            lane.thread = builder.spawn(move || scheduler.serve(job)).ok();
        }
        if lane.thread.is_some() {
            lane.is_wanted = true;
            self.changed.notify_all();
        } else {
            drop(lanes);
            self.run(job);
        }
    }

    fn serve(self: &Arc<Self>, job: Job) {
        let mut lanes = lock(&self.lanes);
        while !lanes.is_stopping {
            if lanes.of(job).is_wanted {
                if matches!(job, Job::Checkpoint) && self.engine.pace() == Pace::Lazy {
                    lanes = self.pause_unless_checkpoint_is_due(lanes);
                }
                lanes.of(job).is_wanted = false;
                drop(lanes);
                self.run(job);
                lanes = lock(&self.lanes);
            } else {
                lanes = self.wait(lanes);
            }
        }
    }

    fn pause_unless_checkpoint_is_due<'a>(
        &self,
        lanes: MutexGuard<'a, Lanes>,
    ) -> MutexGuard<'a, Lanes> {
        let can_wait = |lanes: &mut Lanes| !lanes.is_stopping && !self.engine.is_checkpoint_due();
        let woken = self
            .changed
            .wait_timeout_while(lanes, MEMORY_MERGE_DELAY, can_wait);
        woken.unwrap_or_else(PoisonError::into_inner).0
    }

    fn wait<'a>(&self, lanes: MutexGuard<'a, Lanes>) -> MutexGuard<'a, Lanes> {
        self.changed
            .wait(lanes)
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn run(self: &Arc<Self>, job: Job) {
        let engine = &self.engine;
        let is_checkpoint = matches!(job, Job::Checkpoint) && engine.is_checkpoint_due();
        let work = || match job {
            Job::Checkpoint if is_checkpoint => {
                engine.checkpoint()?;
                self.after_checkpoint();
                engine.relieve_crowding(&|| engine.is_closing())
            }
            Job::Checkpoint => {
                engine.merge_in_memory()?;
                // The pace may have changed. A merge that failed waits for a checkpoint instead.
                let has_failed = lock(&self.lanes).merge.failure.is_some();
                if !has_failed {
                    self.request_merge_if_due();
                }
                Ok(())
            }
            Job::Merge => engine.merge_as_due(),
            Job::Seal => {
                let seal = Seal::due(&engine.view.published.load().snapshot);
                seal.into_iter().for_each(Seal::run);
                Ok(())
            }
        };
        // Writes that wait for this round must hear of its end, however it ends.
        let result = panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Error::Poisoned));
        if let Err(error) = &result {
            tracing::error!(?job, %error, "background work failed");
        }
        let mut lanes = lock(&self.lanes);
        let lane = lanes.of(job);
        lane.rounds += 1;
        lane.failure = result.err();
        self.changed.notify_all();
    }

    pub(crate) fn failure(&self) -> Option<Error> {
        let lanes = lock(&self.lanes);
        lanes
            .checkpoint
            .failure
            .clone()
            .or_else(|| lanes.merge.failure.clone())
    }

    pub(crate) fn forget_failure(&self, job: Job) {
        lock(&self.lanes).of(job).failure = None;
    }

    /// Waits for the threads to end. Nothing is scheduled afterwards.
    pub(crate) fn stop(&self) {
        let mut lanes = lock(&self.lanes);
        lanes.is_stopping = true;
        let threads =
            [Job::Checkpoint, Job::Merge, Job::Seal].map(|job| lanes.of(job).thread.take());
        drop(lanes);
        self.changed.notify_all();
        for thread in threads.into_iter().flatten() {
            let _panics_are_caught_in_run = thread.join();
        }
    }
}
