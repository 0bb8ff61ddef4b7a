//! The synchronisation that publication rests on. Unit tests swap in a schedule explorer's.

use std::sync::PoisonError;

#[cfg(test)]
mod explored;

#[cfg(test)]
pub(crate) use explored::{ArcSwap, Combiner, Condvar, Mutex, MutexGuard};
#[cfg(not(test))]
pub(crate) use {
    arc_swap::ArcSwap,
    std::sync::{Condvar, Mutex, MutexGuard},
    wal_framing::group::Combiner,
};

/// For state that is sound between any two statements, so that a panic cannot have spoiled it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
