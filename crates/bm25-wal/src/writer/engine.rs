//! A writer's shared state, and its beginning and end.
//!
//! Locks are taken in the order `merging`, `files`, `state`, and then the view's ledger. A write
//! needs only the last two, so it never waits for a checkpoint or a merge to write its file.

use std::ops::DerefMut;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use bm25_core::Settings;
use bm25_core::raw::{Pace, SegmentKey};

use super::commit::{Reply, State};
use super::startup::{self, Started};
use crate::format::manifest::LogMark;
use crate::invalidation::Advance;
use crate::store::catalog::Catalog;
use crate::store::directory::Directory;
use crate::store::view::View;
use crate::sync::{Combiner, Mutex, MutexGuard, lock};
use crate::{Error, Options, Result, Uncertainty};

pub(crate) struct Engine {
    pub(crate) directory: Directory,
    pub(crate) options: Options,
    pub(crate) settings: Settings,
    pub(crate) view: Arc<View>,
    /// Held throughout a merge of files.
    merging: Mutex<()>,
    /// How many threads are waiting for the running merge to give up.
    interruptions: AtomicUsize,
    /// Held throughout a checkpoint, and while a merge is planned or installed.
    pub(crate) files: Mutex<Files>,
    pub(crate) state: Combiner<State>,
    is_closing: AtomicBool,
    /// The pace that the writes last called for.
    is_eager: AtomicBool,
}

pub(crate) struct Files {
    pub(crate) catalog: Catalog,
    /// The inputs of the running merge.
    pub(crate) claimed: Vec<SegmentKey>,
}

impl Engine {
    pub(crate) fn open(directory: Directory, options: Options) -> Result<Self> {
        let lock = startup::lock_or_create(&directory, &options)?;
        let Started {
            catalog,
            contents,
            log,
            tokens,
            replayed,
        } = startup::start(&directory, &lock, &options, None)?;
        let view = View::new(&contents, &options, directory.storage.random_u64());
        view.restart(&contents, tokens, &replayed, doubt_about(&log));
        let settings = contents.settings.clone();
        let state = State {
            view: view.clone(),
            contents,
            log,
            lock: Some(lock),
            refuses_writes: false,
        };
        let late_view = view.clone();
        let on_late_reply = move |reply| refresh_late(&late_view, reply);
        Ok(Self {
            state: Combiner::with_late_handler(state, options.queue_limit, on_late_reply),
            files: Mutex::new(Files {
                catalog,
                claimed: Vec::new(),
            }),
            merging: Mutex::new(()),
            interruptions: AtomicUsize::new(0),
            is_closing: AtomicBool::new(false),
            is_eager: AtomicBool::new(false),
            directory,
            options,
            settings,
            view,
        })
    }

    /// Exclusive access, between two groups of writes.
    pub(crate) fn state(&self) -> Result<impl DerefMut<Target = State>> {
        self.state.lock().map_err(|_| Error::Poisoned)
    }

    pub(crate) fn wait_for_merge(&self) -> MutexGuard<'_, ()> {
        lock(&self.merging)
    }

    /// Makes the running merge give up, and keeps others from starting.
    pub(crate) fn stop_merging(&self) -> MutexGuard<'_, ()> {
        self.interruptions.fetch_add(1, Ordering::SeqCst);
        let merging = self.wait_for_merge();
        self.interruptions.fetch_sub(1, Ordering::SeqCst);
        merging
    }

    pub(crate) fn is_merge_unwanted(&self) -> bool {
        self.is_closing() || self.interruptions.load(Ordering::SeqCst) > 0
    }

    /// What the log's tail calls for or, while that is too short to tell, what it last called for.
    pub(crate) fn pace(&self) -> Pace {
        let published = self.view.published.load();
        let batches = published.snapshot.sequence - published.checkpoint_sequence;
        if let Some(pace) = published.tail.pace(batches) {
            self.is_eager.store(pace == Pace::Eager, Ordering::Relaxed);
        }
        match self.is_eager.load(Ordering::Relaxed) {
            true => Pace::Eager,
            false => Pace::Lazy,
        }
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.is_closing.load(Ordering::SeqCst)
    }

    /// Loads the index afresh if its log has failed, keeping the lock. `None` if it has not.
    pub(crate) fn recover(&self) -> Result<Option<Advance>> {
        if self.state()?.healthy_lock().is_ok() {
            return Ok(None);
        }
        let _merging = self.stop_merging();
        let mut files = lock(&self.files);
        let mut state = self.state()?;
        if state.healthy_lock().is_ok() {
            return Ok(None);
        }
        let lock = state.lock.as_ref().ok_or(Error::Closed)?;
        let shown = state.contents.sequence;
        let Started {
            catalog,
            contents,
            log,
            tokens,
            replayed,
        } = startup::start(&self.directory, lock, &self.options, Some(shown))?;
        self.view
            .restart(&contents, tokens, &replayed, doubt_about(&log));
        let advance = replayed.advance_from(shown, &contents);
        (files.catalog, state.contents, state.log) = (catalog, contents, log);
        Ok(Some(advance))
    }

    /// Refuses further writes, and tells a running merge to give up.
    pub(crate) fn begin_closing(&self) {
        self.is_closing.store(true, Ordering::SeqCst);
        if let Ok(mut state) = self.state() {
            state.refuses_writes = true;
        }
    }

    /// Records the log's end and releases the lock, which goes even if the rest fails.
    pub(crate) fn finish_closing(&self) -> Result<()> {
        let mut files = lock(&self.files);
        let mut state = self.state()?;
        let mark = LogMark {
            newest_file: state.log.file_number(),
            synced_through: state.contents.sequence,
        };
        let healthy = state.healthy_lock().map(drop);
        let marked = healthy.and_then(|()| files.catalog.commit_log_mark(&self.directory, mark));
        let closed = state.log.close();
        self.view.ledger().doubt = Some(Uncertainty::Closed);
        state.lock = None;
        marked.and(closed.map_err(Error::from))
    }
}

fn doubt_about(log: &wal_framing::Writer) -> Option<Uncertainty> {
    log.failure().map(|_| Uncertainty::LogFailed)
}

/// Runs the invalidators for a write that landed after its caller had stopped waiting.
fn refresh_late(view: &View, reply: Reply) {
    let Some(landed) = reply.ok().filter(|landed| !landed.commit.repeated) else {
        return;
    };
    let sequence = landed.commit.sequence;
    tracing::info!(sequence, "an indeterminate write has committed");
    if let Err(cause) = view.invalidators.run(sequence, || landed.logged_ids()) {
        tracing::warn!(sequence, %cause, "a late write's refresh is incomplete");
        *lock(&view.late_failure) = Some(Error::RefreshIncomplete { sequence, cause });
    }
}
