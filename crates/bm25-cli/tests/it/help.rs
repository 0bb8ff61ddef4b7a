//! Help, completions, the manual page and events.

use crate::sandbox::{Sandbox, numbered};

#[test]
fn help_has_examples_and_the_exit_statuses() {
    let sandbox = Sandbox::new();
    sandbox
        .run("--help")
        .ok()
        .says("Examples:")
        .says("3  indeterminate");
    for command in ["add", "remove", "search"] {
        sandbox
            .run(&format!("{command} --help"))
            .ok()
            .says(&format!("Examples:\n  bm25 {command} "));
    }
    assert_eq!(
        sandbox.run("--version").ok().stdout,
        format!("bm25 {}\n", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn completions_and_the_manual_know_the_options() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        sandbox
            .run(&format!("completions {shell}"))
            .ok()
            .says("import-velesdb")
            .says("skip-bad");
    }
    sandbox
        .run("man")
        .ok()
        .says(".TH bm25 1")
        .says(".SH \"BM25 SEARCH\"")
        .says("\\-\\-skip\\-bad");
}

#[test]
fn events_go_to_standard_error_without_document_text() {
    let ran = Sandbox::new()
        .pipe("add idx -vv --json", numbered(1..2))
        .ok();
    assert_eq!(ran.each("outcome"), ["success"]);
    assert!(
        ran.stderr.contains("checkpoint") && !ran.stderr.contains("word1"),
        "{ran:?}"
    );
}
