//! Stand-ins at whose every step `shuttle` may switch threads. The real combiner has its own
//! schedule tests, so this one only keeps its contract: one commit at a time, of all who wait.

use std::sync::Arc;
use std::time::Instant;

pub(crate) use shuttle::sync::{Condvar, Mutex, MutexGuard};
use wal_framing::group::{Committer, SubmitError};

use super::lock;

pub(crate) struct ArcSwap<T>(Mutex<Arc<T>>);

impl<T> ArcSwap<T> {
    pub(crate) fn new(value: Arc<T>) -> Self {
        Self(Mutex::new(value))
    }

    pub(crate) fn load(&self) -> Arc<T> {
        lock(&self.0).clone()
    }

    pub(crate) fn store(&self, value: Arc<T>) {
        *lock(&self.0) = value;
    }
}

type Slot<C> = Arc<Mutex<Option<<C as Committer>::Response>>>;

pub(crate) struct Combiner<C: Committer> {
    committer: Mutex<C>,
    waiting: Mutex<Vec<(C::Request, Slot<C>)>>,
}

impl<C: Committer> Combiner<C> {
    pub(crate) fn with_late_handler(committer: C, _: usize, _: impl Fn(C::Response)) -> Self {
        Self {
            committer: Mutex::new(committer),
            waiting: Mutex::default(),
        }
    }

    pub(crate) fn submit_until(
        &self,
        request: C::Request,
        _: Option<Instant>,
        _: Option<&dyn Fn() -> bool>,
    ) -> Result<C::Response, SubmitError> {
        let slot = Slot::<C>::default();
        lock(&self.waiting).push((request, slot.clone()));
        let mut committer = lock(&self.committer);
        let (group, slots): (Vec<_>, Vec<_>) = lock(&self.waiting).drain(..).unzip();
        for (response, slot) in committer.commit(group).into_iter().zip(slots) {
            *lock(&slot) = Some(response);
        }
        lock(&slot).take().ok_or(SubmitError::Panicked)
    }

    pub(crate) fn lock(&self) -> Result<MutexGuard<'_, C>, SubmitError> {
        Ok(lock(&self.committer))
    }
}
