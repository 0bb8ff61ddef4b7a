//! Cuts the stream of changes into batches, and hands them from the reader to the writer.

use std::mem;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use bm25_wal::{Batch, Change, Language, limits};

use super::tally::Tally;
use crate::failure::{Failure, Result};
use crate::input::Place;

/// Large enough that syncs and small segments cost little. Two such batches are held at a time.
const BATCH_BYTES: usize = 8 << 20;

/// Small documents take more memory than their size says.
const BATCH_CHANGES: usize = 100_000;

/// The longest that a record from a pipe waits for others to join its batch.
const PATIENCE: Duration = Duration::from_secs(1);

/// How often a waiting writer looks at the clock and at Ctrl-C.
const POLL: Duration = Duration::from_millis(50);

/// Where batches end. Only a count gives the same batches on every run, as tokens need.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cut {
    Count(usize),
    Size { or_time: bool },
    Never,
}

#[derive(Default)]
pub(super) struct Chunk {
    pub(super) batch: Batch,
    pub(super) removals: u64,
    /// Where the last record was.
    pub(super) last: Option<Place>,
    /// The language of the index that the records were exported from.
    pub(super) language: Option<Language>,
    begun: Option<Instant>,
}

pub(super) enum Delivery {
    Chunk(Chunk),
    End(Result<Tally>),
}

pub(super) struct Sender {
    open: Arc<Mutex<Chunk>>,
    full: SyncSender<Delivery>,
    cut: Cut,
}

pub(super) struct Receiver {
    open: Arc<Mutex<Chunk>>,
    full: mpsc::Receiver<Delivery>,
    cut: Cut,
}

pub(super) fn new(cut: Cut) -> (Sender, Receiver) {
    let open = Arc::<Mutex<Chunk>>::default();
    // With no room in the channel, a full chunk waits under the lock, so none can overtake it.
    let (sender, full) = mpsc::sync_channel(0);
    let sender = Sender {
        open: open.clone(),
        full: sender,
        cut,
    };
    (sender, Receiver { open, full, cut })
}

impl Sender {
    pub(super) fn push(
        &self,
        change: Change,
        place: Option<Place>,
        language: Option<Language>,
    ) -> Result {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        open.begun.get_or_insert_with(Instant::now);
        open.removals += u64::from(matches!(change, Change::Remove(_)));
        open.language = open.language.or(language);
        open.last = place.or(open.last.take());
        let batch = open.batch.push(change);
        let is_full = match self.cut {
            Cut::Size { .. } => batch.size_bytes() >= BATCH_BYTES || batch.len() >= BATCH_CHANGES,
            _ if batch.size_bytes() > limits::BATCH_BYTES => return Err(Failure::BatchTooLarge),
            cut => cut == Cut::Count(batch.len()),
        };
        if is_full {
            let chunk = Delivery::Chunk(mem::take(&mut open));
            self.full.send(chunk).map_err(|_| Failure::Interrupted)?;
        }
        Ok(())
    }

    /// Sends the last batch, unless reading failed: a batch is whole or absent.
    pub(super) fn finish(self, ended: Result<Tally>) {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let last = mem::take(&mut *open);
        // A token stands for a commit even when there is nothing to add.
        if ended.is_ok() && (!last.batch.is_empty() || self.cut == Cut::Never) {
            let _ = self.full.send(Delivery::Chunk(last));
        }
        let _ = self.full.send(Delivery::End(ended));
    }
}

impl Receiver {
    /// What there is to do, or `None` after a short wait.
    pub(super) fn wait(&self) -> Option<Delivery> {
        match self.full.recv_timeout(POLL) {
            Ok(delivery) => Some(delivery),
            Err(RecvTimeoutError::Disconnected) => Some(Delivery::End(Err(Failure::Interrupted))),
            Err(RecvTimeoutError::Timeout) if self.cut == (Cut::Size { or_time: true }) => {
                let mut open = self.open.try_lock().ok()?;
                let is_due = open.begun?.elapsed() >= PATIENCE;
                is_due.then(|| Delivery::Chunk(mem::take(&mut open)))
            }
            Err(RecvTimeoutError::Timeout) => None,
        }
    }
}
