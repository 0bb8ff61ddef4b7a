//! Which segments are merged, and the lists of those that have lost many documents.

use bm25_core::raw::{Pace, choose_merge};
use bm25_core::{Change, Document, Query};
use bm25_model::Request;

use crate::history::History;

#[test]
fn a_list_is_right_however_many_of_its_documents_are_dropped() {
    // Nine documents in ten go. They take no "kept" with them, and all but a few of the others.
    let add = |id: u64| {
        let words = [
            ("kept", id < 140),
            ("block", !(128..4000).contains(&id)),
            ("more", !(129..4000).contains(&id)),
            ("gone", id >= 4000),
            ("all", true),
        ];
        let words = words.iter().filter(|(_, is_in)| *is_in);
        let text: Vec<_> = words.map(|(word, _)| *word).collect();
        Change::Add(id.into(), text.join(" ").into())
    };
    let mut history = History::of(&[]);
    history.write(&(0..20_000).map(add).collect::<Vec<_>>());
    history.compact();
    let removals = (2000..20_000u64).map(|id| Change::Remove(id.into()));
    history.write(&removals.collect::<Vec<_>>());
    history.compact();
    let index = history.snapshot();
    index.segments()[0].segment.verify().unwrap();
    for query in [
        "kept",
        "block",
        "more",
        "gone",
        "+kept +more",
        "\"more all\"",
    ] {
        let request = Request::from(Query::parse(query).unwrap());
        let hits = index.search(request.search(), 200).unwrap();
        history.model.assert_hits(&request, 0, 200, &hits);
    }
}

#[test]
fn a_phrase_outlives_the_removal_of_most_of_one_word() {
    let add = |id: u64| {
        let text = match id {
            0..300 => "new york",
            300..400 => "new car",
            10_000..10_500 => "york minster",
            _ => "other words",
        };
        Change::Add(id.into(), text.into())
    };
    let (mut history, mut fresh) = (History::of(&[]), History::of(&[]));
    history.write(&(0..20_000).map(add).collect::<Vec<_>>());
    history.compact();
    let removals = (10_000..20_000u64).map(|id| Change::Remove(id.into()));
    history.write(&removals.collect::<Vec<_>>());
    history.compact();
    assert_eq!(
        history.snapshot().count(Query::phrase("new york")).unwrap(),
        300
    );

    // Each list has the layout that its documents alone decide.
    fresh.write(&(0..10_000).map(add).collect::<Vec<_>>());
    fresh.compact();
    let checksum = |history: History| history.snapshot().segments()[0].segment.checksum();
    assert_eq!(checksum(history), checksum(fresh));
}

#[test]
fn an_eager_merge_takes_the_smaller_segments_along() {
    let (mut history, mut random) = (History::of(&[]), fastrand::Rng::with_seed(1));
    for (id, size_bytes) in (0..).zip([3_300_000, 3_300_000, 10]) {
        let noise: String = (0..size_bytes).map(|_| random.alphanumeric()).collect();
        history.add(id, Document::from("fox").stored("noise", noise));
        history.freeze();
    }
    let segments = history.snapshot().segments();
    assert_eq!(choose_merge(&segments, Pace::Lazy), None);
    assert_eq!(choose_merge(&segments, Pace::Eager).unwrap().len(), 3);
    assert_eq!(choose_merge(&segments[1..], Pace::Eager), None);
}
