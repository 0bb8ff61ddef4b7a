//! Whatever an invalidator does, the caller gets the kind of the last cause and no text.

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::panic::panic_any;
use std::sync::Arc;

use refresh::{BoxError, Cause, NoOp, Retry};

fn cause_of(target: impl Fn(&()) -> Result<(), BoxError>) -> Cause {
    let error = Retry::default().refresh(&target, &()).unwrap_err();
    assert_eq!(error.attempts, 3);
    assert!(!format!("{error} {error:?}").contains("hunter2"));
    error.cause
}

#[derive(Debug, thiserror::Error)]
#[error("hunter2")]
struct Wrapper(#[source] io::Error);

#[derive(Debug, thiserror::Error)]
#[error("hunter2")]
struct PanicsOnDrop;

impl Drop for PanicsOnDrop {
    fn drop(&mut self) {
        panic_any(Self);
    }
}

#[test]
fn errors_are_reduced_to_their_kind() {
    let timeout = || io::Error::new(ErrorKind::TimedOut, "hunter2");
    assert_eq!(cause_of(|()| Err("hunter2".into())), Cause::Failed);
    assert_eq!(
        cause_of(|()| Err(timeout().into())),
        Cause::Io(ErrorKind::TimedOut)
    );
    assert_eq!(
        cause_of(|()| Err(Wrapper(timeout()).into())),
        Cause::Io(ErrorKind::TimedOut)
    );
}

#[test]
fn the_last_cause_is_reported() {
    let first = Cell::new(true);
    let target = |(): &()| match first.replace(false) {
        true => Err(Cause::TargetGone.into()),
        false => Err("hunter2".into()),
    };
    assert_eq!(cause_of(target), Cause::Failed);
}

#[test]
fn no_panic_escapes() {
    assert_eq!(cause_of(|()| panic!("hunter2")), Cause::Panicked);
    assert_eq!(cause_of(|()| panic_any(PanicsOnDrop)), Cause::Panicked);
    assert_eq!(cause_of(|()| Err(PanicsOnDrop.into())), Cause::Panicked);
}

#[test]
fn a_dropped_target_is_a_failed_attempt() {
    let target = Arc::new(NoOp);
    let weak = Arc::downgrade(&target);
    assert_eq!(Retry::default().refresh(&weak, &()), Ok(1));
    drop(target);
    let error = Retry::default().refresh(&weak, &()).unwrap_err();
    assert_eq!((error.attempts, error.cause), (3, Cause::TargetGone));
}
