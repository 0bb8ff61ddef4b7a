//! An index shaped so that each shortcut of the engine decides which hits are found.

use bm25_core::{Change, Document, Filter, Query};
use bm25_model::Request;

use crate::history::{History, bits};

const DOCUMENTS: u64 = 12_000;

/// Three words are in most documents, so their lists are bitmaps of some eighty blocks. "blue jay" is
/// in few, so each of its blocks spans many bitmap words. Lengths drift, so bounds take many
/// neighbouring values. Ids descend, so a later document wins a tie and must not be skipped.
fn history(fields: &[&str]) -> History {
    let mut random = fastrand::Rng::with_seed(7);
    let mut add = |id: u64| {
        let padding = (id / 64 * 37 % 41) as usize + random.usize(..3);
        let mut document = Document::new().attribute("group", (id % 40) as i64);
        for (index, field) in fields.iter().enumerate() {
            let mut words = Vec::new();
            for word in ["red", "fox", "owl"] {
                words.extend(vec![word; [0, 1, 1, 1, 1, 2][random.usize(..6)]]);
            }
            words.extend((random.u8(..12) == 0).then_some("blue jay"));
            words.extend(vec!["x"; if index == 0 { padding } else { 0 }]);
            document = document.text(field, words.join(" "));
        }
        Change::Add((DOCUMENTS - id).into(), document)
    };
    let mut history = History::of(&[]);
    history.write(&(0..DOCUMENTS).map(&mut add).collect::<Vec<_>>());
    history.compact();
    history
}

fn check(history: &History, request: &Request) {
    let index = history.snapshot();
    let all = index.search(request.search(), usize::MAX).unwrap();
    history.model.assert_hits(request, 0, usize::MAX, &all);
    for k in (1..=20).chain([60, 150, 400, 2500]) {
        let top = index.search(request.search(), k).unwrap();
        let expected = &all[..k.min(all.len())];
        assert!(bits(&top) == bits(expected), "top {k} of {request:?}");
    }
}

fn request(query: &str, weights: &[(&str, f32)]) -> Request {
    let mut request = Request::from(Query::parse(query).unwrap());
    request.weights = (weights.iter().map(|&(name, weight)| (name.into(), weight))).collect();
    request
}

#[test]
fn bounds_of_blocks_and_words_lose_no_hit() {
    let history = history(&["text"]);
    for query in ["fox", "jay", "red fox owl", "+red +fox", "\"blue jay\""] {
        check(&history, &request(query, &[]));
    }
    let mut filtered = request("red fox", &[]);
    filtered.filter = Some(Filter::equals("group", 3));
    check(&history, &filtered);
}

#[test]
fn a_tiny_field_weight_loses_no_hit() {
    let history = history(&["text"]);
    for query in ["red fox owl", "(red fox owl)^10000000000"] {
        check(&history, &request(query, &[("text", 1e-29)]));
    }
}

#[test]
fn the_lists_of_minor_fields_lose_no_hit() {
    for fields in [&["text", "title"][..], &["text", "title", "notes"]] {
        let history = history(fields);
        check(&history, &request("title:fox", &[]));
        check(&history, &request("red fox", &[("title", 3.0)]));
    }
}

/// Words by Zipf's law, so that lists of every layout meet. The vocabulary and the lengths shift
/// from one stretch of documents to the next, so a floor that suited one strip misleads in another.
fn drifting(documents: u64, longest: usize) -> (History, impl FnMut(usize) -> String) {
    let mut random = fastrand::Rng::with_seed(documents);
    let mut words = move |count: usize, shift: u64| {
        let word = |_| {
            format!(
                "w{}",
                300f64.powf(random.f64()) as u64 + shift * u64::from(random.bool())
            )
        };
        (0..count).map(word).collect::<Vec<_>>().join(" ")
    };
    let mut add = |id: u64| {
        let stretch = id * 5 / documents;
        let length = 1 + (id * 7919) as usize % longest / (1 + stretch as usize % 3);
        Change::Add((documents - id).into(), words(length, stretch).into())
    };
    let mut history = History::of(&[]);
    history.write(&(0..documents).map(&mut add).collect::<Vec<_>>());
    history.compact();
    history.write(&(0..documents).step_by(11).map(&mut add).collect::<Vec<_>>());
    (history, move |count| words(count, 0))
}

fn check_drawn_queries(documents: u64, longest: usize) {
    let (history, mut words) = drifting(documents, longest);
    let index = history.snapshot();
    for round in 0..40 {
        let query = match round % 5 {
            0 => Query::any(words(2)),
            1 => Query::all(words(2)),
            2 => Query::all(words(3)),
            3 => Query::any(words(9)),
            _ => Query::phrase(words(2 + round % 2)),
        };
        let mut request = Request::from(query);
        if round % 3 == 0 {
            (request.k1, request.b) = ([0.3, 2.5][round % 2], [0.2, 1.0, 0.0, 0.9][round % 4]);
        }
        let all = index.search(request.search(), usize::MAX).unwrap();
        history.model.assert_hits(&request, 0, usize::MAX, &all);
        for k in [1, 10, 17, 64, 65, 500] {
            let top = index.search(request.search(), k).unwrap();
            assert!(
                bits(&top) == bits(&all[..k.min(all.len())]),
                "top {k} of {request:?}"
            );
        }
    }
}

#[test]
fn candidates_joined_across_blocks_and_passes_lose_no_hit() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut add = |id: u64| {
        let mut words = vec!["x"; random.usize(..12)];
        for (word, odds) in [("rare", 30), ("odd", 35), ("some", 9), ("many", 2)] {
            let count = usize::from(random.u8(..odds) == 0) * random.usize(1..4);
            words.extend(vec![word; count]);
        }
        Change::Add((80_000 - id).into(), words.join(" ").into())
    };
    let mut history = History::of(&[]);
    history.write(&(0..80_000).map(&mut add).collect::<Vec<_>>());
    history.compact();
    for query in [
        "+rare +odd",
        "+rare +some +many",
        "rare some",
        "+some +many",
    ] {
        check(&history, &request(query, &[]));
    }
}

#[test]
fn several_strips_of_short_documents_lose_no_hit() {
    check_drawn_queries(36_000, 14);
}

#[test]
fn long_documents_whose_scores_saturate_lose_no_hit() {
    check_drawn_queries(500, 2500);
}
