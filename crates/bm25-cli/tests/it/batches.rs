//! When `add` commits, and what it prints for each batch.

use crate::sandbox::{Sandbox, numbered};

#[test]
fn each_batch_has_one_line_of_the_fixed_shape() {
    let ran = Sandbox::new()
        .pipe("add idx --batch 2 --json", numbered(1..6))
        .ok();
    assert!(
        ran.stdout
            .starts_with(r#"{"outcome":"success","sequence":1,"documents":2,"token":""#)
    );
    assert_eq!(ran.each("sequence"), [1, 2, 3]);
    assert_eq!(ran.each("documents"), [2, 2, 1]);
}

#[test]
fn a_line_is_acknowledged_and_searchable_before_the_next_is_sent() {
    let sandbox = Sandbox::new();
    let mut add = sandbox.start("add idx --batch 1 --json");
    for id in 1..4 {
        add.send(&numbered(id..id + 1));
        assert_eq!(add.receive()["sequence"], id);
        assert_eq!(sandbox.hits(&format!("idx word{id}")), [id.to_string()]);
    }
    sandbox.run("remove idx 1 --wait 0").exits(1).says("locked");
    add.finish().ok();
}

#[test]
fn a_pipe_that_stalls_is_committed_by_default() {
    for (format, input) in [
        ("jsonl", numbered(1..3)),
        ("csv", "id,text\n1,a\n2,b\n".into()),
    ] {
        let sandbox = Sandbox::new();
        let mut add = sandbox.start(&format!("add idx --json --format {format}"));
        add.send(&input);
        assert_eq!(add.receive()["outcome"], "success");
        add.finish().ok();
        assert_eq!(sandbox.ids("idx"), ["1", "2"]);
    }
}

#[test]
fn repeated_ids_are_counted_and_the_last_record_stands() {
    let sandbox = Sandbox::with(&numbered(7..8));
    let input = r#"{"id":1,"text":"a"}
{"id":"1","text":"b"}
{"id":"x","text":"c"}
{"id":"x","text":"d"}
{"id":7,"text":"e"}"#;
    sandbox
        .pipe("add idx --batch 3", input)
        .ok()
        .says("2 repeated ids");
    assert_eq!(
        sandbox.run("get idx 1 x 7").ok().each("text"),
        ["b", "d", "e"]
    );
}

#[test]
fn empty_input_makes_an_empty_index() {
    let sandbox = Sandbox::with("");
    assert_eq!(sandbox.stats("idx")["documents"], 0);
    assert_eq!(sandbox.stats("idx")["sequence"], 0);
    assert!(sandbox.hits("idx fox").is_empty());
}

#[test]
fn a_conditional_run_needs_the_sequence_that_it_names() {
    let sandbox = Sandbox::with(&numbered(1..2));
    sandbox
        .pipe("add idx --if-sequence 0", numbered(2..3))
        .exits(1)
        .says("sequence 1, not 0");
    sandbox
        .pipe("add idx --if-sequence 1 --batch 1", numbered(3..5))
        .ok();
    assert_eq!(sandbox.ids("idx"), ["1", "3", "4"]);
}

#[test]
fn remove_takes_ids_or_a_filter() {
    let sandbox = Sandbox::with(
        r#"{"id":1,"n":1}
{"id":"a b","n":2}
{"id":3,"n":3}
{"id":4,"n":4}
{"id":-5,"n":0}"#,
    );
    sandbox
        .run("remove idx 'a b' -5 99")
        .ok()
        .says("removed 2 documents; 1 id not found");
    let ran = sandbox.run("remove idx --filter 'n >= 3' --json").ok();
    assert_eq!(
        (&ran.json()[0]["outcome"], &ran.json()[0]["documents"]),
        (&"success".into(), &2.into())
    );
    sandbox
        .run("remove idx --filter 'not m = 1'")
        .exits(1)
        .says("not an attribute");
    assert_eq!(sandbox.ids("idx"), ["1"]);
}
