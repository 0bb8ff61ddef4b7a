//! The classifier, and what each of its answers owes the caches.

use crate::cause::Cause;
use crate::error::MutationError;
use crate::evidence::{Evidence, Status};
use crate::message::Message;

/// Decides what happened to the request identified by `request`.
///
/// This is a pure function of the evidence. Only a complete, trusted reply to this very request
/// can prove that a write which was sent did or did not commit.
pub fn classify<I: PartialEq, C>(request: &I, evidence: Evidence<I, C>) -> Verdict<C> {
    let failed = |cause, code| State::Failed(MutationError::new(cause, code));
    let state = match evidence {
        Evidence::NotSent(reason) => State::Failed(reason.into()),
        Evidence::Interrupted(reason) => State::Failed(reason.into()),
        Evidence::Partial { code } => failed(Cause::PartialReply, code),
        Evidence::Untrusted { code } => failed(Cause::UntrustedReply, code),
        Evidence::Reply { identity, status } if identity != *request => {
            failed(Cause::MismatchedReply, status.code())
        }
        Evidence::Reply { status, .. } => match status {
            Status::Committed(commit) => State::Committed(commit),
            Status::NoOp(current) => State::NoOp(current),
            Status::Rejected { code } => failed(Cause::Rejected, code),
            Status::Conflict { code } => failed(Cause::Conflict, code),
            Status::Other { code } => failed(Cause::ProviderFailed, code),
        },
    };
    Verdict {
        state,
        message: Message::default(),
    }
}

/// What a verdict owes the caches.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Obligation {
    /// No refresh: nothing is known to have changed.
    None,
    /// A refresh whose failure only adds a diagnostic. A conflict shows that the caches are stale.
    BestEffort,
    /// A refresh whose failure is an error. A commit owes one. So does a no-op, since a stale cache
    /// may be why the write was tried.
    Required,
}

/// A classified write whose caches have not been refreshed yet.
#[derive(Clone, Debug, Eq, PartialEq)]
#[must_use = "a write has no outcome until its verdict is settled"]
pub struct Verdict<C> {
    state: State<C>,
    message: Message,
}

#[derive(Clone, Debug, Eq, PartialEq)]
enum State<C> {
    Committed(C),
    NoOp(C),
    Failed(MutationError<C>),
}

impl<C> Verdict<C> {
    /// Attaches the provider's text, which an error will carry. It cannot change the verdict.
    pub fn with_message(mut self, message: Message) -> Self {
        self.message = message;
        self
    }

    /// What [`settle`](Self::settle) will do about the caches.
    pub fn owes(&self) -> Obligation {
        match &self.state {
            State::Committed(_) | State::NoOp(_) => Obligation::Required,
            State::Failed(error) if matches!(error.cause(), Cause::Conflict) => {
                Obligation::BestEffort
            }
            State::Failed(_) => Obligation::None,
        }
    }

    /// Calls `refresh` if one is owed, and gives the final outcome.
    ///
    /// `refresh` gets the result of a commit or a no-op, and `None` after a conflict.
    ///
    /// # Errors
    ///
    /// Every outcome but success. A failed refresh makes a commit *committed, refresh incomplete*,
    /// makes a no-op a confirmed failure, and adds a diagnostic to a conflict.
    pub fn settle(
        self,
        refresh: impl FnOnce(Option<&C>) -> Result<(), Message>,
    ) -> Result<C, MutationError<C>> {
        let refreshed = match (&self.state, self.owes()) {
            (_, Obligation::None) => Ok(()),
            (State::Committed(result) | State::NoOp(result), _) => refresh(Some(result)),
            (State::Failed(_), _) => refresh(None),
        };
        let error = match self.state {
            State::Committed(result) | State::NoOp(result) if refreshed.is_ok() => {
                return Ok(result);
            }
            State::Committed(commit) => MutationError::new(Cause::RefreshFailed(commit), 0),
            State::NoOp(_) => MutationError::new(Cause::NoOpRefreshFailed, 0),
            State::Failed(error) => error,
        };
        Err(error
            .with_message(self.message)
            .with_refresh_diagnostic(refreshed.err().unwrap_or_default()))
    }
}
