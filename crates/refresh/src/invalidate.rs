//! The things that can be refreshed.

use std::sync::{Arc, Weak};

use crate::error::{BoxError, Cause};

/// Something that holds copies, and can drop those that a change of type `C` made stale.
///
/// Closures of the shape `|change: &C| -> Result<(), BoxError>` implement it.
pub trait Invalidate<C: ?Sized> {
    /// Drops or reloads what `change` made stale.
    ///
    /// It may be called again for the same change, also after a panic, so it must be idempotent.
    ///
    /// # Errors
    ///
    /// Any error means that stale copies may remain.
    fn invalidate(&self, change: &C) -> Result<(), BoxError>;
}

impl<C: ?Sized, F: Fn(&C) -> Result<(), BoxError>> Invalidate<C> for F {
    fn invalidate(&self, change: &C) -> Result<(), BoxError> {
        self(change)
    }
}

impl<C: ?Sized, T: Invalidate<C> + ?Sized> Invalidate<C> for Arc<T> {
    fn invalidate(&self, change: &C) -> Result<(), BoxError> {
        T::invalidate(self, change)
    }
}

/// A target that has been dropped fails the attempt with [`Cause::TargetGone`].
impl<C: ?Sized, T: Invalidate<C> + ?Sized> Invalidate<C> for Weak<T> {
    fn invalidate(&self, change: &C) -> Result<(), BoxError> {
        self.upgrade().ok_or(Cause::TargetGone)?.invalidate(change)
    }
}

/// The invalidator for when there is no cache. It always succeeds.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoOp;

impl<C: ?Sized> Invalidate<C> for NoOp {
    fn invalidate(&self, _change: &C) -> Result<(), BoxError> {
        Ok(())
    }
}
