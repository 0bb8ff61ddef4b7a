//! Committing a group of requests: decide, append, sync, apply, publish. One thread at a time.

use std::sync::Arc;

use bm25_core::DocId;
use bytes::Bytes;
use wal_framing::group::Committer;
use wal_framing::{AppendError, WriterLock};

use super::request::Request;
use crate::format::entry::{Entry, decode_batch};
use crate::format::record::Record;
use crate::outcome::Failure;
use crate::store::contents::Contents;
use crate::store::ledger::Precedent;
use crate::store::view::View;
use crate::{Commit, Error, Result, Token, Uncertainty};

pub(crate) type Reply = Result<Landed, Failure>;

pub(crate) struct Landed {
    pub(crate) commit: Commit,
    /// What was logged, unless the commit is a repeated one.
    payload: Option<Bytes>,
}

impl Landed {
    pub(crate) fn repeated(token: &Token, sequence: u64) -> Self {
        let commit = Commit {
            sequence,
            token: token.clone(),
            repeated: true,
            removed_by_filter: 0,
        };
        Self {
            commit,
            payload: None,
        }
    }

    pub(crate) fn logged_ids(&self) -> Option<Vec<DocId>> {
        let entries = decode_batch(self.commit.sequence, self.payload.as_ref()?);
        let ids = entries.filter_map(|entry| match entry {
            Ok((_, Entry::Change(change))) => Some(change.id().clone()),
            _ => None,
        });
        Some(ids.collect())
    }
}

/// Everything that a commit changes.
pub(crate) struct State {
    pub(crate) view: Arc<View>,
    pub(crate) contents: Contents,
    pub(crate) log: wal_framing::Writer,
    /// `None` once the index is closed.
    pub(crate) lock: Option<WriterLock>,
    /// Set when closing begins.
    pub(crate) refuses_writes: bool,
}

/// Requests that will share one append, and where their replies go.
#[derive(Default)]
struct Staged {
    requests: Vec<Request>,
    positions: Vec<usize>,
}

impl Staged {
    /// Whether a request can only be decided once these are committed or have failed.
    fn must_precede(&self, request: &Request) -> bool {
        let shares_token = |staged: &Request| staged.flight.key == request.flight.key;
        request.removal.is_some()
            || request.expected_sequence.is_some()
            || (request.may_repeat && self.requests.iter().any(shares_token))
    }
}

impl Committer for State {
    type Request = Request;
    type Response = Reply;

    fn commit(&mut self, group: Vec<Request>) -> Vec<Reply> {
        let mut replies = Vec::with_capacity(group.len());
        let mut staged = Staged::default();
        for (position, mut request) in group.into_iter().enumerate() {
            if staged.must_precede(&request) {
                self.flush(std::mem::take(&mut staged), &mut replies);
            }
            if let Some(reply) = self.decide(&mut request) {
                replies.push((position, reply));
            } else {
                staged.requests.push(request);
                staged.positions.push(position);
            }
        }
        self.flush(staged, &mut replies);
        replies.sort_by_key(|(position, _)| *position);
        replies.into_iter().map(|(_, reply)| reply).collect()
    }
}

impl State {
    /// The lock, provided that the log can be appended to.
    pub(crate) fn healthy_lock(&self) -> Result<&WriterLock> {
        let lock = self.lock.as_ref().ok_or(Error::Closed)?;
        self.log
            .failure()
            .map_or(Ok(lock), |cause| Err(log_failed(cause.clone())))
    }

    pub(crate) fn publish(&self) {
        self.view.publish(&self.contents);
    }

    /// Starts a new log file, so that the older ones can go once a checkpoint covers them.
    pub(crate) fn rotate_log(&mut self) -> Result<()> {
        let rotated = self.log.rotate();
        if self.log.failure().is_some() {
            self.view.ledger().doubt = Some(Uncertainty::LogFailed);
        }
        Ok(rotated?)
    }

    /// The reply to a request that is not to be appended.
    fn decide(&mut self, request: &mut Request) -> Option<Reply> {
        let precedent = if request.may_repeat {
            let ledger = self.view.ledger();
            ledger.precedent(&request.token, request.digest, self.contents.sequence)
        } else {
            Ok(Precedent::None)
        };
        match precedent {
            Ok(Precedent::Committed(sequence)) => {
                Some(Ok(Landed::repeated(&request.token, sequence)))
            }
            Ok(Precedent::InDoubt) => Some(Err(Failure::Unknown(Error::TokenInDoubt))),
            Ok(Precedent::None) => self
                .admit(request)
                .err()
                .map(|cause| Err(Failure::Absent(cause))),
            Err(cause) => Some(Err(Failure::Absent(cause))),
        }
    }

    /// After this, nothing but the append itself can fail.
    fn admit(&mut self, request: &mut Request) -> Result<()> {
        if self.refuses_writes {
            return Err(Error::Closed);
        }
        self.healthy_lock()?;
        let actual = self.contents.sequence;
        if let Some(expected) = request
            .expected_sequence
            .filter(|&expected| expected != actual)
        {
            return Err(Error::Conflict { expected, actual });
        }
        self.contents.writer.ensure_writable()?;
        request.expand_filters(|| self.contents.writer.snapshot())?;
        request.patience.check()
    }

    fn flush(&mut self, staged: Staged, replies: &mut Vec<(usize, Reply)>) {
        let Staged {
            mut requests,
            positions,
        } = staged;
        if requests.is_empty() {
            return;
        }
        set_unsettled(&mut requests, true);
        let ending = self.append_and_apply(&mut requests);
        if !matches!(ending, Err(Failure::Unknown(_))) {
            set_unsettled(&mut requests, false);
        }
        for (offset, (request, position)) in (0..).zip(requests.into_iter().zip(positions)) {
            let reply = ending.clone().map(|first_sequence| Landed {
                commit: Commit {
                    sequence: first_sequence + offset,
                    token: request.token,
                    repeated: false,
                    removed_by_filter: request.removed_by_filter,
                },
                payload: Some(request.payload),
            });
            replies.push((position, reply));
        }
    }

    /// Gives the first request's sequence number.
    fn append_and_apply(&mut self, requests: &mut [Request]) -> Result<u64, Failure> {
        let sequences = self.log.append(requests).map_err(|error| match error {
            AppendError::NotWritten(cause) => Failure::Absent(cause.into()),
            AppendError::Unavailable(cause) => Failure::Absent(log_failed(cause)),
            AppendError::Indeterminate(cause) => Failure::Unknown(cause.into()),
        })?;
        for (sequence, request) in sequences.clone().zip(&mut *requests) {
            if let Err(cause) = self.contents.apply(std::mem::take(&mut request.parts)) {
                // Memory no longer matches the log, so nothing more may be built on it.
                let _already_durable = self.log.close();
                return Err(Failure::Unknown(cause));
            }
            let metadata = request.metadata.take();
            self.contents
                .advance(sequence, request.payload.len(), request.changes, metadata);
        }
        // A token resolves as committed only once searches see its batch.
        self.publish();
        let mut ledger = self.view.ledger();
        ledger.durable_through = self.contents.sequence;
        for (sequence, request) in sequences.clone().zip(requests) {
            ledger.committed.insert(Record {
                key: request.flight.key,
                digest: request.digest,
                sequence,
                is_generated: !request.may_repeat || request.token.origin().is_some(),
            });
        }
        Ok(sequences.start)
    }
}

fn set_unsettled(requests: &mut [Request], is_unsettled: bool) {
    for request in requests {
        request.flight.is_unsettled = is_unsettled;
    }
}

fn log_failed(cause: wal_framing::Error) -> Error {
    Error::LogFailed {
        cause: Box::new(cause),
    }
}
