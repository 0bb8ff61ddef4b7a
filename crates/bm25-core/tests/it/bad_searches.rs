//! Searches that are refused, and those at the edge that are not.

use bm25_core::{Bm25, Change, Document, Error, Filter, Query, Search, limits};

use crate::history::{History, ids};

fn refusal(search: impl Into<Search>) -> Error {
    History::of(&["red fox"])
        .snapshot()
        .search(search, 10)
        .unwrap_err()
}

#[test]
fn numbers_out_of_range_are_refused() {
    for bad in [-1.0, f32::NAN, f32::INFINITY] {
        assert!(matches!(
            refusal(Query::any("fox").boost(bad)),
            Error::Invalid { .. }
        ));
        assert!(matches!(
            refusal(Search::new("fox").weight("text", bad)),
            Error::Invalid { .. }
        ));
        assert!(Bm25::new(bad.into(), 0.5).is_err() && Bm25::new(1.2, bad.into()).is_err());
    }
    assert!(Bm25::new(1.2, 1.01).is_err());
    assert!(matches!(
        refusal(Query::fuzzy("fox", 3)),
        Error::Invalid { .. }
    ));
}

#[test]
fn extreme_weights_and_boosts_rank_as_the_model_does() {
    let mut history = History::of(&["fox fox fox", "fox", "fox a b c", "owl"]);
    (5..300).for_each(|id| history.add(id, "fox ".repeat(id as usize % 5) + "owl"));
    let model = history.model.clone();
    history.in_every_form(|index| {
        for (weight, boost) in [(f32::MAX, 1e19), (1e-30, 1.0), (1.0, 1e-42), (1e-30, 1e-30)] {
            let mut request = bm25_model::Request::from(Query::any("fox owl").boost(boost));
            request.weights.insert("text".into(), weight);
            model.assert_hits(&request, 0, 3, &index.search(request.search(), 3).unwrap());
        }
    });
}

#[test]
fn queries_built_in_code_have_the_same_limits() {
    let nested = |depth| (0..depth).fold(Query::any("fox"), |query, _| query.boost(1.0));
    let long = |bytes: usize| " ".repeat(bytes - 3) + "fox";
    let index = History::of(&["red fox"]).snapshot();
    assert_eq!(ids(&index, nested(limits::QUERY_DEPTH)), [1]);
    assert_eq!(ids(&index, long(limits::QUERY_BYTES)), [1]);
    assert!(matches!(
        refusal(nested(limits::QUERY_DEPTH + 1)),
        Error::TooLarge { .. }
    ));
    assert!(matches!(
        refusal(long(limits::QUERY_BYTES + 1)),
        Error::TooLarge { .. }
    ));
}

#[test]
fn a_filter_must_name_an_attribute_of_a_live_document() {
    let mut history = History::of(&["red fox"]);
    history.add(2, Document::new().attribute("gone", 1));
    history.add(3, Document::new().attribute("year", 1));
    history.write(&[Change::Remove(2.into())]);
    history.in_every_form(|index| {
        for (name, is_text_field) in [("text", true), ("gone", false), ("yaer", false)] {
            let found = index.search(Search::new("fox").filter(!Filter::exists(name)), 10);
            let name = name.into();
            assert_eq!(
                found,
                Err(Error::UnknownAttribute {
                    name,
                    is_text_field
                })
            );
        }
        assert_eq!(index.attribute_names().unwrap(), ["year"]);
    });
}

#[test]
fn statistics_of_another_search_are_refused() {
    let of_owl = History::of(&["red fox"])
        .snapshot()
        .statistics("owl")
        .unwrap();
    assert_eq!(
        refusal(Search::new("fox").statistics(of_owl)),
        Error::ForeignStatistics
    );
}
