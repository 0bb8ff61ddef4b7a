//! `--token` and `resolve`.

use crate::sandbox::{Sandbox, numbered};

fn resolution(sandbox: &Sandbox, token: &str) -> serde_json::Value {
    sandbox
        .run(&format!("resolve idx {token} --json"))
        .ok()
        .each("resolution")
        .remove(0)
}

#[test]
fn a_run_with_a_token_applies_at_most_once() {
    let sandbox = Sandbox::new();
    let first = sandbox
        .pipe("add idx --token T --json", numbered(1..4))
        .ok();
    assert_eq!(
        first.stdout,
        "{\"outcome\":\"success\",\"sequence\":1,\"documents\":3,\"token\":\"T\"}\n"
    );
    sandbox.run("remove idx 2").ok();
    let again = sandbox
        .pipe("add idx --token T --json", numbered(1..4))
        .ok()
        .says("already committed");
    assert_eq!(again.each("sequence"), [1]);
    assert_eq!(sandbox.ids("idx"), ["1", "3"]);
    let other = sandbox
        .pipe("add idx --token T --json", numbered(9..10))
        .exits(1);
    assert_eq!(other.each("outcome"), ["confirmed_failure"]);
    assert_eq!(resolution(&sandbox, "T"), "committed");
    assert_eq!(resolution(&sandbox, "U"), "not_committed");
}

#[test]
fn numbered_tokens_let_a_stopped_run_be_repeated() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe("add idx --token T --batch 2", numbered(1..4) + "oops\n")
        .exits(5);
    assert_eq!(resolution(&sandbox, "T/1"), "committed");
    assert_eq!(resolution(&sandbox, "T/2"), "not_committed");
    let ran = sandbox
        .pipe("add idx --token T --batch 2 --json", numbered(1..6))
        .ok();
    assert_eq!(ran.each("token"), ["T/1", "T/2", "T/3"]);
    assert_eq!(ran.each("sequence"), [1, 2, 3]);
}

#[test]
fn a_folder_can_be_added_twice_under_one_token() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/a.md", "fox");
    for _ in 0..2 {
        assert_eq!(
            sandbox
                .run("add idx notes --token T --json")
                .ok()
                .each("sequence"),
            [1]
        );
    }
}

#[test]
fn beside_a_writer_nothing_is_ruled_out() {
    let sandbox = Sandbox::new();
    let mut add = sandbox.start("add idx --batch 1 --json");
    add.send(&numbered(1..2));
    let token = add.receive()["token"].as_str().unwrap().to_owned();
    assert_eq!(resolution(&sandbox, "other"), "unknown");
    sandbox
        .run("resolve idx other")
        .ok()
        .says("another process is writing");
    add.finish().ok();
    assert_eq!(resolution(&sandbox, &token), "committed");
}

#[test]
fn a_forgotten_token_is_unknown() {
    let sandbox = Sandbox::new();
    sandbox.pipe("add idx --token T", numbered(1..2)).ok();
    sandbox.run("checkpoint idx --forget-tokens-through 1").ok();
    assert_eq!(resolution(&sandbox, "T"), "unknown");
}

#[test]
fn resolving_the_token_of_a_whole_run_points_to_those_of_its_batches() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe("add idx --token T --batch 1", r#"{"id":1,"text":"fox"}"#)
        .ok();
    sandbox
        .run("resolve idx T")
        .ok()
        .says("\"T/1\" is committed");
    assert_eq!(sandbox.run("resolve idx U").ok().stderr, "");
}
