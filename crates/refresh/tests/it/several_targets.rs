//! One target failing does not stop the others.

use std::cell::Cell;

use refresh::{BoxError, Invalidate, NoOp, Retry};

#[test]
fn every_target_gets_its_turn() {
    let calls = Cell::new(0);
    let counts = |(): &()| -> Result<(), BoxError> {
        calls.set(calls.get() + 1);
        Ok(())
    };
    let fails = |(): &()| -> Result<(), BoxError> { Err("down".into()) };
    let panics = |(): &()| -> Result<(), BoxError> { panic!("broken") };
    let targets: [&dyn Invalidate<()>; 4] = [&fails, &counts, &panics, &counts];

    let incomplete = Retry::default().refresh_all(targets, &()).unwrap_err();
    assert_eq!(calls.get(), 2);
    assert_eq!(
        incomplete.to_string(),
        "2 of 4 targets not refreshed; \
         target 0 gave up after attempt 3: the invalidator returned an error; \
         target 2 gave up after attempt 3: the invalidator panicked"
    );
}

#[test]
fn no_failure_is_a_success() {
    assert_eq!(Retry::default().refresh_all(&[NoOp, NoOp], &()), Ok(()));
    assert_eq!(Retry::default().refresh_all(&[NoOp; 0], &()), Ok(()));
}
