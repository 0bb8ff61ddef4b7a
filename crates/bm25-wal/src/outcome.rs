//! How a write ends.

use std::fmt;

use mutation_outcome::{Evidence, Interruption, Message, NotSent, Outcome, Status, classify};

use crate::{Error, Token};

/// A write that is durable and searchable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Commit {
    /// The batch's place in the index's history, from 1.
    pub sequence: u64,
    /// The batch's token, given or generated.
    pub token: Token,
    /// The token had already committed, as `sequence`, so nothing was applied this time.
    pub repeated: bool,
    /// How many of the index's documents the batch's filters removed. 0 when `repeated`.
    pub removed_by_filter: u64,
}

type Report = Box<mutation_outcome::MutationError<Commit>>;

/// The three ways in which a write can end other than in success.
#[derive(Clone, Debug)]
pub enum MutationError {
    /// Nothing was committed. It is safe to try again.
    #[non_exhaustive]
    ConfirmedFailure {
        /// Why.
        cause: Error,
        /// The classifier's account.
        report: Report,
    },
    /// The batch may or may not be committed, whole. [Resolve](crate::Index::resolve) the token, or
    /// write the same batch again [with it](crate::Batch::token).
    #[non_exhaustive]
    Indeterminate {
        /// The batch's token.
        token: Token,
        /// Why.
        cause: Error,
        /// The classifier's account.
        report: Report,
    },
    /// The batch is committed, but an [invalidator](crate::Index::add_invalidator) failed.
    #[non_exhaustive]
    RefreshIncomplete {
        /// The commit, which stands.
        commit: Commit,
        /// The classifier's account, which says which invalidators failed.
        report: Report,
    },
}

impl MutationError {
    fn report(&self) -> &Report {
        match self {
            Self::ConfirmedFailure { report, .. }
            | Self::Indeterminate { report, .. }
            | Self::RefreshIncomplete { report, .. } => report,
        }
    }

    /// Which of the four outcomes this is. Never a success.
    pub fn outcome(&self) -> Outcome {
        self.report().outcome()
    }

    /// The outcome's error code, which never changes between releases.
    pub fn code(&self) -> &'static str {
        self.report().kind().code()
    }

    /// What to do next, for a person to read.
    pub fn advice(&self) -> &'static str {
        self.report().kind().advice()
    }

    /// Whether the write can be repeated without its token: true of a confirmed failure only.
    pub fn is_safe_to_retry(&self) -> bool {
        self.report().is_safe_to_retry()
    }

    /// The token of a write that is, or may be, committed.
    pub fn token(&self) -> Option<&Token> {
        match self {
            Self::ConfirmedFailure { .. } => None,
            Self::Indeterminate { token, .. } => Some(token),
            Self::RefreshIncomplete { commit, .. } => Some(&commit.token),
        }
    }

    /// The commit, if only the refresh failed.
    pub fn commit(&self) -> Option<&Commit> {
        self.report().commit()
    }

    /// What stopped the write, unless it committed.
    pub fn cause(&self) -> Option<&Error> {
        match self {
            Self::ConfirmedFailure { cause, .. } | Self::Indeterminate { cause, .. } => Some(cause),
            Self::RefreshIncomplete { .. } => None,
        }
    }
}

impl fmt::Display for MutationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = self.report();
        let detail = report.message().or(report.refresh_diagnostic());
        let detail = detail.map_or("", Message::as_str);
        write!(f, "{}: {detail}. {}", self.code(), self.advice())?;
        if let Self::Indeterminate { token, .. } = self {
            write!(f, " Resolve the token {:?} to find out.", token.as_str())?;
        }
        Ok(())
    }
}

impl std::error::Error for MutationError {}

/// A write that did not provably commit.
#[derive(Clone, Debug)]
pub(crate) enum Failure {
    /// No byte of it can ever be read from the log.
    Absent(Error),
    /// It may be in the log.
    Unknown(Error),
}

impl Failure {
    fn evidence<'a>(&self, token: &'a Token) -> Evidence<&'a Token, Commit> {
        let reply = |status| Evidence::Reply {
            identity: token,
            status,
        };
        match self {
            Self::Unknown(Error::DeadlinePassed) => Evidence::Interrupted(Interruption::Timeout),
            Self::Unknown(Error::Poisoned) => Evidence::Interrupted(Interruption::WorkerLost),
            Self::Unknown(cause) => reply(Status::Other {
                code: os_code(cause),
            }),
            Self::Absent(cause) => Evidence::NotSent(match cause {
                Error::Conflict { .. } => return reply(Status::Conflict { code: 0 }),
                Error::DeadlinePassed => NotSent::BudgetSpent,
                Error::Cancelled => NotSent::Cancelled,
                Error::QueueFull { .. } | Error::Backlog { .. } | Error::NoThread => {
                    NotSent::AdmissionRefused
                }
                Error::Closed | Error::ReadOnly | Error::LogFailed { .. } | Error::Poisoned => {
                    NotSent::NoConnection
                }
                Error::BatchTooLarge { .. } | Error::MetadataTooLarge { .. } => NotSent::Invalid,
                Error::Index(_) if !cause.is_damage() => NotSent::Invalid,
                _ => {
                    return reply(Status::Rejected {
                        code: os_code(cause),
                    });
                }
            }),
        }
    }
}

fn os_code(cause: &Error) -> i32 {
    match cause {
        Error::Log(wal_framing::Error::Io { cause, .. }) => cause.raw_os_error().unwrap_or(0),
        _ => 0,
    }
}

/// Classifies the end of the write named `token`, and calls `refresh` if that end owes one.
pub(crate) fn settle(
    token: &Token,
    ending: Result<Commit, Failure>,
    refresh: impl FnOnce() -> Result<(), refresh::Incomplete>,
) -> Result<Commit, MutationError> {
    let verdict = match &ending {
        Ok(commit) => {
            let identity = &commit.token;
            let status = Status::Committed(commit.clone());
            classify(&token, Evidence::Reply { identity, status })
        }
        Err(failure @ (Failure::Absent(cause) | Failure::Unknown(cause))) => {
            classify(&token, failure.evidence(token)).with_message(sanitised(cause))
        }
    };
    let report = match verdict.settle(|_| refresh().map_err(|error| sanitised(&error))) {
        Ok(commit) => {
            tracing::trace!(
                outcome = Outcome::Success.as_str(),
                commit.sequence,
                "write ended"
            );
            return Ok(commit);
        }
        Err(report) => Box::new(report),
    };
    let outcome = report.outcome().as_str();
    tracing::warn!(outcome, detail = report.detail(), "write ended");
    Err(match ending {
        Ok(commit) => MutationError::RefreshIncomplete { commit, report },
        Err(Failure::Absent(cause) | Failure::Unknown(cause)) if report.is_safe_to_retry() => {
            MutationError::ConfirmedFailure { cause, report }
        }
        Err(Failure::Absent(cause) | Failure::Unknown(cause)) => MutationError::Indeterminate {
            token: token.clone(),
            cause,
            report,
        },
    })
}

fn sanitised(error: &dyn fmt::Display) -> Message {
    Message::new(error.to_string(), &[])
}
