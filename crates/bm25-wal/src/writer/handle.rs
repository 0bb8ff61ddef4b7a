//! A write from beginning to end, and the other things that a caller asks of a writer.

use std::sync::Arc;

use bm25_core::DocId;
use wal_framing::group::SubmitError;

use super::commit::{Landed, Reply};
use super::engine::Engine;
use super::request::{Patience, Request};
use super::scheduler::{Job, Scheduler};
use crate::format::record::Key;
use crate::outcome::{Failure, settle};
use crate::store::directory::Directory;
use crate::store::image::Image;
use crate::store::ledger::Precedent;
use crate::store::view::View;
use crate::sync::{Mutex, lock};
use crate::{Batch, Commit, Error, MutationError, Options, Recovery, Result, Token};

pub(crate) struct Writer {
    scheduler: Arc<Scheduler>,
    /// Held throughout closing, so that a second caller returns only once the lock is released.
    is_closed: Mutex<bool>,
}

impl Writer {
    pub(crate) fn open(directory: Directory, options: Options) -> Result<Self> {
        Ok(Self {
            scheduler: Scheduler::new(Engine::open(directory, options)?),
            is_closed: Mutex::new(false),
        })
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.scheduler.engine
    }

    pub(crate) fn view(&self) -> &Arc<View> {
        &self.engine().view
    }

    pub(crate) fn write(&self, batch: &Batch) -> Result<Commit, MutationError> {
        let view = self.view();
        let token = batch.token.clone().unwrap_or_else(|| view.new_token());
        let reply = self.attempt(batch, &token);
        let ending = reply
            .as_ref()
            .map(|landed| landed.commit.clone())
            .map_err(Failure::clone);
        let outcome = settle(&token, ending, || {
            let landed = reply.as_ref().ok();
            let sequence = landed.map_or_else(|| view.sequence(), |landed| landed.commit.sequence);
            let ids = || {
                landed
                    .and_then(Landed::logged_ids)
                    .or_else(|| named_ids(batch))
            };
            view.invalidators.run(sequence, ids)
        });
        drop(reply);
        self.scheduler.after_write();
        outcome
    }

    fn attempt(&self, batch: &Batch, token: &Token) -> Reply {
        let Engine {
            view,
            settings,
            options,
            ..
        } = self.engine();
        let request =
            Request::new(batch, token, view, settings, options).map_err(Failure::Absent)?;
        let (key, digest) = (request.flight.key, request.digest);
        match self.submit(request) {
            Err(Failure::Absent(cause)) if batch.token.is_some() => {
                self.defer_to_other_attempts(token, key, digest, cause)
            }
            reply => reply,
        }
    }

    fn submit(&self, request: Request) -> Reply {
        let patience: Patience = request.patience.clone();
        let ready = patience
            .check()
            .and_then(|()| self.scheduler.wait_for_room(&patience));
        ready.map_err(Failure::Absent)?;
        let is_cancelled = || patience.is_cancelled();
        let is_cancelled = patience
            .cancellation
            .as_ref()
            .map(|_| &is_cancelled as &dyn Fn() -> bool);
        let engine = self.engine();
        let submitted = engine
            .state
            .submit_until(request, patience.deadline, is_cancelled);
        submitted.map_err(|error| match error {
            SubmitError::QueueFull => Failure::Absent(Error::QueueFull {
                limit: engine.options.queue_limit,
            }),
            SubmitError::Expired => Failure::Absent(Error::DeadlinePassed),
            SubmitError::Cancelled => Failure::Absent(Error::Cancelled),
            SubmitError::NoThread => Failure::Absent(Error::NoThread),
            SubmitError::InFlight => Failure::Unknown(Error::DeadlinePassed),
            other if other.reached_committer() => Failure::Unknown(Error::Poisoned),
            _ => Failure::Absent(Error::Poisoned),
        })?
    }

    /// "Nothing was committed" must hold of the token, not only of this attempt with it.
    fn defer_to_other_attempts(&self, token: &Token, key: Key, digest: u64, cause: Error) -> Reply {
        let sequence = self.view().sequence();
        let ledger = self.view().ledger();
        match ledger.precedent(token, digest, sequence) {
            Ok(Precedent::Committed(sequence)) => Ok(Landed::repeated(token, sequence)),
            Ok(Precedent::InDoubt) => Err(Failure::Unknown(Error::TokenInDoubt)),
            Ok(Precedent::None) if ledger.is_in_flight(key) => {
                Err(Failure::Unknown(Error::TokenInDoubt))
            }
            _ => Err(Failure::Absent(cause)),
        }
    }

    pub(crate) fn checkpoint(&self) -> Result<()> {
        self.engine().checkpoint()?;
        self.scheduler.after_checkpoint();
        Ok(())
    }

    pub(crate) fn compact(&self) -> Result<()> {
        self.engine().compact()?;
        self.scheduler.forget_failure(Job::Merge);
        self.scheduler.after_checkpoint();
        Ok(())
    }

    pub(crate) fn prune_tokens(&self, sequence: u64) -> Result<()> {
        self.engine().prune_tokens(sequence)?;
        self.scheduler.after_checkpoint();
        Ok(())
    }

    pub(crate) fn image(&self) -> Result<Image> {
        self.engine().image()
    }

    pub(crate) fn recover(&self) -> Result<Recovery> {
        let Some(advance) = self.engine().recover()? else {
            return Ok(Recovery {
                writable: true,
                ..Recovery::default()
            });
        };
        self.scheduler.forget_failure(Job::Checkpoint);
        self.scheduler.forget_failure(Job::Merge);
        let report = lock(&self.view().recovery).clone();
        self.view().invalidators.run_for(advance)?;
        self.engine().state()?.healthy_lock()?;
        Ok(report)
    }

    pub(crate) fn background_error(&self) -> Option<Error> {
        let late_failure = lock(&self.view().late_failure).take();
        late_failure.or_else(|| self.scheduler.failure())
    }

    pub(crate) fn close(&self) -> Result<()> {
        let mut is_closed = lock(&self.is_closed);
        if std::mem::replace(&mut *is_closed, true) {
            return Ok(());
        }
        let engine = self.engine();
        engine.begin_closing();
        self.scheduler.stop();
        let _merging = engine.stop_merging();
        let mut checkpointed = Ok(());
        if engine.options.checkpoint_on_close {
            checkpointed = engine.checkpoint().and_then(|()| {
                self.scheduler.forget_failure(Job::Checkpoint);
                engine.merge_before_closing()
            });
        }
        checkpointed.and(engine.finish_closing())?;
        self.background_error().map_or(Ok(()), Err)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if let Err(error) = self.close() {
            tracing::error!(%error, "closing the index failed");
        }
    }
}

/// The ids that a batch changes, unless a filter hides some.
fn named_ids(batch: &Batch) -> Option<Vec<DocId>> {
    let ids = batch.changes.iter().map(|change| change.id().clone());
    batch.filters.is_empty().then(|| ids.collect())
}
