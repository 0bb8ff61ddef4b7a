//! Small indexes whose right scores and order are known.

use bm25_core::{Change, Document, Filter, Query, Search, Snapshot};

use crate::history::{History, bits, ids};

#[track_caller]
fn assert_scores(snapshot: &Snapshot, text: &str, k: usize, expected: &[(u64, &str)]) {
    let hits = snapshot.search(text, k).unwrap().into_iter();
    let hits: Vec<_> = hits
        .map(|hit| (hit.id, format!("{:.6}", hit.score)))
        .collect();
    let expected = expected
        .iter()
        .map(|&(id, score)| (id.into(), score.to_owned()));
    assert_eq!(hits, expected.collect::<Vec<_>>());
}

#[test]
fn a_word_in_half_of_the_documents_scores_above_zero() {
    History::of(&["red fox", "blue owl"])
        .in_every_form(|index| assert_scores(index, "fox", 10, &[(1, "0.693147")]));
}

#[test]
fn document_frequency_counts_documents() {
    History::of(&["tea tea tea tea", "tea cup pot lid"]).in_every_form(|index| {
        assert_scores(index, "tea", 10, &[(1, "0.308544"), (2, "0.182322")])
    });
}

#[test]
fn replaced_documents_leave_the_statistics() {
    for freeze_first in [false, true] {
        let mut history = History::of(&["red fox", "blue owl", "gray elk"]);
        if freeze_first {
            history.freeze();
        }
        history.add(2, "blue owl");
        history.add(3, "gray elk");
        history.in_every_form(|index| assert_scores(index, "fox", 10, &[(1, "0.980829")]));
    }
}

#[test]
fn pages_of_ties_give_each_id_once_and_in_order() {
    let mut history = History::of(&[]);
    for segment in 0..3 {
        (0..100)
            .rev()
            .for_each(|number| history.add(number * 3 + segment, "same words"));
        history.freeze();
    }
    history.in_every_form(|index| {
        let page = |offset| index.search(Search::new("same").offset(offset), 7).unwrap();
        let hits = (0..310).step_by(7).flat_map(page);
        assert!(hits.map(|hit| hit.id.as_u64().unwrap()).eq(0..300));
    });
}

#[test]
fn bounds_hold_when_the_average_length_changes() {
    let mut history = History::of(&[&format!("x x{}", " o".repeat(8))]);
    history.freeze();
    history.add(2, "x");
    history.add(3, format!("x x x{}", " o".repeat(17)));
    (4..258).for_each(|id| history.add(id, "x p p"));
    history.freeze();
    (258..308).for_each(|id| history.add(id, "o ".repeat(1000)));
    history.in_every_form(|index| assert_scores(index, "x", 1, &[(3, "0.346729")]));
}

#[test]
fn a_filter_applies_before_the_cut() {
    let of = |tenant, text| Document::from(text).attribute("tenant", tenant);
    let mut history = History::of(&[]);
    (0..100).for_each(|id| history.add(id, of("A", "fox fox fox")));
    history.add(100, of("B", "a fox among many other words"));
    history.in_every_form(|index| {
        let hits = index.search(Search::new("fox").filter(Filter::equals("tenant", "B")), 5);
        assert_eq!(
            bits(&hits.unwrap()),
            bits(&index.search("fox", 101).unwrap()[100..])
        );
    });
}

#[test]
fn documents_without_words_are_live_and_match_nothing() {
    History::of(&["", "!!!"]).in_every_form(|index| {
        assert_scores(index, "x", 10, &[]);
        assert!(index.contains(1).unwrap() && index.contains(2).unwrap());
    });
}

#[test]
fn text_without_words_still_replaces() {
    let mut history = History::of(&["fox"]);
    history.add(1, "!!!");
    history.in_every_form(|index| assert_scores(index, "fox", 10, &[]));
}

#[test]
fn a_removal_reaches_a_document_that_is_in_no_segment() {
    let mut history = History::of(&["fox"]);
    history.write(&[Change::Remove(1.into())]);
    history.in_every_form(|index| {
        assert_scores(index, "fox", 10, &[]);
        assert_eq!(index.get(1), Ok(None));
    });
}

#[test]
fn fields_rank_as_their_concatenation_but_hold_their_own_phrases() {
    let joined = History::of(&["red fox runs", "fox fox red owl"]).snapshot();
    let mut history = History::of(&[]);
    history.add(
        1,
        Document::new()
            .text("title", "red")
            .text("body", "fox runs"),
    );
    history.add(
        2,
        Document::new()
            .text("title", "fox")
            .text("body", "fox red owl"),
    );
    history.in_every_form(|index| {
        let hits = |index: &Snapshot| bits(&index.search("red fox", 10).unwrap());
        assert_eq!(hits(index), hits(&joined));
        assert_eq!(ids(index, Query::near("red fox", u32::MAX)), [0; 0]);
        assert_eq!(ids(index, Search::new("red").weight("body", 5.0)), [2, 1]);
    });
}

#[test]
fn an_exact_match_is_ahead_of_a_stronger_near_one() {
    History::of(&["cart cart cart", "car and many other words", "bus"]).in_every_form(|index| {
        assert_eq!(ids(index, Query::prefix("car")), [2, 1]);
        assert_eq!(ids(index, Query::fuzzy("car", 1)), [2, 1]);
    });
}
