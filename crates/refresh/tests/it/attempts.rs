//! The retry is bounded, and stops at the first success.

use std::cell::Cell;
use std::num::NonZeroU32;

use refresh::{BoxError, NoOp, Retry};

/// The attempts reported for a target that fails its first `failures` calls, and the calls made.
fn run(retry: Retry, failures: u32) -> (Result<u32, u32>, u32) {
    let calls = Cell::new(0);
    let target = |change: &str| -> Result<(), BoxError> {
        assert_eq!(change, "key");
        calls.set(calls.get() + 1);
        if calls.get() <= failures {
            Err("not yet".into())
        } else {
            Ok(())
        }
    };
    let result = retry.refresh(&target, "key");
    (result.map_err(|error| error.attempts), calls.get())
}

#[test]
fn three_attempts_by_default() {
    assert_eq!(run(Retry::default(), 0), (Ok(1), 1));
    assert_eq!(run(Retry::default(), 2), (Ok(3), 3));
    assert_eq!(run(Retry::default(), 3), (Err(3), 3));
}

#[test]
fn the_bound_can_be_set() {
    for attempts in [1, 2, 10] {
        let retry = Retry::default().attempts(NonZeroU32::new(attempts).unwrap());
        assert_eq!(run(retry, u32::MAX), (Err(attempts), attempts));
    }
}

#[test]
fn the_no_op_succeeds_at_once() {
    assert_eq!(Retry::default().refresh(&NoOp, "key"), Ok(1));
}
