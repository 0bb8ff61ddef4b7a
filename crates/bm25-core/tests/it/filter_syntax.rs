//! `Filter::parse` and its inverse.

use std::ops::Bound::{Excluded, Included, Unbounded};

use bm25_core::{Error, Filter, Value, limits};

#[track_caller]
fn reads(expression: &str, expected: Filter) {
    assert_eq!(Filter::parse(expression).unwrap(), expected);
    assert_eq!(expected.to_string().parse(), Ok(expected));
}

#[test]
fn every_kind_has_a_syntax() {
    reads(" tag=rust ", Filter::equals("tag", "rust"));
    reads("draft != TRUE", !Filter::equals("draft", true));
    reads("tag in [a, 'b c']", Filter::any_of("tag", ["a", "b c"]));
    reads("tag NOT IN ()", !Filter::any_of("tag", [0; 0]));
    reads("n<-1.5", Filter::range("n", ..-1.5));
    reads("n <= 3", Filter::range("n", ..=3));
    reads("n >= 3", Filter::range("n", 3..));
    reads("n > 3", Filter::range::<i32>("n", (Excluded(3), Unbounded)));
    reads(
        "1 < n <= 3",
        Filter::range::<i32>("n", (Excluded(1), Included(3))),
    );
    reads("owner exists", Filter::exists("owner"));
    reads(
        "id IN (7, notes/a.md, 007)",
        Filter::ids(["7", "notes/a.md", "007"]),
    );
    reads("id = 18446744073709551615", Filter::ids([u64::MAX]));
    reads(r#""id" == 7"#, Filter::equals("id", 7));
    reads(
        "true or false",
        Filter::Or(vec![Filter::And(vec![]), Filter::Or(vec![])]),
    );
}

#[test]
fn not_binds_tightest_and_or_loosest() {
    let [a, b, c] = ["a", "b", "c"].map(|name| move || Filter::equals(name, 1));
    reads("NOT a=1 AND b=1 OR c=1", (!a()).and(b()).or(c()));
    reads("not (a=1 and (b=1 or c=1))", !a().and(b().or(c())));
}

#[test]
fn a_value_takes_its_type_from_its_spelling() {
    let mut values: Vec<(&str, Value)> = vec![
        ("9007199254740993", 9_007_199_254_740_993_i64.into()),
        ("2.0", 2.0.into()),
        (".5", 0.5.into()),
        ("1e300", 1e300.into()),
        ("'5'", "5".into()),
        (r#""a\"\\ OR b""#, r#"a"\ OR b"#.into()),
        ("''", "".into()),
    ];
    values.extend(
        ["007", "2024-01-31T10:00", "1.2.3", "nan", "-inf"].map(|text| (text, text.into())),
    );
    for (spelling, value) in values {
        reads(&format!("x = {spelling}"), Filter::equals("x", value));
    }
}

#[test]
fn errors_point_at_the_byte() {
    // The bar marks the place.
    for marked in [
        "|",
        "é|",
        "a = |",
        "a = |'open",
        "a = b |c",
        "|(a = 1",
        "(a = 1 |b)",
        "a = 1|)",
        "a = 1 AND|",
        "a = |and b = 2",
        "a in |b",
        "a in (b |c)",
        "a in (b,|)",
        "1 < a < |z",
        "|id > 3",
        "a = |1e999",
        "tag:rust|",
    ] {
        match Filter::parse(&marked.replace('|', "")) {
            Err(Error::Syntax { offset, .. }) => {
                assert_eq!(Some(offset), marked.find('|'), "{marked}")
            }
            other => panic!("{marked}: {other:?}"),
        }
    }
}

#[test]
fn limits_are_refused() {
    let negated = |depth| "NOT ".repeat(depth) + "a = 1";
    assert!(Filter::parse(&negated(limits::QUERY_DEPTH)).is_ok());
    let long = " ".repeat(limits::QUERY_BYTES) + "true";
    for large in [negated(limits::QUERY_DEPTH + 1), "(".repeat(500_000), long] {
        assert!(matches!(Filter::parse(&large), Err(Error::TooLarge { .. })));
    }
}
