//! The requests that wait, when their group is due, and how they should wait for it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::contract::Committer;
use super::slot::Slot;
use crate::sync::{Instant, thread};

/// However slow the last commit was, a group waits no longer than this for stragglers.
const LONGEST_GATHERING: Duration = Duration::from_millis(2);

/// Roughly what it takes one thread to wake up and submit again.
const TURNAROUND: Duration = Duration::from_micros(5);

/// Waiters stay awake only for an answer that should come within this.
const LONGEST_YIELDING: Duration = Duration::from_millis(1);

/// How long waiters go straight to sleep once the processors have proved busy. One slow yield may
/// be chance, so the spell starts short, and doubles while they stay busy.
const FIRST_BUSY_SPELL: Duration = Duration::from_millis(2);
const LONGEST_BUSY_SPELL: Duration = Duration::from_millis(256);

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
    busy_until: Option<Instant>,
    busy_spell: Duration,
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
            busy_until: None,
            busy_spell: FIRST_BUSY_SPELL,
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
    /// to arrive starts the group, and the first in line does if they take longer than a round.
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
            .get_or_insert(now + self.round().min(LONGEST_GATHERING));
        if now >= until {
            Due::Now
        } else {
            Due::At(until)
        }
    }

    /// About how long one group takes, from its start to the return of all its submitters.
    fn round(&self) -> Duration {
        self.last_commit + TURNAROUND * u32::try_from(self.expected).unwrap_or(u32::MAX)
    }

    /// Until when a waiter should yield before it sleeps, if at all.
    ///
    /// On a fast disk, waking a group of sleepers takes as long as their sync. But a thread that
    /// yields to a busy one loses a time slice, where a sleeper would be run at once.
    pub(super) fn yield_until(&self) -> Option<Instant> {
        let (now, round) = (Instant::now(), self.round());
        let is_worth_it =
            round < LONGEST_YIELDING && self.busy_until.is_none_or(|until| now >= until);
        is_worth_it.then(|| now + (3 * round).min(LONGEST_YIELDING))
    }

    pub(super) fn note_busy_processors(&mut self) {
        let now = Instant::now();
        self.busy_spell = match self.busy_until {
            Some(until) if now < until => return,
            Some(until) if now - until < 5 * FIRST_BUSY_SPELL => {
                (2 * self.busy_spell).min(LONGEST_BUSY_SPELL)
            }
            _ => FIRST_BUSY_SPELL,
        };
        self.busy_until = Some(now + self.busy_spell);
    }

    /// Keeps the invariant, after the committer has come back or the first in line has left.
    pub(super) fn wake_first_in_line(&self) {
        match (self.guard_waiters.front(), self.waiting.front()) {
            (Some(thread), _) => thread.unpark(),
            (None, Some(waiter)) => waiter.slot.wake(),
            (None, None) => {}
        }
    }
}
