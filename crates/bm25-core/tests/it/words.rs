//! Text that must be found.

use bm25_core::{Language, Query};

use crate::history::{History, bits, ids};

#[test]
fn plain_text_is_never_syntax() {
    let texts = ["don't", "node-07", "todo:", "\"open", "(x", "AND"];
    History::of(&texts).in_every_form(|index| {
        for (id, text) in (1..).zip(texts) {
            assert_eq!(ids(index, text), [id]);
        }
        assert_eq!(ids(index, ">>>"), [0; 0]);
    });
}

#[test]
fn any_part_of_a_spaceless_run_is_found() {
    History::of(&["明天去北京开会用zoom", "other"]).in_every_form(|index| {
        for text in ["北京", "京", "用", "zoom"] {
            assert_eq!(ids(index, text), [1]);
        }
        assert_eq!(ids(index, Query::phrase("北京开会用zoom")), [1]);
        assert_eq!(ids(index, Query::phrase("京北")), [0; 0]);
        assert_eq!(index.token_count(), 10);
    });
}

#[test]
fn composed_and_decomposed_accents_score_alike() {
    History::of(&["caf\u{E9}", "cafe\u{301}"]).in_every_form(|index| {
        let hits = bits(&index.search("caf\u{E9}", 10).unwrap());
        assert_eq!(hits, bits(&index.search("cafe\u{301}", 10).unwrap()));
        assert_eq!(hits, [(1.into(), hits[0].1), (2.into(), hits[0].1)]);
    });
}

#[test]
fn long_words_and_their_neighbours_are_found() {
    let words = ["9f86d081".repeat(8), "q".repeat(70_000), "end".into()];
    History::of(&[&words.join(" ")]).in_every_form(|index| {
        for word in &words {
            assert_eq!(ids(index, word), [1]);
            assert_eq!(ids(index, Query::prefix(word)), [1]);
            assert_eq!(ids(index, Query::fuzzy(word, 2)), [1]);
        }
    });
}

#[test]
fn stop_words_count_in_phrases_and_when_alone() {
    let mut history = History::new(Language::English.into());
    history.add(1, "The Who played");
    history.add(2, "state of the art");
    history.add(3, "states in an art");
    history.in_every_form(|index| {
        assert_eq!(ids(index, "the playing"), [1]);
        assert_eq!(ids(index, "the who"), [1, 2]);
        assert_eq!(ids(index, Query::phrase("states of the arts")), [2]);
    });
}

#[test]
fn a_prefix_is_not_stemmed_but_a_finished_word_is() {
    let mut history = History::new(Language::English.into());
    history.add(1, "running");
    history.add(2, "runs runningly");
    history.add(3, "runway");
    history.in_every_form(|index| {
        assert_eq!(ids(index, Query::prefix("RU")).len(), 3);
        assert_eq!(ids(index, Query::prefix("running")).len(), 2);
    });
}

#[test]
fn a_word_is_found_all_the_way_through_its_ending() {
    let mut history = History::new(Language::English.into());
    history.add(1, "running");
    history.add(2, "ru runner");
    history.in_every_form(|index| {
        for end in 3..=7 {
            assert!(ids(index, Query::prefix(&"running"[..end])).contains(&1));
        }
        assert_eq!(ids(index, Query::prefix("runn")), [2, 1]);
        assert_eq!(ids(index, Query::prefix("runnnnn")), [0; 0]);
    });
    let unstemmed = History::of(&["run"]).snapshot();
    assert_eq!(ids(&unstemmed, Query::prefix("runn")), [0; 0]);
}
