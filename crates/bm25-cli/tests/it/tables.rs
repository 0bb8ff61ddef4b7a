//! CSV and TSV as people save them.

use crate::sandbox::{Ran, Sandbox};

fn add(name: &str, content: &str, options: &str) -> (Ran, Sandbox) {
    let sandbox = Sandbox::new();
    sandbox.write(name, content);
    (sandbox.run(&format!("add idx {name} {options}")), sandbox)
}

#[track_caller]
fn assert_reads(name: &str, content: &str, options: &str, expected: &[&str]) {
    let (ran, sandbox) = add(name, content, options);
    ran.ok();
    assert_eq!(sandbox.export("idx"), expected, "{content}");
}

#[test]
fn every_way_of_saving_one_table_reads_the_same() {
    let expected = [
        r#"{"id":"007","name":"fox, red","price":1234.5}"#,
        r#"{"id":2,"name":"owl","price":3}"#,
    ];
    let plain = "id,name,price\n007,\"fox, red\",1234.5\n2,owl,3\n";
    let saved = [
        plain.into(),
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        plain.replace('\n', ",\n"),
        plain.replace('\n', "\n\n  \n,,\n\"\",\"\"\n"),
        plain.replace("id,", "ID ,"),
        plain.replace("1234.5", "\"1,234.5\""),
        format!("\u{feff}{}", plain.trim()),
        format!("Animals\n\n{plain}"),
        format!("Animals,,\nExported,2024-01-31,\n,,\n{plain}"),
        format!("Key,Facts,\n{plain}"),
        "id, name, price\n007, \"fox, red\" , 1234.5\n2, owl, 3".into(),
        "id;name;price\n007;fox, red;1.234,5\n2;owl;3".into(),
        "sep=|\nid|name|price\n007|fox, red|1234.5\n2|owl|3".into(),
        "name\tid\tprice\nfox, red\t007\t1234.5\nowl\t2\t3".into(),
    ];
    for content in saved {
        assert_reads("a.csv", &content, "", &expected);
    }
}

#[test]
fn quotes_hold_line_breaks_and_quotes_and_lines_are_still_counted() {
    let expected = [
        r#"{"id":"a.csv:2","a":"x\r\n\"y\" ","b":"5\" nail"}"#,
        r#"{"id":"a.csv:4","a":"\"Yes\" she said","b":""}"#,
    ];
    assert_reads(
        "a.csv",
        "a,b\r\n\"x\r\n\"\"y\"\" \",5\" nail\r\n\"Yes\" she said,\r\n",
        "",
        &expected,
    );
}

#[test]
fn a_stray_quote_never_swallows_rows() {
    let expected = [
        r#"{"id":1,"text":"\"open"}"#,
        r#"{"id":2,"text":"close\""}"#,
        r#"{"id":3,"text":"a\nb"}"#,
    ];
    assert_reads(
        "a.tsv",
        "id\ttext\n1\t\"open\n2\tclose\"\n3\t\"a\nb\"\n",
        "",
        &expected,
    );
    for content in ["id,text\n1,\"open\n2,b\n", "id,text\n1,\"open\n2,\"b\"\n"] {
        add("a.csv", content, "")
            .0
            .exits(1)
            .says("a.csv:2: a quote");
        assert_reads("a.csv", content, "--skip-bad", &[r#"{"id":2,"text":"b"}"#]);
    }
}

#[test]
fn a_column_has_one_type() {
    let content = "id,name,zip,n,ok,tags\n1,1984,01234,1.50,TRUE,[1]\n2,Emma,10115,,false,\n3,Ulysses,20095,7,true,[]";
    let expected = [
        r#"{"id":1,"name":"1984","zip":"01234","n":1.50,"ok":true,"tags":[1]}"#,
        r#"{"id":2,"name":"Emma","zip":"10115","n":null,"ok":false,"tags":null}"#,
        r#"{"id":3,"name":"Ulysses","zip":"20095","n":7,"ok":true,"tags":[]}"#,
    ];
    assert_reads("a.csv", content, "", &expected);
    let (ran, sandbox) = add("a.csv", "id,n\n1,5\n2,n/a\n", "");
    ran.ok().says("a.csv:3: \"n/a\"");
    assert_eq!(sandbox.hits("idx --filter 'n > 1'"), ["1"]);
}

#[test]
fn an_ambiguous_number_is_not_guessed() {
    let content = "id;n\n1;1.234\n";
    add("a.csv", content, "")
        .0
        .ok()
        .says("\"1.234\" is ambiguous: say --decimal");
    assert_reads("a.csv", content, "", &[r#"{"id":1,"n":"1.234"}"#]);
    assert_reads(
        "a.csv",
        content,
        "--decimal comma",
        &[r#"{"id":1,"n":1234}"#],
    );
    assert_reads(
        "a.csv",
        content,
        "--decimal point",
        &[r#"{"id":1,"n":1.234}"#],
    );
}

#[test]
fn a_data_row_is_not_taken_for_the_header() {
    add("a.tsv", "0\tfox\n1\towl\n", "")
        .0
        .exits(1)
        .says("--columns");
    assert_reads(
        "a.tsv",
        "0\tfox\n",
        "--columns id,text",
        &[r#"{"id":0,"text":"fox"}"#],
    );
    assert_reads(
        "a.csv",
        "name,kind\nfox,text\n",
        "",
        &[r#"{"id":"a.csv:2","name":"fox","kind":"text"}"#],
    );
    assert_reads(
        "a.csv",
        "text\na; b\n",
        "",
        &[r#"{"id":"a.csv:2","text":"a; b"}"#],
    );
    assert_reads(
        "a.csv",
        ",text\n0,a\n",
        "",
        &[r#"{"id":"a.csv:2","column 1":0,"text":"a"}"#],
    );
    assert_reads(
        "a.csv",
        "a,b\nid,text\n1,x\n",
        "--header-line 2",
        &[r#"{"id":1,"text":"x"}"#],
    );
}

#[test]
fn a_row_or_an_option_that_does_not_fit_the_header_is_refused() {
    add("a.csv", "id,text\n1,a\n2,b,c\n3,d\n", "")
        .0
        .exits(1)
        .says("a.csv:3: the row has 3 cells");
    add("a.csv", "id,text\n1,a,b\n", "")
        .0
        .exits(1)
        .says("a.csv:2: the row has 3 cells");
    add("a.csv", "id,text\n1,a\nb\n", "")
        .0
        .exits(1)
        .says("a.csv:3: the row has 1 cell");
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", b"id,caf\xe9\n1,a\n");
    sandbox.run("add idx a.csv").exits(1).says("--encoding");
    add("a.csv", "id,text\n1,a\n", "--text body")
        .0
        .exits(1)
        .says("no column \"body\"");
}

#[test]
fn a_table_longer_than_its_head_is_read_to_the_end() {
    let rows: String = (0..3000)
        .map(|n| format!("{n},\"{}\n{n}\"\n", "pad ".repeat(100)))
        .collect();
    let (ran, sandbox) = add("a.csv", &format!("id,text\n{rows}"), "");
    ran.ok().says("added 3,000 documents");
    assert_eq!(sandbox.hits("idx 2999"), ["2999"]);
}

#[test]
fn a_first_row_that_is_coded_like_the_rest_is_not_taken_for_the_header() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tsv", "D1\tred fox\nD20\tblue owl\n");
    sandbox.run("add idx a.tsv").exits(1).says("--columns");
    sandbox.run("add idx a.tsv --columns id,text").ok();
    assert_eq!(sandbox.ids("idx"), ["D1", "D20"]);
    sandbox.write("b.csv", "Q1,Q2\nyes,no\n");
    sandbox.run("add idx b.csv").ok();
}

#[test]
fn the_headers_of_joined_files_are_not_records() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.csv",
        "id,text\r\n1,fox\r\nid,text\r\n2,owl\r\nid,text\r\n",
    );
    sandbox
        .run("add idx a.csv")
        .ok()
        .says("a.csv:3: the header comes again");
    assert_eq!(sandbox.ids("idx"), ["1", "2"]);
    sandbox.write("b.csv", "text\nfox\ntext\n");
    sandbox.run("add one b.csv").ok();
    assert_eq!(sandbox.ids("one"), ["b.csv:2", "b.csv:3"]);
}

#[test]
fn a_row_of_words_that_is_taken_for_the_header_is_named() {
    let note = ":1: the columns are taken from this row: fox, red; if it is data, name them with --columns";
    for (name, content) in [
        ("a.csv", "fox,red\nowl,blue\n"),
        ("a.tsv", "fox\tred\nowl\tblue\n"),
        ("only.csv", "fox,red\n"),
    ] {
        add(name, content, "").0.ok().says(note);
        for options in ["--header-line 1", "--columns id,text", "--quiet"] {
            assert_eq!(add(name, content, options).0.ok().stderr, "");
        }
    }
    assert_reads(
        "a.csv",
        "fox,red\nowl,blue\n",
        "--columns id,text",
        &[
            r#"{"id":"fox","text":"red"}"#,
            r#"{"id":"owl","text":"blue"}"#,
        ],
    );
}
