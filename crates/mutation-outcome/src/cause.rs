//! The rows of the outcome table that end in an error.

use crate::evidence::{Interruption, NotSent};
use crate::outcome::ErrorKind;

/// Why a write did not end in success. `C` is what a commit gives back.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Cause<C> {
    /// The request was never sent.
    #[error(transparent)]
    NotSent(NotSent),
    /// The provider refused before the mutation began.
    #[error("the write was rejected before it began")]
    Rejected,
    /// Another write won.
    #[error("the write conflicts with another")]
    Conflict,
    /// There was nothing to write, and the refresh that was owed all the same failed.
    #[error("there was nothing to write, and the refresh failed")]
    NoOpRefreshFailed,
    /// The request was sent, and no reply came.
    #[error(transparent)]
    Interrupted(Interruption),
    /// The reply was cut short.
    #[error("the reply was incomplete")]
    PartialReply,
    /// The reply did not come from the provider.
    #[error("the reply cannot be trusted")]
    UntrustedReply,
    /// The reply answered another request.
    #[error("the reply was for another request")]
    MismatchedReply,
    /// The provider failed after the mutation may have begun.
    #[error("the store failed after the write began")]
    ProviderFailed,
    /// The write was committed, with this result, and then the refresh failed.
    #[error("the refresh after the commit did not finish")]
    RefreshFailed(C),
}

impl<C> Cause<C> {
    pub(crate) fn kind(&self) -> ErrorKind {
        match self {
            Self::NotSent(_) | Self::Rejected | Self::Conflict | Self::NoOpRefreshFailed => {
                ErrorKind::ConfirmedFailure
            }
            Self::Interrupted(_)
            | Self::PartialReply
            | Self::UntrustedReply
            | Self::MismatchedReply
            | Self::ProviderFailed => ErrorKind::Indeterminate,
            Self::RefreshFailed(_) => ErrorKind::CommittedRefreshIncomplete,
        }
    }
}
