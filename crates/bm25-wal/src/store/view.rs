//! What every handle of one index can see without waiting for the disk.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bm25_core::Bm25;

use super::contents::{Contents, Tail};
use super::ledger::Ledger;
use super::replay::Replayed;
use super::tokens::Committed;
use crate::invalidation::Invalidators;
use crate::sync::{ArcSwap, Mutex, MutexGuard, lock};
use crate::token::Origin;
use crate::{Error, Options, Recovery, Snapshot, Token, Uncertainty};

/// One immutable state of the index.
#[derive(Clone)]
pub(crate) struct Published {
    pub(crate) snapshot: Snapshot,
    pub(crate) index_id: u64,
    pub(crate) checkpoint_sequence: u64,
    pub(crate) tail: Tail,
    pub(crate) memory_bytes: u64,
}

impl Published {
    fn of(contents: &Contents, bm25: Bm25) -> Arc<Self> {
        let mut snapshot = contents.snapshot();
        snapshot.core = snapshot.core.with_bm25(bm25);
        Arc::new(Self {
            snapshot,
            index_id: contents.index_id,
            checkpoint_sequence: contents.checkpoint_sequence,
            tail: contents.tail,
            memory_bytes: contents.writer.memory_bytes(),
        })
    }
}

pub(crate) struct View {
    pub(crate) published: ArcSwap<Published>,
    /// Held while publishing, so that setting it cannot undo a write.
    bm25: Mutex<Bm25>,
    pub(crate) invalidators: Invalidators,
    pub(crate) recovery: Mutex<Recovery>,
    /// The failed refresh of a write whose caller had stopped waiting.
    pub(crate) late_failure: Mutex<Option<Error>>,
    ledger: Mutex<Ledger>,
    next_nonce: AtomicU64,
}

impl View {
    pub(crate) fn new(contents: &Contents, options: &Options, first_nonce: u64) -> Arc<Self> {
        Arc::new(Self {
            published: ArcSwap::new(Published::of(contents, options.bm25)),
            bm25: Mutex::new(options.bm25),
            invalidators: Invalidators::new(options.refresh_retry),
            recovery: Mutex::default(),
            late_failure: Mutex::default(),
            ledger: Mutex::new(Ledger::new(contents.index_id)),
            next_nonce: AtomicU64::new(first_nonce),
        })
    }

    /// Only the one holder of `contents` calls this, so states are published in order.
    pub(crate) fn publish(&self, contents: &Contents) {
        let bm25 = lock(&self.bm25);
        self.published.store(Published::of(contents, *bm25));
    }

    pub(crate) fn set_bm25(&self, new: Bm25) {
        let mut bm25 = lock(&self.bm25);
        *bm25 = new;
        let mut published = Published::clone(&self.published.load());
        published.snapshot.core = published.snapshot.core.with_bm25(new);
        self.published.store(Arc::new(published));
    }

    /// Publishes a state that was loaded from the files, in place of all that was known.
    pub(crate) fn restart(
        &self,
        contents: &Contents,
        tokens: Committed,
        replayed: &Replayed,
        doubt: Option<Uncertainty>,
    ) {
        self.publish(contents);
        *lock(&self.recovery) = replayed.report.clone();
        let mut ledger = self.ledger();
        ledger.index_id = contents.index_id;
        ledger.committed = tokens;
        ledger.learn(&replayed.records, replayed.durable_through);
        ledger.in_doubt.clear();
        ledger.doubt = doubt;
    }

    pub(crate) fn ledger(&self) -> MutexGuard<'_, Ledger> {
        lock(&self.ledger)
    }

    pub(crate) fn sequence(&self) -> u64 {
        self.published.load().snapshot.sequence
    }

    pub(crate) fn new_token(&self) -> Token {
        let published = self.published.load();
        let origin = Origin {
            index_id: published.index_id,
            began: published.snapshot.sequence,
        };
        Token::generate(origin, self.next_nonce.fetch_add(1, Ordering::Relaxed))
    }
}
