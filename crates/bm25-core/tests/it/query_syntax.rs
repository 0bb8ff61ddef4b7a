//! `Query::parse` and its inverse.

use bm25_core::{Error, Query, limits};

#[track_caller]
fn reads(expression: &str, expected: Query) {
    assert_eq!(Query::parse(expression).unwrap(), expected);
    assert_eq!(expected.to_string().parse(), Ok(expected));
}

fn boolean([required, optional, excluded]: [&[Query]; 3], at_least: u32) -> Query {
    Query::Boolean {
        required: required.to_vec(),
        optional: optional.to_vec(),
        excluded: excluded.to_vec(),
        at_least,
    }
}

fn any(text: &str) -> Query {
    Query::any(text)
}

#[test]
fn every_kind_has_a_syntax() {
    reads("  quick\tfox OR dog ", any("quick fox dog"));
    reads("", any(""));
    reads("*", Query::Everything);
    reads(r#""brown fox"~3"#, Query::near("brown fox", 3));
    reads("qui*", Query::prefix("qui"));
    reads("quikc~", Query::fuzzy("quikc", 2));
    reads("quikc~1^0.5", Query::fuzzy("quikc", 1).boost(0.5));
    reads("(a b c)@2", Query::at_least(2, "a b c"));
    reads("(a b)@all", Query::all("a b"));
    reads("title:(a b)^2", any("a b").in_field("title").boost(2.0));
    reads(r#""first name":ada"#, any("ada").in_field("first name"));
    let phrase = Query::phrase("brown fox");
    reads(
        r#"the +quick "brown fox" jumps -dog"#,
        boolean(
            [&[any("quick")], &[any("the jumps"), phrase], &[any("dog")]],
            0,
        ),
    );
    let parts = [any("a"), any("b"), Query::prefix("c")];
    reads("(a b c*)@2", boolean([&[], &parts, &[]], 2));
    reads("(a b c*)@all", boolean([&parts, &[], &[]], 0));
}

#[test]
fn and_binds_tighter_than_or() {
    reads("a OR b AND c", any("a").or(any("b").and(any("c"))));
    reads("(a OR b) AND c", any("a b").and(any("c")));
    reads("a AND NOT b", any("a").without(any("b")));
    reads("a NOT b", boolean([&[], &[any("a")], &[any("b")]], 0));
    reads(
        "+a AND b c",
        boolean([&[any("a").and(any("b"))], &[any("c")], &[]], 0),
    );
    reads("a and ANDROID", any("a and ANDROID"));
}

#[test]
fn a_decisive_word_of_several_terms_is_a_phrase() {
    reads(
        "+北京 -node-07",
        Query::phrase("北京").without(Query::phrase("node-07")),
    );
    reads("+(北京) -(node-07)", any("北京").without(any("node-07")));
    reads("node-07", any("node-07"));
}

#[test]
fn escaped_text_stays_text() {
    reads(r"\-a b\:c \AND \(\\ c++", any(r"-a b:c AND (\ c++"));
    reads(r#""say \"hi\"""#, Query::phrase(r#"say "hi""#));
    reads(r"quick\ br*", Query::prefix("quick br"));
}

#[test]
fn errors_point_at_the_byte() {
    // The bar marks the place.
    for marked in [
        "é |\"open",
        "a |(b (c)",
        "a |) b",
        "todo:|",
        "todo:| x",
        "a AND|",
        "|AND a",
        "a OR|",
        "a AND |OR b",
        "a +| b",
        "-|-a",
        "a^|x",
        "a^|-1",
        "a~|3",
        "a~|0.8",
        "\"a\"~|",
        "a*|b",
        "*|a",
        "a|\\",
        "a:b|:c",
        "a:|*",
        "(a)@|x",
        "a OR |NOT b",
        "|-a OR b",
        "a AND |(NOT b)",
        "a^|999999999999999999999999999999999999999999",
    ] {
        match Query::parse(&marked.replace('|', "")) {
            Err(Error::Syntax { offset, .. }) => {
                assert_eq!(Some(offset), marked.find('|'), "{marked}")
            }
            other => panic!("{marked}: {other:?}"),
        }
    }
}

#[test]
fn limits_are_exact() {
    let nested = |depth| format!("{}a{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(Query::parse(&nested(limits::QUERY_DEPTH)), Ok(any("a")));
    let longest = "a ".repeat(limits::QUERY_BYTES / 2);
    assert_eq!(Query::parse(&longest), Ok(any(longest.trim_end())));
    for large in [
        nested(limits::QUERY_DEPTH + 1),
        "(".repeat(500_000),
        longest + "a",
    ] {
        assert!(matches!(Query::parse(&large), Err(Error::TooLarge { .. })));
    }
}

#[test]
fn whatever_parses_is_written_back_equal() {
    let pieces: Vec<_> =
        r#"a,b-c,北京, , , ,+,-,(,(,),),",:,^2,~,~1,*,@2,@0,@all,\, AND , OR ,NOT ,AND"#
            .split(',')
            .collect();
    let mut random = fastrand::Rng::with_seed(2);
    let mut parsed = 0;
    for _ in 0..100_000 {
        let expression: String = (0..random.usize(..9))
            .map(|_| *random.choice(&pieces).unwrap())
            .collect();
        if let Ok(query) = Query::parse(&expression) {
            assert_eq!(query.to_string().parse(), Ok(query), "{expression}");
            parsed += 1;
        }
    }
    assert!(parsed > 10_000);
}
