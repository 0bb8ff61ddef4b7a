//! What `add` read, `get` and `export` give back.

use bm25_wal::{Document, Index};

use crate::sandbox::Sandbox;

const RECORDS: &str = r#"{"id":1,"text":"plain"}
{"id":2,"z":"order","a":"of","m":"members"}
{"id":3,"null":null,"nested":{"b":[1,{"c":null}],"a":"x y"},"empty":{},"none":[]}
{"id":4,"huge":123456789012345678901234567890,"far":1e400,"fine":0.10000000000000000001,"v":1.10,"zero":-0}
{"id":5,"tags":["a","b"],"mixed":[1,"two",true,2.5],"holes":[1,null],"deep":[[1],[2]],"on":false}
{"id":6,"text":"null","number":"12","escapes":"\"\\\n\u0000\u007f\u009b\u202e😀"}
{"id":7}
{"id":"007","_id":"other","ID":"third"}
{"id":"","text":""}
{"id":9007199254740992}
{"id":"9007199254740993"}
"#;

#[test]
fn records_come_back_byte_for_byte() {
    let sandbox = Sandbox::with(RECORDS);
    let mut expected: Vec<_> = RECORDS.lines().collect();
    expected.sort();
    assert_eq!(sandbox.export("idx"), expected);
    assert_eq!(
        sandbox.run("get idx 1").ok().stdout,
        "{\"id\":1,\"text\":\"plain\"}\n"
    );
    assert_eq!(
        sandbox.hits("idx --filter 'v = 1.1 and huge > 1e29'"),
        ["4"]
    );
    sandbox.run("get idx 99").exits(1).says("no document");
}

/// Copies `idx` through an export, and compares the copy by the library.
fn assert_copies_exactly(sandbox: &Sandbox) {
    sandbox
        .pipe("add copy", sandbox.run("export idx").ok().stdout)
        .ok();
    let [original, copy] = ["idx", "copy"].map(|name| {
        let snapshot = Index::open_read_only(sandbox.path(name))
            .unwrap()
            .snapshot();
        let mut documents: Vec<_> = snapshot.documents().map(Result::unwrap).collect();
        documents.sort_by(|a, b| a.0.cmp(&b.0));
        (snapshot.settings().analyzer.identity(), documents)
    });
    assert!(!original.1.is_empty());
    assert_eq!(original, copy);
}

#[test]
fn an_export_makes_an_equal_index_whatever_the_options_were() {
    for options in [
        "",
        "--language german",
        "--text z,nested,tags,huge,null",
        "--attribute text,number,nested",
        "--stored text,number,tags,v",
    ] {
        let sandbox = Sandbox::new();
        sandbox.pipe(&format!("add idx {options}"), RECORDS).ok();
        sandbox.write("notes/a.md", "a file");
        sandbox.run("add idx notes").ok();
        assert_copies_exactly(&sandbox);
        let bare = sandbox.run("export idx --bare").ok().stdout;
        assert!(
            RECORDS
                .lines()
                .all(|record| bare.lines().any(|line| line == record)),
            "{bare}"
        );
    }
}

#[test]
fn documents_that_a_program_wrote_are_copied_exactly() {
    let sandbox = Sandbox::new();
    let index = Index::open(sandbox.path("idx")).unwrap();
    let mut document = Document::new()
        .text("id", "a")
        .text("p", "b")
        .text("p", "c")
        .attribute("p", "d");
    for stored in [
        "plain",
        "12",
        "null",
        "\"quoted\"",
        "\"12\"",
        "{ \"spaced\": 1 }",
        "[1]",
        "",
    ] {
        document = document.stored("s", stored);
    }
    index
        .add_document(1, document.attribute("float", 2.0).text("_bm25", "e"))
        .unwrap();
    index.close().unwrap();
    assert_copies_exactly(&sandbox);
}

#[test]
fn options_choose_the_id_the_text_and_the_attributes() {
    let sandbox = Sandbox::new();
    let record =
        r#"{"id":5,"sku":"A1","name":"red fox","note":"owl","shop":"north end","tags":["elk"]}"#;
    sandbox
        .pipe("add idx --id sku --text name,tags --attribute shop", record)
        .ok();
    assert_eq!(
        sandbox.hits(r#"idx 'fox elk' --all --filter 'shop = "north end"'"#),
        ["A1"]
    );
    assert!(sandbox.hits("idx 'owl north'").is_empty());
    assert_copies_exactly(&sandbox);
    sandbox.pipe("add kept --stored tags,note", record).ok();
    assert!(sandbox.hits("kept owl").is_empty());
    assert_eq!(sandbox.stats("kept")["attributes"], serde_json::json!([]));
    sandbox
        .pipe("add idx --id isbn", record)
        .exits(1)
        .says("no value for \"isbn\"");
    sandbox
        .pipe("add idx --text nmae", record)
        .ok()
        .says("no record has a member \"nmae\"")
        .says("without any text");
}

#[test]
fn an_index_without_stored_text_searches_but_refuses_a_lossy_export() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe("add idx --no-store", r#"{"id":1,"text":"fox","n":2}"#)
        .ok();
    assert_eq!(sandbox.hits("idx fox --snippets"), ["1"]);
    assert_eq!(
        sandbox
            .run("export idx")
            .exits(1)
            .says("stores no text")
            .stdout,
        ""
    );
    assert_eq!(
        sandbox.run("export idx --bare").ok().stdout,
        "{\"id\":1,\"n\":2}\n"
    );
}
