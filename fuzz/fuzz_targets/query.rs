//! A query that parses is written back equal, and ranks as the model says.
#![no_main]

use bm25_core::{Analyzer, Query};
use bm25_fuzz::expression;

const WORDS: &[&str] = &[
    " AND ", " OR ", " NOT ", ")@all", ")@2", "title:", "text:", "^2", "~1", "a ", "ba ", "北京",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = expression::spell(bytes, WORDS);
    // However it looks, plain text stays plain text when it is written as syntax.
    let plain = Query::any(&text);
    assert_eq!(plain.to_string().parse().as_ref(), Ok(&plain));
    // The model tries every placing of a phrase's words, so it gets only short queries.
    if let Some(query) = expression::parse::<Query>(&text)
        && Analyzer::default().words(&text).len() <= 16
    {
        expression::search(&query.into());
    }
});
