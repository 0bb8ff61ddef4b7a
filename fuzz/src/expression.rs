//! Inputs for the query and filter parsers, and a small index to run them on.

use std::fmt::{Debug, Display};
use std::str::FromStr;
use std::sync::LazyLock;

use bm25_core::{Change, Error, Index, Snapshot};
use bm25_model::{Generator, Model, Request};

static FIXTURE: LazyLock<(Snapshot, Model)> = LazyLock::new(|| {
    let mut generator = Generator::new(1, 40);
    let (mut index, mut model) = (Index::new(), Model::default());
    let mut changes: Vec<_> = (0..40).map(|_| generator.change()).collect();
    changes.push(Change::Add(
        "attributes".into(),
        generator.document_with_every_attribute(),
    ));
    changes.iter().for_each(|change| model.apply(change));
    // Some of the documents are in a segment, and the rest in the memtable.
    index.write(&changes[..25]).unwrap();
    index.compact().unwrap();
    index.write(&changes[25..]).unwrap();
    (index.snapshot(), model)
});

/// Reads the bytes as text, with each one that is not UTF-8 standing for one of `words`, so that
/// keywords and the index's names are one mutation away.
pub fn spell(bytes: &[u8], words: &[&str]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(
            chunk
                .invalid()
                .iter()
                .map(|&byte| words[usize::from(byte) % words.len()]),
        );
    }
    text
}

/// Checks that an error points into the expression, and that a value is written back equal.
pub fn parse<T: FromStr<Err = Error> + Display + Debug + PartialEq>(expression: &str) -> Option<T> {
    let value = match expression.parse::<T>() {
        Ok(value) => value,
        Err(Error::Syntax { offset, .. }) if expression.is_char_boundary(offset) => return None,
        Err(Error::TooLarge { size, limit, .. }) if size > limit => return None,
        Err(other) => panic!("{expression:?}: {other:?}"),
    };
    match value.to_string().parse::<T>() {
        // Writing may add parentheses, which count against the nesting.
        Err(Error::TooLarge { .. }) => {}
        again => assert_eq!(again.as_ref(), Ok(&value), "{expression:?}"),
    }
    Some(value)
}

/// Checks that the index refuses the search for a stated reason, or answers as the model does.
pub fn search(request: &Request) {
    let (index, model) = &*FIXTURE;
    match index.search(request.search(), 5) {
        Ok(hits) => {
            model.assert_hits(request, 0, 5, &hits);
            assert_eq!(
                index.count(request.search()),
                Ok(model.rank(request).len() as u64)
            );
        }
        Err(Error::TooLarge { .. } | Error::Invalid { .. } | Error::UnknownAttribute { .. }) => {}
        Err(other) => panic!("{request:?}: {other:?}"),
    }
}
