//! What a caller observed of one attempt to write. None of it is text.

/// What was observed of one attempt to write.
///
/// `I` identifies a request, and `C` is what a commit gives back. A `code` is the provider's own,
/// or 0 when it gave none. It is carried for diagnosis and decides nothing.
#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Evidence<I, C> {
    /// No byte of the request left the caller.
    NotSent(NotSent),
    /// Some or all of the request was sent, and no reply came.
    Interrupted(Interruption),
    /// A reply began, but was cut short or could not be parsed.
    Partial {
        /// The code, if it could be read.
        code: i32,
    },
    /// A complete reply from something that cannot speak for the provider, such as a proxy.
    Untrusted {
        /// The code that it held.
        code: i32,
    },
    /// A complete reply from the provider.
    Reply {
        /// The request that the reply says it answers.
        identity: I,
        /// What it says happened.
        status: Status<C>,
    },
}

/// What a complete reply says.
#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Status<C> {
    /// Code 0: the write is committed.
    Committed(C),
    /// Code 0: the state was already as asked, so nothing was written.
    NoOp(C),
    /// The provider guarantees that it refused before the mutation began.
    Rejected {
        /// The provider's code.
        code: i32,
    },
    /// The provider's typed commit conflict: another write won.
    Conflict {
        /// The provider's code.
        code: i32,
    },
    /// Any other code. An error raised part of the way through proves nothing.
    Other {
        /// The provider's code.
        code: i32,
    },
}

impl<C> Status<C> {
    pub(crate) fn code(&self) -> i32 {
        match self {
            Self::Committed(_) | Self::NoOp(_) => 0,
            Self::Rejected { code } | Self::Conflict { code } | Self::Other { code } => *code,
        }
    }
}

/// Why a request was never sent.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq, thiserror::Error)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum NotSent {
    /// The time allowed ran out first.
    #[error("the time allowed ran out before the write began")]
    BudgetSpent,
    /// A queue or a quota was full.
    #[error("the write was refused admission")]
    AdmissionRefused,
    /// The caller cancelled first.
    #[error("the write was cancelled before it began")]
    Cancelled,
    /// The provider was unreachable, closed or out of service.
    #[error("the store is not available")]
    NoConnection,
    /// The request failed validation.
    #[error("the write is invalid")]
    Invalid,
}

/// Why a request that was sent got no reply.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq, thiserror::Error)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Interruption {
    /// The caller stopped waiting.
    #[error("the time allowed ran out after the write began")]
    Timeout,
    /// The connection broke.
    #[error("the connection broke after the write began")]
    Disconnected,
    /// The thread or process that had the request went away.
    #[error("the worker was lost after the write began")]
    WorkerLost,
}
