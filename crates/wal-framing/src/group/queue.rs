//! The requests that wait, the slots that their answers come back in, and when a group is due.

use std::collections::VecDeque;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use super::contract::{Committer, SubmitError};
use crate::sync::{Instant, Mutex, MutexGuard, thread};

/// However slow the last commit was, a group waits no longer than this for stragglers.
const LONGEST_GATHERING: Duration = Duration::from_millis(2);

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
    pub(super) answer: Mutex<Answer<R>>,
    pub(super) thread: thread::Thread,
}

impl<R> Slot<R> {
    pub(super) fn for_this_thread() -> Arc<Self> {
        Arc::new(Self {
            answer: Mutex::new(Answer::Awaited),
            thread: thread::current(),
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
}

pub(super) struct Waiter<C: Committer> {
    pub(super) request: C::Request,
    pub(super) slot: Arc<Slot<C::Response>>,
}

/// Invariant: whenever the committer is here and somebody waits, the first in line is awake, is
/// being woken or has set a timer. Those who wait for a guard come before all requests.
pub(super) struct Queue<C: Committer> {
    /// Whoever has taken this out has the turn.
    pub(super) committer: Option<Box<C>>,
    pub(super) is_poisoned: bool,
    pub(super) waiting: VecDeque<Waiter<C>>,
    pub(super) guard_waiters: VecDeque<thread::Thread>,
    /// How many threads were submitting when the last group ended.
    pub(super) expected: usize,
    pub(super) last_commit: Duration,
    pub(super) gather_until: Option<Instant>,
}

pub(super) enum Due {
    Now,
    At(Instant),
    WhenWoken,
}

impl<C: Committer> Queue<C> {
    pub(super) fn new(committer: C) -> Self {
        Self {
            committer: Some(Box::new(committer)),
            is_poisoned: false,
            waiting: VecDeque::new(),
            guard_waiters: VecDeque::new(),
            expected: 1,
            last_commit: Duration::ZERO,
            gather_until: None,
        }
    }

    pub(super) fn position(&self, slot: &Arc<Slot<C::Response>>) -> Option<usize> {
        self.waiting
            .iter()
            .rposition(|waiter| Arc::ptr_eq(&waiter.slot, slot))
    }

    /// When the request at `position` should start a group.
    ///
    /// Threads that were just answered tend to come straight back. Starting without them would
    /// split the writers into two halves that take turns, at half the rate. So the last of them
    /// to arrive starts the group, and the first in line does if they take longer than a commit.
    pub(super) fn due(&mut self, position: usize) -> Due {
        if self.committer.is_none() || !self.guard_waiters.is_empty() {
            return Due::WhenWoken;
        }
        if self.waiting.len() >= self.expected {
            return Due::Now;
        }
        if position > 0 {
            return Due::WhenWoken;
        }
        let now = Instant::now();
        let until = *self
            .gather_until
            .get_or_insert(now + self.last_commit.min(LONGEST_GATHERING));
        if now >= until {
            Due::Now
        } else {
            Due::At(until)
        }
    }

    /// The thread that must be woken to keep the invariant.
    pub(super) fn first_in_line(&self) -> Option<thread::Thread> {
        let first_request = self.waiting.front().map(|waiter| &waiter.slot.thread);
        self.guard_waiters.front().or(first_request).cloned()
    }
}
