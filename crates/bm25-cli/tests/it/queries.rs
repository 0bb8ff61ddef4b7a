//! `search --queries`.

use crate::sandbox::{Sandbox, numbered};
use crate::search::ANIMALS;

#[test]
fn answers_keep_the_order_of_the_file() {
    let sandbox = Sandbox::with(&numbered(0..300));
    let order: Vec<u64> = (0..300).map(|n| n * 7 % 300).collect();
    sandbox.write(
        "q.jsonl",
        numbered(order.iter().copied()).replace("common ", ""),
    );
    let ran = sandbox
        .run("search idx --queries q.jsonl -k 1000 --json")
        .ok();
    assert_eq!(ran.each("query"), order);
    assert_eq!(ran.each("id"), order);
}

#[test]
fn a_trec_run_has_six_columns() {
    let sandbox = Sandbox::with(ANIMALS);
    let score = sandbox
        .run("search idx lazy --json")
        .each("score")
        .remove(0);
    let queries =
        "{\"_id\":\"q1\",\"text\":\"lazy\",\"metadata\":{}}\n{\"id\":2,\"text\":\"nothing\"}";
    assert_eq!(
        sandbox
            .pipe("search idx --queries - --trec=run", queries)
            .ok()
            .stdout,
        format!("q1 Q0 2 1 {score} run\n")
    );
    assert_eq!(
        sandbox
            .pipe("search idx --queries - --count", queries)
            .ok()
            .stdout,
        "q1\t1\n2\t0\n"
    );
    sandbox
        .pipe(
            "search idx --queries - --trec",
            r#"{"id":1,"text":"hoots"}"#,
        )
        .exits(1)
        .says("\"x y\"");
}

#[test]
fn a_bad_query_is_named_by_its_line() {
    let sandbox = Sandbox::with(ANIMALS);
    sandbox
        .pipe("search idx --queries -", "\n{\"id\":1}")
        .exits(1)
        .says("<stdin>:2: a query needs");
    sandbox
        .pipe("search idx --queries - --syntax", r#"{"id":1,"text":"(a"}"#)
        .exits(1)
        .says("<stdin>:1: invalid query");
}
