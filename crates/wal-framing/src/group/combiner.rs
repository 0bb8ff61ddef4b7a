//! Queueing a request, and waiting for its answer or for the turn to commit.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::contract::{Committer, SubmitError};
use super::queue::{Due, Queue, Waiter};
use super::slot::{Answer, Slot, Yielded, lock};
use super::turn::{Guard, Shared, Turn};
use crate::sync::{Instant, Mutex, MutexGuard, thread};

const CANCELLATION_POLL: Duration = Duration::from_millis(5);

/// Lets many threads share one [`Committer`], each commit serving all who are waiting.
///
/// It has no thread of its own: a request that finds the committer idle runs it on the spot.
/// Clones share the queue.
pub struct Combiner<C: Committer> {
    shared: Arc<Shared<C>>,
}

impl<C: Committer> Combiner<C> {
    /// A combiner that lets `queue_capacity` requests (at least one) wait for the next group.
    pub fn new(committer: C, queue_capacity: usize) -> Self {
        Self::with_late_handler(committer, queue_capacity, drop)
    }

    /// Like [`new`](Self::new), with a handler for the responses to requests that ended as
    /// [`SubmitError::InFlight`]. It runs on the committing thread after its turn, holding no
    /// lock, and may use the combiner.
    pub fn with_late_handler(
        committer: C,
        queue_capacity: usize,
        on_late: impl Fn(C::Response) + Send + Sync + 'static,
    ) -> Self {
        let queue = Mutex::new(Queue::new(committer));
        Self {
            shared: Arc::new(Shared {
                queue,
                capacity: queue_capacity.max(1),
                on_late: Box::new(on_late),
            }),
        }
    }

    /// Has a request committed, and waits for its response however long that takes.
    pub fn submit(&self, request: C::Request) -> Result<C::Response, SubmitError> {
        self.submit_until(request, None, None)
    }

    /// Like [`submit`](Self::submit), but returns at the deadline even if the commit hangs, for
    /// which the commit runs on another thread. While the request is queued, `is_cancelled` is
    /// asked every few milliseconds whether to withdraw it.
    pub fn submit_until(
        &self,
        request: C::Request,
        deadline: Option<Instant>,
        is_cancelled: Option<&dyn Fn() -> bool>,
    ) -> Result<C::Response, SubmitError> {
        let reason_to_leave = || match is_cancelled.is_some_and(|is_cancelled| is_cancelled()) {
            true => Some(SubmitError::Cancelled),
            false => deadline
                .filter(|&deadline| Instant::now() >= deadline)
                .map(|_| SubmitError::Expired),
        };
        if let Some(reason) = reason_to_leave() {
            return Err(reason);
        }
        let slot = Slot::for_this_thread();
        let mut queue = lock(&self.shared.queue);
        if queue.waiting.len() >= self.shared.capacity {
            return Err(SubmitError::QueueFull);
        }
        queue.waiting.push_back(Waiter {
            request,
            slot: slot.clone(),
        });

        let mut leave = None;
        while let Some(position) = queue.position(&slot) {
            if let Some(reason) = leave.or(queue.is_poisoned.then_some(SubmitError::Poisoned)) {
                return Err(withdraw(queue, position, reason));
            }
            let gather_until = match queue.due(position) {
                Due::At(instant) => Some(instant),
                Due::WhenWoken => None,
                Due::Now if deadline.is_none() => {
                    self.shared.commit_waiting(queue);
                    return await_answer(&slot, None);
                }
                Due::Now if self.start_helper() => None,
                Due::Now => return Err(withdraw(queue, position, SubmitError::NoThread)),
            };
            let poll_at = is_cancelled.map(|_| Instant::now() + CANCELLATION_POLL);
            self.wait(
                queue,
                &slot,
                [deadline, gather_until, poll_at]
                    .into_iter()
                    .flatten()
                    .min(),
            );
            if let Some(result) = slot.take(Answer::Awaited) {
                return result;
            }
            leave = reason_to_leave();
            queue = lock(&self.shared.queue);
        }
        // The first wait may have ended before the group began, or in a wake-up left from earlier.
        if let Some(result) = slot.take(Answer::Awaited) {
            return result;
        }
        self.wait(queue, &slot, deadline);
        await_answer(&slot, deadline)
    }

    /// Waits for the current group to end, and holds the next off until the guard is dropped.
    /// The only error is [`SubmitError::Poisoned`], which a panic under the guard also causes.
    pub fn lock(&self) -> Result<Guard<'_, C>, SubmitError> {
        let this_thread = thread::current();
        let mut queue = lock(&self.shared.queue);
        queue.guard_waiters.push_back(this_thread.clone());
        while !queue.is_poisoned {
            if queue
                .guard_waiters
                .front()
                .is_some_and(|first| first.id() == this_thread.id())
                && let Some(committer) = queue.committer.take()
            {
                queue.guard_waiters.pop_front();
                return Ok(Guard::new(&self.shared, committer));
            }
            drop(queue);
            thread::park();
            queue = lock(&self.shared.queue);
        }
        queue.guard_waiters.clear();
        Err(SubmitError::Poisoned)
    }

    /// Waits until woken or `until`, or for less.
    fn wait(
        &self,
        queue: MutexGuard<'_, Queue<C>>,
        slot: &Slot<C::Response>,
        until: Option<Instant>,
    ) {
        let yield_until = queue.yield_until();
        drop(queue);
        match yield_until
            .map(|limit| slot.yield_until(until.map_or(limit, |until| until.min(limit))))
        {
            Some(Yielded::Woken) => {}
            Some(Yielded::ToBusyThread) => lock(&self.shared.queue).note_busy_processors(),
            Some(Yielded::InVain) | None => park_until(until),
        }
    }

    /// Has a short-lived thread commit what is queued. If somebody else takes the turn first,
    /// the end of that turn wakes whoever is left.
    fn start_helper(&self) -> bool {
        let shared = self.shared.clone();
        let commit = move || shared.commit_waiting(lock(&shared.queue));
        thread::Builder::new()
            .name("group-commit".to_owned())
            .spawn(commit)
            .is_ok()
    }
}

impl<C: Committer> Shared<C> {
    fn commit_waiting(&self, mut queue: MutexGuard<'_, Queue<C>>) {
        if queue.guard_waiters.is_empty()
            && !queue.waiting.is_empty()
            && let Some(turn) = Turn::take(&mut queue)
        {
            drop(queue);
            turn.run(self);
        }
    }
}

fn withdraw<C: Committer>(
    mut queue: MutexGuard<'_, Queue<C>>,
    position: usize,
    reason: SubmitError,
) -> SubmitError {
    let withdrawn = queue.waiting.remove(position);
    queue.wake_first_in_line();
    // The request's destructor is the caller's code, so it runs outside the lock.
    drop((queue, withdrawn));
    reason
}

/// Waits for the answer to a request that has left the queue.
fn await_answer<R>(slot: &Slot<R>, deadline: Option<Instant>) -> Result<R, SubmitError> {
    loop {
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return slot
                .take(Answer::Unwanted)
                .unwrap_or(Err(SubmitError::InFlight));
        }
        if let Some(result) = slot.take(Answer::Awaited) {
            return result;
        }
        park_until(deadline);
    }
}

fn park_until(instant: Option<Instant>) {
    match instant {
        Some(instant) => thread::park_timeout(instant.saturating_duration_since(Instant::now())),
        None => thread::park(),
    }
}

impl<C: Committer> Clone for Combiner<C> {
    fn clone(&self) -> Self {
        Self {
            shared: self.shared.clone(),
        }
    }
}

impl<C: Committer> fmt::Debug for Combiner<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Combiner")
            .field("capacity", &self.shared.capacity)
            .finish_non_exhaustive()
    }
}
