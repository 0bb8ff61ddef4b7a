//! The names of the outcomes, with their stable codes and advice.

use std::fmt;

/// What happened to a write.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(rename_all = "snake_case")
)]
pub enum Outcome {
    /// The write is committed, and the caches are refreshed.
    Success,
    /// Nothing was committed.
    ConfirmedFailure,
    /// The write may or may not be committed.
    Indeterminate,
    /// The commit stands, but a cache may still show the old state.
    CommittedRefreshIncomplete,
}

impl Outcome {
    /// The stable spelling, which `Display` and `serde` use too.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::ConfirmedFailure => "confirmed_failure",
            Self::Indeterminate => "indeterminate",
            Self::CommittedRefreshIncomplete => "committed_refresh_incomplete",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// The three outcomes that an error can have.
///
/// Each converts into an [`Outcome`]. There is no way back, so no error can stand for a success.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(rename_all = "snake_case")
)]
pub enum ErrorKind {
    /// Nothing was committed.
    ConfirmedFailure,
    /// The write may or may not be committed.
    Indeterminate,
    /// The commit stands, but a cache may still show the old state.
    CommittedRefreshIncomplete,
}

impl ErrorKind {
    /// The error code, which never changes between releases.
    pub const fn code(self) -> &'static str {
        match self {
            Self::ConfirmedFailure => "MUTATION_NOT_COMMITTED",
            Self::Indeterminate => "MUTATION_INDETERMINATE",
            Self::CommittedRefreshIncomplete => "MUTATION_COMMITTED_REFRESH_INCOMPLETE",
        }
    }

    /// What to do next, for a person to read.
    pub const fn advice(self) -> &'static str {
        match self {
            Self::ConfirmedFailure => "Nothing was committed, so it is safe to try again.",
            Self::Indeterminate => {
                "The write may or may not be committed. \
                 Check the authoritative state before you try again."
            }
            Self::CommittedRefreshIncomplete => {
                "The write is committed, so do not repeat it. \
                 Refresh the caches, which may still show the old state."
            }
        }
    }

    /// Whether the write can be repeated without looking first: true of a confirmed failure only.
    pub const fn is_safe_to_retry(self) -> bool {
        matches!(self, Self::ConfirmedFailure)
    }
}

impl From<ErrorKind> for Outcome {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::ConfirmedFailure => Self::ConfirmedFailure,
            ErrorKind::Indeterminate => Self::Indeterminate,
            ErrorKind::CommittedRefreshIncomplete => Self::CommittedRefreshIncomplete,
        }
    }
}
