//! Snippets and their highlights.

use std::ops::Range;

use bm25_core::{Analyzer, Change, Document, Highlighter, Language, Query, Search, Tokenize};
use bm25_model::Generator;

use crate::history::History;

fn highlighter(analyzer: Analyzer, search: impl Into<Search>) -> Highlighter {
    History::new(analyzer)
        .snapshot()
        .highlighter(search)
        .unwrap()
}

fn parsed(query: &str) -> Highlighter {
    highlighter(Analyzer::default(), Query::parse(query).unwrap())
}

fn marked(query: &str, text: &str, max_bytes: usize) -> String {
    let html = parsed(query).snippet(text, max_bytes).to_html();
    html.replace("<mark>", "[").replace("</mark>", "]")
}

#[test]
fn ranges_are_those_of_the_original_text() {
    let snippet = parsed("ölçü").snippet("İİ Ölçü", 100);
    assert_eq!(snippet.highlights(), [Range { start: 5, end: 12 }]);
    let stemmed = highlighter(Language::English.into(), "the run");
    assert_eq!(
        stemmed.snippet("The Running", 100).to_html(),
        "The <mark>Running</mark>"
    );
}

#[test]
fn html_is_escaped_inside_and_outside_marks() {
    assert_eq!(
        marked("b", "<b a='&'>\"", 100),
        "&lt;[b] a=&#39;&amp;&#39;&gt;&quot;"
    );
}

#[test]
fn only_what_matches_is_marked() {
    let text = "red fox, red old fox, rod";
    assert_eq!(
        marked("\"red fox\"", text, 100),
        "[red] [fox], red old fox, rod"
    );
    assert_eq!(
        marked("\"red fox\"~1", text, 100),
        "[red] [fox], [red] old [fox], rod"
    );
    assert_eq!(
        marked("r* -(old fox)", text, 100),
        "[red] fox, [red] old fox, [rod]"
    );
    assert_eq!(marked("odl~1", text, 100), "red fox, red [old] fox, rod");
    assert_eq!(marked("\"a a\"", "a a a b a", 100), "[a] [a] [a] b a");
    assert_eq!(marked("北京开", "明天去北京开会", 100), "明天去[北京开]会");
}

#[test]
fn fields_have_their_own_words() {
    let highlighter = parsed("title:red fox");
    let html = |field| highlighter.field_snippet(field, "red fox", 100).to_html();
    assert_eq!(html("title"), "<mark>red</mark> <mark>fox</mark>");
    assert_eq!(html("body"), "red <mark>fox</mark>");
    let document = Document::new()
        .text("body", "red fox fox")
        .text("title", "a red fox");
    let (field, snippet) = highlighter.best_snippet(&document, 100).unwrap();
    assert_eq!((field, snippet.text()), ("title", "a red fox"));
}

#[test]
fn the_window_with_the_most_distinct_words_is_shown() {
    let text = "fox fox fox fox one two three four five a red fox six seven eight nine ten";
    assert_eq!(marked("red fox", text, 20), "a [red] [fox] six seven");
    assert_eq!(marked("ten", text, 20), "seven eight nine [ten]");
    assert_eq!(marked("absent", text, 21), "fox fox fox fox one");
    assert_eq!(marked("seven", text, 3), "[sev]");
}

#[test]
fn a_text_is_highlighted_exactly_when_a_simple_query_finds_it() {
    let mut generator = Generator::new(3, 1);
    for _ in 0..2000 {
        let (query, text) = (generator.query(0), generator.text());
        let mut model = bm25_model::Model::default();
        model.apply(&Change::Add(1.into(), text.as_str().into()));
        let highlighter = highlighter(Analyzer::default(), &query);
        let whole = highlighter.snippet(&text, usize::MAX);
        assert_eq!(whole.text(), text);
        if !matches!(
            query,
            Query::All(_) | Query::AtLeast { .. } | Query::Everything
        ) {
            let found = !model.rank(&query.clone().into()).is_empty();
            assert_eq!(!whole.highlights().is_empty(), found, "{query} in {text}");
        }
        let max_bytes = generator.random.usize(..40);
        let short = highlighter.snippet(&text, max_bytes);
        assert!(short.text().len() <= max_bytes);
        assert_eq!(
            short.pieces().map(|(piece, _)| piece).collect::<String>(),
            short.text()
        );
    }
}

#[test]
fn ranges_from_a_custom_tokenizer_may_come_in_any_order() {
    struct Backwards;
    impl Tokenize for Backwards {
        fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str, Range<usize>)) {
            (0..text.len() + 2)
                .rev()
                .for_each(|start| emit("x", start..start + start % 3));
        }
    }
    let highlighter = highlighter(Analyzer::custom("backwards", Backwards), "x");
    for max_bytes in 0..12 {
        let snippet = highlighter.snippet("aé北<bcd", max_bytes);
        assert!(snippet.text().len() <= max_bytes);
        assert!(
            snippet
                .highlights()
                .is_sorted_by(|left, right| left.end < right.start)
        );
        assert!(!snippet.to_html().contains("<b"));
    }
}
