//! Shuttle's threads and locks, and a clock that moves only when a thread waits.

use std::ops::{Add, Sub};
use std::time::Duration;

pub(crate) use shuttle::sync::{Mutex, MutexGuard};

// Shuttle runs all its threads on the one that started it.
std::thread_local!(static NOW: std::cell::Cell<Duration> = const { std::cell::Cell::new(Duration::ZERO) });

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Instant(Duration);

pub(crate) fn pass_time(duration: Duration) {
    NOW.set(NOW.get() + duration);
}

impl Instant {
    pub(crate) fn now() -> Self {
        Self(NOW.get())
    }

    pub(crate) fn saturating_duration_since(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0 + duration)
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        self.saturating_duration_since(earlier)
    }
}

pub(crate) mod thread {
    use std::time::Duration;

    pub(crate) use shuttle::thread::{Builder, Thread, current, panicking, park};

    pub(crate) fn yield_now() {
        shuttle::thread::yield_now();
        super::pass_time(Duration::from_micros(60));
    }

    /// Lets the others run, and wakes either early or at the end of the wait.
    pub(crate) fn park_timeout(duration: Duration) {
        use shuttle::rand::Rng;
        yield_now();
        if shuttle::rand::thread_rng().gen_bool(0.3) {
            super::pass_time(duration);
        }
    }
}
