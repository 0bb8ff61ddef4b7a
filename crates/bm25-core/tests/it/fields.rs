//! Fields, and the names that outlast or come after the documents of a part.

use bm25_core::{Change, Document, Query, Search};
use bm25_model::Request;

use crate::history::{History, bits, ids};

#[test]
fn a_phrase_is_not_found_in_a_field_that_only_a_removed_document_had() {
    let mut history = History::of(&["red fox"]);
    history.add(2, Document::new().text("title", "owl"));
    history.write(&[Change::Remove(2.into())]);
    history.in_every_form(|index| {
        let phrase = || Query::phrase("red fox");
        assert_eq!(ids(index, phrase().in_field("title")), [0; 0]);
        let weighted = index.search(Search::new(phrase()).weight("title", 3.0), 1);
        assert_eq!(weighted, index.search(phrase(), 1));
    });
}

#[test]
fn a_snapshot_does_not_see_a_field_that_is_added_later() {
    let mut history = History::of(&["red fox"]);
    let before = history.snapshot();
    let search = Search::new(Query::phrase("red fox")).weight("title", 3.0);
    let hits = bits(&before.search(&search, 1).unwrap());
    history.add(2, Document::new().text("title", "owl"));
    assert_eq!(bits(&before.search(&search, 1).unwrap()), hits);
    assert_eq!(before.field_names().unwrap(), ["text"]);
}

#[test]
fn thousands_of_fields_are_weighted_and_searched_by_name() {
    let mut history = History::of(&[]);
    let document = |id| Document::new().text(format!("f{id}"), format!("w{id} fox"));
    let adds = (0..3000_u64).map(|id| Change::Add(id.into(), document(id)));
    history.write(&adds.collect::<Vec<_>>());
    let index = history.snapshot();

    let in_own_field = |id| Query::any(format!("w{id}")).in_field(format!("f{}", id / 2 * 2));
    let query = (0..3000).map(in_own_field).reduce(Query::or).unwrap();
    assert_eq!(index.count(query).unwrap(), 1500);

    let mut request = Request::from("fox w7");
    request.weights = (0..3000).map(|id| (format!("f{id}"), id as f32)).collect();
    let hits = index.search(request.search(), 10).unwrap();
    history.model.assert_hits(&request, 0, 10, &hits);
}
