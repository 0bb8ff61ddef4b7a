//! The `serde` feature.

use mutation_outcome::{Evidence, Message, MutationError, Outcome, Status, classify};
use serde_json::json;

#[test]
fn outcomes_keep_their_spelling() {
    for outcome in [
        Outcome::Success,
        Outcome::ConfirmedFailure,
        Outcome::Indeterminate,
        Outcome::CommittedRefreshIncomplete,
    ] {
        assert_eq!(json!(outcome), json!(outcome.as_str()));
    }
}

#[test]
fn an_error_keeps_its_commit_and_not_its_secret() {
    let reply = Evidence::Reply {
        identity: 1,
        status: Status::Committed(42),
    };
    let error = classify(&1, reply)
        .settle(|_| Err(Message::new("hunter2 refused", &["hunter2"])))
        .unwrap_err();
    let value = json!({
        "cause": {"refresh_failed": 42},
        "provider_code": 0,
        "message": null,
        "refresh_diagnostic": "*** refused",
    });
    assert_eq!(json!(error), value);
    assert_eq!(
        serde_json::from_value::<MutationError<u64>>(value).unwrap(),
        error
    );
}

#[test]
fn deserialising_sanitises() {
    let raw = format!("\x1b\u{202e}{}", "é".repeat(600));
    let message: Message = serde_json::from_value(json!(raw)).unwrap();
    assert_eq!(message.as_str(), "é".repeat(512));
}

#[test]
fn a_success_does_not_deserialise_as_an_error() {
    let parse = |cause| {
        serde_json::from_value::<MutationError<u64>>(json!({"cause": cause, "provider_code": 0}))
    };
    assert!(parse("conflict").is_ok());
    assert!(parse("success").is_err());
}
