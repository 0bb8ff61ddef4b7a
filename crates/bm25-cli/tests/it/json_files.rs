//! The shapes that JSON files come in.

use std::io::Write;

use crate::sandbox::{Sandbox, numbered};

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_layout_gives_the_same_documents() {
    let [a, b] = [
        r#"{"id":1,"text":"] } \" \\"}"#,
        r#"{"id":2,"o":{"k":[1,"a b"]}}"#,
    ];
    let spread = "{\n  \"ID\": 2.0,\n  \"o\": {\"k\": [ 1,\n \"a b\" ]}\n}";
    let layouts = [
        format!("{a}\n{b}"),
        format!("\u{feff}{a}\r\n\r\n  \r\n\u{feff}{b}\r\n"),
        format!("{a}\r{b}\r"),
        format!("[{a},{b}]"),
        format!(" [\n{a},\n{spread},\n]\n"),
        format!("{spread}\n{a}"),
    ];
    for (layout, name) in layouts
        .iter()
        .flat_map(|l| [(l, "a.jsonl"), (l, "A.JSON"), (l, "a.json.gz")])
    {
        let (sandbox, bytes) = (Sandbox::new(), layout.as_bytes());
        let (start, rest) = bytes.split_at(9);
        sandbox.write(
            name,
            if name.ends_with("gz") {
                [gzip(start), gzip(rest)].concat()
            } else {
                bytes.into()
            },
        );
        sandbox.run(&format!("add idx {name}")).ok();
        assert_eq!(sandbox.export("idx"), [a, b], "{name}: {layout}");
    }
}

#[test]
fn records_without_an_id_get_their_place() {
    let sandbox = Sandbox::new();
    sandbox.write("d/a.jsonl", "{\"text\":\"a\"}\r\n\r\n{\"text\":\"b\"}");
    sandbox.write(
        "b.json",
        "[{\"text\":\"a\"},{\"text\":\"b\"},\n{\"_id\":\"x\"}]",
    );
    sandbox.run("add idx ./d/a.jsonl b.json").ok();
    assert_eq!(
        sandbox.ids("idx"),
        ["b.json:1", "b.json:1:2", "d/a.jsonl:1", "d/a.jsonl:3", "x"]
    );
}

#[test]
fn a_file_that_is_cut_short_is_an_error_even_when_skipping() {
    let sandbox = Sandbox::new();
    let packed = gzip(numbered(0..500).as_bytes());
    sandbox.write("a.jsonl.gz", &packed[..packed.len() / 2]);
    sandbox.write("b.json", "[{\"id\":1},\n{\"id\":2}");
    sandbox
        .run("add idx a.jsonl.gz --skip-bad")
        .exits(1)
        .says("cannot read");
    sandbox
        .run("add idx b.json --skip-bad")
        .exits(1)
        .says("b.json:2: ")
        .says("ends inside");
}

#[test]
fn a_bad_item_of_an_array_can_be_skipped() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.json",
        "[{\"id\":1},\n\"a,b\",\n{\"id\":2,\n\"x\":nope},{\"id\":3}]",
    );
    sandbox
        .run("add idx a.json --skip-bad")
        .ok()
        .says("a.json:2: ")
        .says("a.json:3: invalid JSON at line 4");
    assert_eq!(sandbox.ids("idx"), ["1", "3"]);
}

#[test]
fn a_member_that_is_a_number_here_and_a_string_there_is_reported() {
    let input = "{\"id\":1,\"year\":1999}\n{\"id\":2,\"year\":\"2001\"}";
    Sandbox::new()
        .pipe("add idx", input)
        .ok()
        .says("\"year\" is text in some documents");
}
