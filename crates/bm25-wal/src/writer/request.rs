//! A batch, validated, analysed and encoded on the caller's thread before it queues for the log.

use std::sync::Arc;
use std::time::Instant;

use bm25_core::raw::Prepared;
use bm25_core::{Change, Settings, Snapshot};
use bytes::Bytes;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::filters::{Removal, hash_filters};
use crate::format::entry::{self, change_size_bytes};
use crate::format::record::Key;
use crate::store::analysis;
use crate::store::view::View;
use crate::{Batch, Cancellation, Error, Options, Result, Token, Uncertainty, limits};

/// Marks a token as in flight for as long as its request exists, wherever that is dropped.
pub(crate) struct Flight {
    view: Arc<View>,
    pub(crate) key: Key,
    /// Set from the start of the append until its result is in the ledger.
    pub(crate) is_unsettled: bool,
}

impl Flight {
    fn begin(view: &Arc<View>, token: &Token) -> Self {
        let mut ledger = view.ledger();
        let key = Key::of(token, ledger.index_id);
        ledger.begin(key);
        Self {
            view: view.clone(),
            key,
            is_unsettled: false,
        }
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        let mut ledger = self.view.ledger();
        if self.is_unsettled {
            ledger.doubt = Some(Uncertainty::LogFailed);
            ledger.in_doubt.push(self.key);
        }
        ledger.end(self.key);
    }
}

/// When a write stops being wanted.
#[derive(Clone)]
pub(crate) struct Patience {
    pub(crate) deadline: Option<Instant>,
    pub(crate) cancellation: Option<Cancellation>,
}

impl Patience {
    pub(crate) fn of(batch: &Batch) -> Self {
        Self {
            deadline: batch.deadline,
            cancellation: batch.cancellation.clone(),
        }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancellation
            .as_ref()
            .is_some_and(Cancellation::is_cancelled)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            Err(Error::Cancelled)
        } else if self
            .deadline
            .is_some_and(|deadline| deadline <= Instant::now())
        {
            Err(Error::DeadlinePassed)
        } else {
            Ok(())
        }
    }
}

pub(crate) struct Request {
    pub(crate) token: Token,
    /// The caller supplied the token, so it may have been used before.
    pub(crate) may_repeat: bool,
    pub(crate) digest: u64,
    pub(crate) flight: Flight,
    pub(crate) payload: Bytes,
    pub(crate) parts: Vec<Prepared>,
    pub(crate) changes: usize,
    pub(crate) metadata: Option<Bytes>,
    pub(crate) removal: Option<Removal>,
    pub(crate) removed_by_filter: u64,
    pub(crate) expected_sequence: Option<u64>,
    pub(crate) patience: Patience,
}

impl Request {
    pub(crate) fn new(
        batch: &Batch,
        token: &Token,
        view: &Arc<View>,
        settings: &Settings,
        options: &Options,
    ) -> Result<Self> {
        let flight = Flight::begin(view, token);
        check_size(batch.size_bytes())?;
        let metadata = batch.metadata.as_deref();
        if let Some(metadata) = metadata.filter(|bytes| bytes.len() > limits::METADATA_BYTES) {
            let size_bytes = metadata.len() as u64;
            return Err(Error::MetadataTooLarge { size_bytes });
        }
        let parts = analysis::prepare(settings, options, &batch.changes, batch.size_bytes())?;

        let capacity = batch.size_bytes() + entry::trailer_size_bytes(token, metadata);
        let mut payload = Vec::with_capacity(capacity);
        batch
            .changes
            .iter()
            .for_each(|change| entry::put_change(&mut payload, change));
        if let Some(metadata) = metadata {
            entry::put_metadata(&mut payload, metadata);
        }
        let mut digest = xxh3_64(&payload);
        if !batch.filters.is_empty() {
            let mut hasher = Xxh3::with_seed(digest);
            hash_filters(&mut hasher, &batch.filters);
            digest = hasher.digest();
        }
        entry::put_token(&mut payload, token, digest);

        Ok(Self {
            token: token.clone(),
            may_repeat: batch.token.is_some(),
            digest,
            flight,
            payload: payload.into(),
            parts,
            changes: batch.len(),
            metadata: batch.metadata.clone(),
            removal: Removal::new(&batch.filters, &batch.changes),
            removed_by_filter: 0,
            expected_sequence: batch.expected_sequence,
            patience: Patience::of(batch),
        })
    }

    /// Puts the removals that the filters stand for in front of the batch's own changes.
    pub(crate) fn expand_filters(&mut self, snapshot: impl FnOnce() -> Snapshot) -> Result<()> {
        let Some(removal) = self.removal.take() else {
            return Ok(());
        };
        let snapshot = snapshot();
        let ids = removal.matching_ids(&snapshot)?;
        let removals: Vec<Change> = ids.into_iter().map(Change::Remove).collect();
        let size_bytes = removals.iter().map(change_size_bytes).sum::<usize>() + self.payload.len();
        check_size(size_bytes)?;
        self.parts
            .insert(0, Prepared::new(snapshot.settings(), &removals)?);
        let mut payload = Vec::with_capacity(size_bytes);
        removals
            .iter()
            .for_each(|removal| entry::put_change(&mut payload, removal));
        payload.extend_from_slice(&self.payload);
        self.payload = payload.into();
        self.changes += removals.len();
        self.removed_by_filter = removals.len() as u64;
        Ok(())
    }
}

impl AsRef<[u8]> for Request {
    fn as_ref(&self) -> &[u8] {
        &self.payload
    }
}

fn check_size(size_bytes: usize) -> Result<()> {
    if size_bytes > limits::BATCH_BYTES {
        let size_bytes = size_bytes as u64;
        return Err(Error::BatchTooLarge { size_bytes });
    }
    Ok(())
}
