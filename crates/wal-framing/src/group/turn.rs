//! Having the committer: to commit a group, or for a caller's own use.

use std::ops::{Deref, DerefMut};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use super::contract::{Committer, SubmitError};
use super::queue::Queue;
use super::slot::{Slot, lock};
use crate::sync::{Instant, Mutex, thread};

pub(super) struct Shared<C: Committer> {
    pub(super) queue: Mutex<Queue<C>>,
    pub(super) capacity: usize,
    pub(super) on_late: Box<dyn Fn(C::Response) + Send + Sync>,
}

/// A group that has left the queue, with the committer.
pub(super) struct Turn<C: Committer> {
    committer: Box<C>,
    requests: Vec<C::Request>,
    slots: Vec<Arc<Slot<C::Response>>>,
}

impl<C: Committer> Turn<C> {
    pub(super) fn take(queue: &mut Queue<C>) -> Option<Self> {
        let committer = queue.committer.take()?;
        let (requests, slots) = queue
            .waiting
            .drain(..)
            .map(|waiter| (waiter.request, waiter.slot))
            .unzip();
        queue.gather_until = None;
        Some(Self {
            committer,
            requests,
            slots,
        })
    }

    /// Commits the group and answers everyone in it. A panic is caught, because this thread's
    /// own request is no more to blame than any other.
    pub(super) fn run(self, shared: &Shared<C>) {
        let Self {
            mut committer,
            requests,
            slots,
        } = self;
        let started = Instant::now();
        let committed = panic::catch_unwind(AssertUnwindSafe(move || {
            (committer.commit(requests), committer)
        }));
        let (responses, committer) = committed.ok().unzip();
        let last_commit = Instant::now() - started;
        shared.hand_back(committer, |queue| {
            queue.expected = slots.len() + queue.waiting.len();
            queue.last_commit = last_commit;
        });

        let mut responses = responses.into_iter().flatten();
        let mut late = Vec::new();
        for slot in &slots {
            late.extend(
                slot.give(responses.next().ok_or(SubmitError::Panicked))
                    .and_then(Result::ok),
            );
            slot.wake();
        }
        late.into_iter().for_each(&shared.on_late);
    }
}

impl<C: Committer> Shared<C> {
    /// Ends a turn. Without a committer to hand back, everyone who waits is turned away.
    fn hand_back(&self, committer: Option<Box<C>>, record: impl FnOnce(&mut Queue<C>)) {
        let mut queue = lock(&self.queue);
        record(&mut queue);
        queue.is_poisoned = committer.is_none();
        queue.committer = committer;
        if queue.is_poisoned {
            queue.waiting.iter().for_each(|waiter| waiter.slot.wake());
            queue.guard_waiters.iter().for_each(thread::Thread::unpark);
        } else {
            queue.wake_first_in_line();
        }
    }
}

/// Sole use of the committer between two groups, from [`Combiner::lock`](super::Combiner::lock).
pub struct Guard<'a, C: Committer> {
    shared: &'a Shared<C>,
    /// `None` only while dropping.
    committer: Option<Box<C>>,
    /// A guard taken during unwinding has not been interrupted by it.
    was_panicking: bool,
}

impl<'a, C: Committer> Guard<'a, C> {
    pub(super) fn new(shared: &'a Shared<C>, committer: Box<C>) -> Self {
        Self {
            shared,
            committer: Some(committer),
            was_panicking: thread::panicking(),
        }
    }
}

impl<C: Committer> Deref for Guard<'_, C> {
    type Target = C;

    fn deref(&self) -> &C {
        self.committer
            .as_deref()
            .unwrap_or_else(|| unreachable!("the guard is being dropped"))
    }
}

impl<C: Committer> DerefMut for Guard<'_, C> {
    fn deref_mut(&mut self) -> &mut C {
        self.committer
            .as_deref_mut()
            .unwrap_or_else(|| unreachable!("the guard is being dropped"))
    }
}

impl<C: Committer> Drop for Guard<'_, C> {
    fn drop(&mut self) {
        let is_sound = self.was_panicking || !thread::panicking();
        self.shared
            .hand_back(self.committer.take().filter(|_| is_sound), |_| {});
    }
}
