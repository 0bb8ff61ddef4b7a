//! Every row of the outcome table.

use std::error::Error;

use mutation_outcome::{
    Cause, ErrorKind, Evidence, Interruption, Message, MutationError, NotSent, Outcome, Status,
    classify,
};
use proptest::prelude::*;

const REQUEST: u8 = 7;

/// Evidence, and the cause, kind and provider code that it must give.
type Row = (Evidence<u8, u64>, Cause<u64>, ErrorKind, i32);

fn reply(identity: u8, status: Status<u64>) -> Evidence<u8, u64> {
    Evidence::Reply { identity, status }
}

#[rustfmt::skip]
fn error_rows(code: i32) -> Vec<Row> {
    use ErrorKind::{ConfirmedFailure, Indeterminate};
    use Interruption::{Disconnected, Timeout, WorkerLost};
    use NotSent::{AdmissionRefused, BudgetSpent, Cancelled, Invalid, NoConnection};

    let other = REQUEST + 1;
    let mut rows = vec![
        (reply(REQUEST, Status::Rejected { code }), Cause::Rejected, ConfirmedFailure, code),
        (reply(REQUEST, Status::Conflict { code }), Cause::Conflict, ConfirmedFailure, code),
        (reply(REQUEST, Status::Other { code }), Cause::ProviderFailed, Indeterminate, code),
        (Evidence::Partial { code }, Cause::PartialReply, Indeterminate, code),
        (Evidence::Untrusted { code }, Cause::UntrustedReply, Indeterminate, code),
        (reply(other, Status::Committed(1)), Cause::MismatchedReply, Indeterminate, 0),
        (reply(other, Status::NoOp(1)), Cause::MismatchedReply, Indeterminate, 0),
        (reply(other, Status::Rejected { code }), Cause::MismatchedReply, Indeterminate, code),
        (reply(other, Status::Conflict { code }), Cause::MismatchedReply, Indeterminate, code),
        (reply(other, Status::Other { code }), Cause::MismatchedReply, Indeterminate, code),
    ];
    for why in [BudgetSpent, AdmissionRefused, Cancelled, NoConnection, Invalid] {
        rows.push((Evidence::NotSent(why), Cause::NotSent(why), ConfirmedFailure, 0));
    }
    for why in [Timeout, Disconnected, WorkerLost] {
        rows.push((Evidence::Interrupted(why), Cause::Interrupted(why), Indeterminate, 0));
    }
    rows
}

fn misleading_text() -> impl Strategy<Value = String> {
    let claims =
        "(success|committed|code 0|conflict|rolled back|timeout|MUTATION_NOT_COMMITTED| )*";
    prop_oneof![claims, any::<String>()]
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn neither_text_nor_code_changes_a_classification(
        text in misleading_text(),
        code in prop_oneof![Just(0), any::<i32>()],
    ) {
        let settle = |evidence| {
            classify(&REQUEST, evidence).with_message(Message::new(&text, &[])).settle(|_| Ok(()))
        };
        prop_assert_eq!(settle(reply(REQUEST, Status::Committed(42))), Ok(42));
        prop_assert_eq!(settle(reply(REQUEST, Status::NoOp(41))), Ok(41));
        for (evidence, cause, kind, provider_code) in error_rows(code) {
            let error = settle(evidence).unwrap_err();
            prop_assert_eq!(error.cause(), &cause);
            prop_assert_eq!(error.kind(), kind);
            prop_assert_eq!(error.provider_code(), provider_code);
            prop_assert_eq!(error.is_safe_to_retry(), kind == ErrorKind::ConfirmedFailure);
            prop_assert_eq!(error.commit(), None);
        }
    }
}

#[test]
fn codes_and_spellings_are_stable() {
    let names = |kind: ErrorKind| (Outcome::from(kind).to_string(), kind.code());
    assert_eq!(Outcome::Success.as_str(), "success");
    assert_eq!(
        names(ErrorKind::ConfirmedFailure),
        ("confirmed_failure".into(), "MUTATION_NOT_COMMITTED")
    );
    assert_eq!(
        names(ErrorKind::Indeterminate),
        ("indeterminate".into(), "MUTATION_INDETERMINATE")
    );
    assert_eq!(
        names(ErrorKind::CommittedRefreshIncomplete),
        (
            "committed_refresh_incomplete".into(),
            "MUTATION_COMMITTED_REFRESH_INCOMPLETE"
        )
    );
}

#[test]
fn an_indeterminate_error_points_at_the_authoritative_state() {
    let error = MutationError::<u64>::from(Interruption::Timeout);
    assert_eq!(
        error.to_string(),
        "MUTATION_INDETERMINATE: the time allowed ran out after the write began (code 0). \
         The write may or may not be committed. Check the authoritative state before you try again."
    );
}

#[test]
fn the_detail_is_the_code_and_any_message() {
    let detail = |text| {
        classify(&REQUEST, reply(REQUEST, Status::Other { code: 14 }))
            .with_message(Message::new(text, &[]))
            .settle(|_| Ok(()))
            .unwrap_err()
            .detail()
    };
    assert_eq!(detail("quota"), "code 14: quota");
    assert_eq!(detail("\r\n"), "code 14");
}

#[test]
fn raw_text_is_not_reachable() {
    let error = MutationError::<u64>::from(NotSent::Invalid)
        .with_message(Message::new("bad key hunter2", &["hunter2"]));
    let shown = format!("{error} {error:?}");
    assert!(shown.contains("bad key ***") && !shown.contains("hunter2"));
    assert!(error.source().is_none());
}
