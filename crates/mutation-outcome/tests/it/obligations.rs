//! What each verdict owes the caches, and what a failed refresh does to it.

use mutation_outcome::{
    Cause, ErrorKind, Evidence, Interruption, Message, MutationError, NotSent, Obligation, Status,
    Verdict, classify,
};

fn verdict(status: Status<u64>) -> Verdict<u64> {
    classify(
        &(),
        Evidence::Reply {
            identity: (),
            status,
        },
    )
}

fn fail_refresh(verdict: Verdict<u64>, expected: Option<u64>) -> MutationError<u64> {
    let diagnostic = Message::new("cache down", &[]);
    let error = verdict
        .settle(|result| {
            assert_eq!(result.copied(), expected);
            Err(diagnostic.clone())
        })
        .expect_err("a failed refresh is never a success");
    assert_eq!(error.refresh_diagnostic(), Some(&diagnostic));
    error
}

#[test]
fn a_commit_stands_when_its_refresh_fails() {
    let verdict = verdict(Status::Committed(42));
    assert_eq!(verdict.owes(), Obligation::Required);
    let error = fail_refresh(verdict, Some(42));
    assert_eq!(error.kind(), ErrorKind::CommittedRefreshIncomplete);
    assert_eq!(error.commit(), Some(&42));
    assert!(!error.is_safe_to_retry());
}

#[test]
fn a_no_op_whose_refresh_fails_is_a_confirmed_failure() {
    let verdict = verdict(Status::NoOp(41));
    assert_eq!(verdict.owes(), Obligation::Required);
    let error = fail_refresh(verdict, Some(41));
    assert_eq!(error.cause(), &Cause::NoOpRefreshFailed);
    assert_eq!(error.kind(), ErrorKind::ConfirmedFailure);
    assert_eq!(error.commit(), None);
}

#[test]
fn a_conflict_only_gains_a_diagnostic() {
    let verdict = verdict(Status::Conflict { code: 9 });
    assert_eq!(verdict.owes(), Obligation::BestEffort);
    let refreshed = verdict.clone().settle(|_| Ok(())).unwrap_err();
    assert_eq!(refreshed.refresh_diagnostic(), None);
    let error = fail_refresh(verdict, None);
    assert_eq!(
        (error.cause(), error.provider_code()),
        (&Cause::Conflict, 9)
    );
}

#[test]
fn nothing_else_touches_the_caches() {
    for verdict in [
        verdict(Status::Rejected { code: 1 }),
        verdict(Status::Other { code: 1 }),
        classify(&(), Evidence::NotSent(NotSent::Cancelled)),
        classify(&(), Evidence::Interrupted(Interruption::Timeout)),
        classify(&(), Evidence::Partial { code: 0 }),
        classify(
            &1,
            Evidence::Reply {
                identity: 2,
                status: Status::Conflict { code: 9 },
            },
        ),
    ] {
        assert_eq!(verdict.owes(), Obligation::None);
        assert!(verdict.settle(|_| panic!("no refresh is owed")).is_err());
    }
}
