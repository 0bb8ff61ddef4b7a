//! Where one submitter waits, and where its answer comes back.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use super::contract::SubmitError;
use crate::sync::{Instant, Mutex, MutexGuard, thread};

/// A yield that lasts this long gave a whole time slice to a busy thread.
const SLOW_YIELD: Duration = Duration::from_millis(1);

// No lock here is held across a caller's code, so a poisoned one guards nothing half done.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) enum Answer<R> {
    Awaited,
    Given(Result<R, SubmitError>),
    /// The submitter has left.
    Unwanted,
}

pub(super) struct Slot<R> {
    answer: Mutex<Answer<R>>,
    thread: thread::Thread,
    /// Only a hint to stop yielding. Unparking is what no waiter can miss.
    is_woken: AtomicBool,
}

/// How a spell of yielding ended.
pub(super) enum Yielded {
    Woken,
    InVain,
    ToBusyThread,
}

impl<R> Slot<R> {
    pub(super) fn for_this_thread() -> Arc<Self> {
        let (answer, thread) = (Mutex::new(Answer::Awaited), thread::current());
        Arc::new(Self {
            answer,
            thread,
            is_woken: AtomicBool::new(false),
        })
    }

    /// Hands the result over, or gives it back if the submitter has left.
    pub(super) fn give(&self, result: Result<R, SubmitError>) -> Option<Result<R, SubmitError>> {
        let mut answer = lock(&self.answer);
        if matches!(*answer, Answer::Unwanted) {
            return Some(result);
        }
        *answer = Answer::Given(result);
        None
    }

    /// Takes the result if it has come, and otherwise leaves `instead` in the slot.
    pub(super) fn take(&self, instead: Answer<R>) -> Option<Result<R, SubmitError>> {
        match std::mem::replace(&mut *lock(&self.answer), instead) {
            Answer::Given(result) => Some(result),
            Answer::Awaited | Answer::Unwanted => None,
        }
    }

    pub(super) fn wake(&self) {
        if self.thread.id() != thread::current().id() {
            self.is_woken.store(true, Ordering::Release);
            self.thread.unpark();
        }
    }

    /// Stays awake, giving way to any other thread, until woken or `until`.
    pub(super) fn yield_until(&self, until: Instant) -> Yielded {
        let mut now = Instant::now();
        while !self.is_woken.swap(false, Ordering::Acquire) {
            if now >= until {
                return Yielded::InVain;
            }
            thread::yield_now();
            let before = std::mem::replace(&mut now, Instant::now());
            if now - before >= SLOW_YIELD {
                return Yielded::ToBusyThread;
            }
        }
        Yielded::Woken
    }
}
