//! Each ability of `search`.

use serde_json::json;

use crate::sandbox::{Sandbox, numbered};

pub(crate) const ANIMALS: &str = r#"{"id":1,"title":"Foxes","text":"the quick brown fox","year":2020,"tags":["red"]}
{"id":2,"title":"Dogs","text":"a lazy brown dog","year":2021,"tags":["tame","red"]}
{"id":3,"title":"A fox","text":"quick <b>jumping</b> over the dog","year":2022}
{"id":"x y","title":"Owls","text":"node-07 hoots"}
"#;

#[test]
fn a_hit_has_the_bm25_score() {
    let sandbox =
        Sandbox::with("{\"id\":1,\"text\":\"red fox\"}\n{\"id\":2,\"text\":\"blue owl\"}");
    assert_eq!(
        sandbox.run("search idx fox --json").ok().stdout,
        "{\"id\":1,\"score\":0.6931472,\"rank\":1}\n"
    );
    assert_eq!(sandbox.run("search idx fox").ok().stdout, "1\t0.6931472\n");
    let none = sandbox.run("search idx elk").ok();
    assert_eq!(none.stdout + &none.stderr, "");
}

#[test]
fn each_kind_of_query_finds_its_documents() {
    let sandbox = Sandbox::with(ANIMALS);
    sandbox.write("ids.txt", "3\r\nx y\n");
    let cases: [(&str, &[&str]); 17] = [
        ("lazy hoots", &["2", "x y"]),
        ("'\"open (hoots AND'", &["x y"]),
        ("-07", &["x y"]),
        ("-lazy -k 5", &["2"]),
        ("-- --lazy --hoots", &["2", "x y"]),
        ("--syntax '-lazy +brown'", &["1"]),
        ("--syntax 'title:fox OR \"lazy dog\"~1'", &["2", "3"]),
        ("--all 'quick dog'", &["3"]),
        ("--at-least 2 'brown lazy fox'", &["1", "2"]),
        ("--phrase 'brown fox'", &["1"]),
        ("--prefix jum", &["3"]),
        ("--fuzzy lzay", &["2"]),
        ("--fuzzy=2 hoot12", &["x y"]),
        ("brown --filter 'year > 2020'", &["2"]),
        ("--filter 'tags = red' --filter 'year < 2021'", &["1"]),
        ("'fox hoots' --ids ids.txt", &["3", "x y"]),
        ("fox --weight title=0", &["1"]),
    ];
    for (search, expected) in cases {
        let mut hits = sandbox.hits(&format!("idx {search}"));
        hits.sort();
        assert_eq!(hits, expected, "{search}");
    }
}

#[test]
fn mistakes_are_pointed_out() {
    let sandbox = Sandbox::with(ANIMALS);
    sandbox
        .run("search idx --syntax 'fox \"open'")
        .exits(2)
        .says("  fox \"open\nbm25:       ^\n");
    sandbox
        .run("search idx fox --filter 'title = a'")
        .exits(1)
        .says("text field");
    sandbox
        .run("search idx fox --weight titel=2")
        .exits(1)
        .says("\"titel\" is not a text field");
}

#[test]
fn weights_and_parameters_change_the_ranking() {
    let sandbox = Sandbox::with(ANIMALS);
    assert_eq!(sandbox.hits("idx fox"), ["1", "3"]);
    assert_eq!(sandbox.hits("idx fox --weight title=5"), ["3", "1"]);
    for option in ["--b 0", "--k1 0"] {
        let scores = sandbox
            .run(&format!("search idx fox --json {option}"))
            .ok()
            .each("score");
        assert_eq!(scores[0], scores[1]);
    }
}

#[test]
fn pages_and_counts_cover_every_match() {
    let sandbox = Sandbox::with(&numbered(0..25));
    assert_eq!(sandbox.hits("idx common").len(), 10);
    assert_eq!(sandbox.hits("idx -k2 common"), ["0", "1"]);
    let page = sandbox
        .run("search idx common -k 7 --offset 22 --json")
        .ok();
    assert_eq!(page.ids(), ["22", "23", "24"]);
    assert_eq!(page.each("rank"), [23, 24, 25]);
    assert_eq!(
        sandbox
            .hits(&format!("idx common --offset 1 -k {}", usize::MAX))
            .len(),
        24
    );
    assert_eq!(
        sandbox.run("search idx common --count --json").ok().stdout,
        "{\"count\":25}\n"
    );
}

#[test]
fn hits_carry_snippets_members_and_explanations() {
    let sandbox = Sandbox::with(ANIMALS);
    let hit = sandbox
        .run("search idx jumping --json --snippets --fields year,title --explain")
        .ok()
        .json()
        .remove(0);
    assert_eq!(
        hit["document"],
        json!({"id": 3, "title": "A fox", "year": 2022})
    );
    assert_eq!(hit["snippet"]["field"], "text");
    assert_eq!(hit["snippet"]["highlights"], json!([[9, 16]]));
    assert_eq!(
        hit["snippet"]["html"],
        "quick &lt;b&gt;<mark>jumping</mark>&lt;/b&gt; over the dog"
    );
    assert_eq!(hit["explanation"]["score"], hit["score"]);
    let whole = sandbox
        .run("search idx lazy --json --documents")
        .ok()
        .each("document");
    assert_eq!(whole, sandbox.run("get idx 2").json());
}

#[test]
fn the_language_is_remembered_and_cannot_change() {
    let sandbox = Sandbox::new();
    sandbox.pipe("add idx --language english", ANIMALS).ok();
    sandbox
        .pipe("add idx", r#"{"id":9,"text":"she jumps"}"#)
        .ok();
    assert_eq!(sandbox.hits("idx jumped"), ["9", "3"]);
    assert_eq!(sandbox.stats("idx")["language"], "english");
    sandbox
        .pipe("add idx --language german", ANIMALS)
        .exits(1)
        .says("english");
}

#[test]
fn shards_rank_as_one_index() {
    let sandbox = Sandbox::with(ANIMALS);
    let (three, last) = ANIMALS.trim().rsplit_once('\n').unwrap();
    sandbox.pipe("add a", three).ok();
    sandbox.pipe("add b", last).ok();
    let search = |arguments: &str| sandbox.run(&format!("search {arguments}")).ok().stdout;
    for query in [
        "'fox hoots dog' --offset 1 -k 2",
        "--prefix 'brown ho'",
        "'dog hoots' --filter 'not year = 2021'",
        "fox hoots --count",
    ] {
        assert_eq!(
            search(&format!("a --shard b --shard ./a {query}")),
            search(&format!("idx {query}")),
            "{query}"
        );
    }
    sandbox.write(
        "sum.jsonl",
        search("a hoots --print-statistics") + &search("b hoots --print-statistics"),
    );
    assert_eq!(
        search("b hoots --statistics sum.jsonl"),
        search("idx hoots")
    );
    assert_ne!(search("b hoots"), search("idx hoots"));
    sandbox.pipe("add c --language french", last).ok();
    sandbox
        .run("search a --shard c fox")
        .exits(1)
        .says("another language");
}

#[test]
fn an_option_in_the_place_of_the_query_is_not_searched_for() {
    let sandbox = Sandbox::with(
        "{\"id\":1,\"text\":\"fox\",\"n\":1}\n{\"id\":2,\"text\":\"fox k1\",\"n\":2}",
    );
    sandbox.write("q.jsonl", r#"{"id":1,"text":"fox"}"#);
    assert_eq!(sandbox.hits("idx --filter n>0 -k1"), ["1"]);
    assert_eq!(sandbox.hits("idx --queries q.jsonl -k1"), ["1"]);
    assert_eq!(sandbox.hits("idx -- -k1"), ["2"]);
    sandbox
        .run("search idx --filter n>0 --jsno")
        .exits(2)
        .says("--jsno");
}

#[test]
fn a_mistyped_name_is_pointed_out() {
    let sandbox = Sandbox::with(r#"{"id":1,"Title":"fox","Year":1851}"#);
    let ran = sandbox
        .run("search idx --json --syntax 'fox -(title:owl)^2'")
        .ok();
    assert_eq!(ran.says("\"title\" is not a text field").ids(), ["1"]);
    assert_eq!(sandbox.run("search idx --syntax Title:fox").ok().stderr, "");
    sandbox
        .run("search idx --filter year>1")
        .exits(1)
        .says("bm25 stats");
    sandbox
        .run("search idx --filter Title=fox")
        .exits(1)
        .says("--attribute");
}
