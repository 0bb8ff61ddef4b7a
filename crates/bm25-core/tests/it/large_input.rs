//! Input whose cost would be the product of two large numbers, if it were handled plainly.

use bm25_core::{Error, Filter, Index, Query, Search, limits};
use bm25_model::Request;

use crate::history::{History, bits, ids};

#[test]
fn a_long_phrase_of_repeated_words_is_found_in_a_long_document_of_them() {
    let text = "a b ".repeat(100_000);
    let index = History::of(&[&text, &"b a a ".repeat(1000)]).snapshot();
    assert_eq!(ids(&index, Query::phrase(&text[..200_000])), [1]);
}

#[test]
fn phrases_of_repeated_words_rank_as_the_model_does() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut text = |words: usize| -> String {
        let word = |_| ["b ", "c ", "a ", "a ", "a ", "a ", "a ", "a "][random.usize(..8)];
        (0..words).map(word).collect()
    };
    let mut history = History::of(&[]);
    (0..10).for_each(|id| history.add(id, text(60)));
    for words in (6..16).cycle().take(40) {
        let request = Request::from(Query::phrase(text(words)));
        let hits = history.snapshot().search(request.search(), 10).unwrap();
        history.model.assert_hits(&request, 0, 10, &hits);
    }
}

#[test]
fn very_many_optional_or_excluded_words_rank_as_the_model_does() {
    let words = |range: std::ops::Range<u64>| range.map(|n| format!("w{n} ")).collect::<String>();
    let mut history = History::of(&[]);
    for id in 0..200 {
        history.add(
            id,
            words(id * 9..id * 9 + id % 7) + ["a", "b"][id as usize % 2],
        );
    }
    let many = words(0..1100);
    let queries = [
        format!("{many} a"),
        format!("({many})@3"),
        format!("+a {many}"),
        format!("+a +({many})@2"),
        format!("a -({many})"),
    ];
    let requests = queries.map(|query| Request::from(Query::parse(&query).unwrap()));
    let expected = requests.each_ref().map(|request| {
        let all = history.snapshot().search(request.search(), 200).unwrap();
        history.model.assert_hits(request, 0, 200, &all);
        bits(&all)
    });
    history.in_every_form(|index| {
        for (request, all) in requests.iter().zip(&expected) {
            assert_eq!(bits(&index.search(request.search(), 9).unwrap()), all[..9]);
            assert_eq!(index.count(request.search()), Ok(all.len() as u64));
        }
    });
}

#[test]
fn a_filter_that_repeats_a_long_name_for_many_values_is_refused() {
    let filter = Filter::any_of("n".repeat(limits::NAME_BYTES), 0..20_000);
    let found = Index::new().search(Search::new("fox").filter(filter), 10);
    assert!(matches!(found, Err(Error::TooLarge { .. })));
}

#[test]
fn nesting_too_deep_for_the_stack_is_refused() {
    const DEPTH: usize = 200_000;
    let index = History::of(&["fox"]).snapshot();
    let is_refused = |search| matches!(index.search(search, 1), Err(Error::TooLarge { .. }));
    let query = (0..DEPTH).fold(Query::any("fox"), |query, level| match level % 3 {
        0 => query.boost(1.0),
        1 => query.in_field("text"),
        _ => query.and(Query::Everything),
    });
    assert!(is_refused(Search::new(&query)));
    assert!(is_refused(Search::new(query).clone()));
    let filter = (0..DEPTH).fold(Filter::ids([1]), |filter, _| !Filter::Or(vec![filter]));
    assert!(is_refused(Search::new("fox").filter(filter).clone()));
}
