//! A bad record names its place and its cause, and the run says what it committed.

use std::io::Write;

use crate::sandbox::{Ran, Sandbox, numbered};

#[test]
fn the_batch_of_a_bad_record_is_absent_and_earlier_ones_stand() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.jsonl",
        numbered(1..6) + "\n{\"id\":6,\"text\":oops}\n" + &numbered(7..9),
    );
    sandbox
        .run("add idx a.jsonl")
        .exits(1)
        .says("a.jsonl:7: invalid JSON")
        .says("nothing was committed");
    assert!(!sandbox.path("idx").exists());
    let ran = sandbox.run("add idx a.jsonl --batch 2 --json").exits(5);
    assert_eq!(
        ran.each("outcome"),
        ["success", "success", "confirmed_failure"]
    );
    ran.says("committed 2 batches, up to sequence 2: added 4 documents, the last from a.jsonl:4");
    assert_eq!(sandbox.ids("idx"), ["1", "2", "3", "4"]);
}

#[test]
fn each_kind_of_bad_record_is_named_and_can_be_skipped() {
    let long_id = format!(r#"{{"id":"{}"}}"#, "x".repeat(4097));
    let cases: [(&[u8], &str); 10] = [
        (br#"{"id":5,"n":NaN}"#, "no NaN"),
        (br#"{"text":"a"}"#, "no id"),
        (br#"{"id":[1]}"#, "neither a string nor a number"),
        (br#"{"id":5,"id":6}"#, "ambiguous"),
        (br#"{"id":5,"text":"\ud800"}"#, "invalid JSON"),
        (br#"{"id":5,"text":"cut"#, "invalid JSON"),
        (br#"{"id":5,"_bm25_file":"/a"}"#, "reserved"),
        (b"{\"id\":5,\"text\":\"caf\xe9\"}", "--encoding"),
        (br#"[2,"a"]"#, "expected a JSON object"),
        (long_id.as_bytes(), "limit of 4096"),
    ];
    for (record, cause) in cases {
        let input = [
            numbered(1..2).as_bytes(),
            record,
            b"\n",
            numbered(3..4).as_bytes(),
        ]
        .concat();
        let sandbox = Sandbox::new();
        sandbox
            .pipe("add idx", &input)
            .exits(1)
            .says("<stdin>:2: ")
            .says(cause);
        sandbox
            .pipe("add idx --skip-bad", &input)
            .ok()
            .says("1 bad record skipped");
        assert_eq!(sandbox.ids("idx"), ["1", "3"]);
    }
}

#[test]
fn a_mistyped_path_is_found_before_anything_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", numbered(1..3));
    sandbox
        .run("add idx a.jsonl b.jsonl --batch 1")
        .exits(1)
        .says("b.jsonl: cannot open");
    assert!(!sandbox.path("idx").exists());
}

#[test]
fn an_endless_line_is_refused() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command("add idx").spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mebibyte = vec![b'x'; 1 << 20];
    let sent = (0..1000)
        .take_while(|_| stdin.write_all(&mebibyte).is_ok())
        .count();
    drop(stdin);
    Ran::from(child.wait_with_output().unwrap())
        .exits(1)
        .says("<stdin>:1: ")
        .says("64 MiB");
    assert!(sent < 70, "read {sent} MiB of one line");
}
