//! A filter that parses is written back equal, and passes what the model says.
#![no_main]

use bm25_core::{Filter, Query};
use bm25_fuzz::expression;
use bm25_model::Request;

const WORDS: &[&str] = &[
    " and ",
    " or ",
    " not ",
    " in (",
    " exists",
    "true",
    "false",
    "id",
    "tag",
    "number",
    "flag",
    "mixed",
    "<=",
    "9007199254740993",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = expression::spell(bytes, WORDS);
    // However they look, names and values stay what they are when they are written as syntax.
    let built = Filter::equals(&text, &text).or(Filter::ids([&text]));
    assert_eq!(built.to_string().parse().as_ref(), Ok(&built));
    if let Some(filter) = expression::parse(&text) {
        let filter = Some(filter);
        expression::search(&Request {
            filter,
            ..Query::Everything.into()
        });
    }
});
