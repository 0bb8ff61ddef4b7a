//! The bounded retry.

use std::num::NonZeroU32;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;
use std::{mem, thread};

use crate::error::{BoxError, Cause, Incomplete, RefreshError};
use crate::invalidate::Invalidate;

/// How often to try. The default is 3 attempts with no back-off.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Retry {
    attempts: u32,
    backoff: Duration,
}

impl Default for Retry {
    fn default() -> Self {
        Self {
            attempts: 3,
            backoff: Duration::ZERO,
        }
    }
}

impl Retry {
    /// Sets the most attempts for each target, the first included.
    #[must_use]
    pub const fn attempts(mut self, attempts: NonZeroU32) -> Self {
        self.attempts = attempts.get();
        self
    }

    /// Sets how long the calling thread sleeps between two attempts.
    #[must_use]
    pub const fn backoff(mut self, backoff: Duration) -> Self {
        self.backoff = backoff;
        self
    }

    /// Invalidates one target, and returns how many attempts that took.
    ///
    /// # Errors
    ///
    /// Every attempt returned an error, panicked or found the target gone.
    pub fn refresh<C, T>(&self, target: &T, change: &C) -> Result<u32, RefreshError>
    where
        C: ?Sized,
        T: Invalidate<C> + ?Sized,
    {
        let mut attempts = 1;
        loop {
            match attempt(target, change) {
                Ok(()) => return Ok(attempts),
                Err(cause) if attempts == self.attempts => {
                    return Err(RefreshError { attempts, cause });
                }
                Err(_) => thread::sleep(self.backoff),
            }
            attempts += 1;
        }
    }

    /// Invalidates each target in turn. One that fails does not stop the others.
    ///
    /// # Errors
    ///
    /// At least one target failed every attempt.
    pub fn refresh_all<'a, C, T>(
        &self,
        targets: impl IntoIterator<Item = &'a T>,
        change: &C,
    ) -> Result<(), Incomplete>
    where
        C: ?Sized,
        T: Invalidate<C> + ?Sized + 'a,
    {
        let mut report = Incomplete {
            targets: 0,
            failures: Vec::new(),
        };
        for target in targets {
            if let Err(error) = self.refresh(target, change) {
                report.failures.push((report.targets, error));
            }
            report.targets += 1;
        }
        if report.failures.is_empty() {
            Ok(())
        } else {
            Err(report)
        }
    }
}

fn attempt<C: ?Sized, T: Invalidate<C> + ?Sized>(target: &T, change: &C) -> Result<(), Cause> {
    // Inspecting and dropping the error run foreign code too, so they happen under the guard.
    let guarded = || {
        target
            .invalidate(change)
            .map_err(|error: BoxError| Cause::of(&*error))
    };
    catch_unwind(AssertUnwindSafe(guarded)).unwrap_or_else(|payload| {
        // A payload can panic when it is dropped. The payload of that panic is leaked, to end the chain.
        if let Err(second) = catch_unwind(AssertUnwindSafe(|| drop(payload))) {
            mem::forget(second);
        }
        Err(Cause::Panicked)
    })
}
