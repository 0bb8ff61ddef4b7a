//! What a failed refresh reports: counts and kinds, never an invalidator's text.

use std::error::Error;
use std::{fmt, io, iter};

/// Any error of an invalidator. Only its [`Cause`] is kept.
pub type BoxError = Box<dyn Error + Send + Sync>;

/// The kind of failure of one attempt.
///
/// An invalidator may return one as its error, to choose what is reported.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The invalidator returned an I/O error, or an error caused by one.
    #[error("I/O error: {0}")]
    Io(io::ErrorKind),
    /// The invalidator returned any other error.
    #[error("the invalidator returned an error")]
    Failed,
    /// The invalidator panicked.
    #[error("the invalidator panicked")]
    Panicked,
    /// The target no longer exists.
    #[error("the target has gone away")]
    TargetGone,
}

impl Cause {
    /// Bounds the walk, since nothing stops an error from being its own source.
    const MAX_SOURCE_DEPTH: usize = 32;

    pub(crate) fn of(error: &(dyn Error + 'static)) -> Self {
        iter::successors(Some(error), |&error| error.source())
            .take(Self::MAX_SOURCE_DEPTH)
            .find_map(|error| match error.downcast_ref::<io::Error>() {
                Some(error) => Some(Self::Io(error.kind())),
                None => error.downcast_ref::<Self>().copied(),
            })
            .unwrap_or(Self::Failed)
    }
}

/// One target failed every attempt.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[error("gave up after attempt {attempts}: {cause}")]
#[non_exhaustive]
pub struct RefreshError {
    /// How many attempts were made.
    pub attempts: u32,
    /// Why the last one failed.
    pub cause: Cause,
}

/// Some of several targets failed every attempt. The others were refreshed.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Incomplete {
    /// How many targets there were.
    pub targets: usize,
    /// Each target that failed, by its position from 0.
    pub failures: Vec<(usize, RefreshError)>,
}

impl fmt::Display for Incomplete {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (failed, targets) = (self.failures.len(), self.targets);
        write!(f, "{failed} of {targets} targets not refreshed")?;
        for (position, error) in &self.failures {
            write!(f, "; target {position} {error}")?;
        }
        Ok(())
    }
}

impl Error for Incomplete {}
