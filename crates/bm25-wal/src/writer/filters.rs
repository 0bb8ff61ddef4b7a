//! Removal by filter.

use std::ops::Bound;

use bm25_core::{Change, DocId, Document, Filter, Member, Snapshot, Value};
use xxhash_rust::xxh3::Xxh3;

use crate::Result;

/// A batch's filters, made ready for the moment of its commit.
pub(crate) struct Removal {
    filter: Filter,
    /// The batch may be the first to use these, and naming them is then no mistake.
    own_attributes: Vec<String>,
}

impl Removal {
    pub(crate) fn new(filters: &[Filter], changes: &[Change]) -> Option<Self> {
        let filter = match filters {
            [] => return None,
            [only] => only.clone(),
            several => Filter::Or(several.to_vec()),
        };
        let mut own_attributes: Vec<String> = Vec::new();
        for change in changes {
            let Change::Add(_, document) = change else {
                continue;
            };
            for (name, member) in document.members() {
                let place = own_attributes.binary_search_by(|known| known.as_str().cmp(name));
                if let (Member::Attribute(_), Err(place)) = (member, place) {
                    own_attributes.insert(place, name.into());
                }
            }
        }
        Some(Self {
            filter,
            own_attributes,
        })
    }

    pub(crate) fn matching_ids(mut self, snapshot: &Snapshot) -> Result<Vec<DocId>> {
        loop {
            match snapshot.matching_ids(&self.filter) {
                Err(bm25_core::Error::UnknownAttribute { name, .. })
                    if self.own_attributes.contains(&name) =>
                {
                    self.own_attributes.retain(|own| *own != name);
                    fail_tests_of(&name, &mut self.filter);
                }
                ids => return Ok(ids?),
            }
        }
    }
}

/// Replaces each test of an attribute that no document has by the answer that it would give.
fn fail_tests_of(attribute: &str, filter: &mut Filter) {
    match filter {
        Filter::AnyOf { name, .. } | Filter::Range { name, .. } if name == attribute => {
            *filter = Filter::Or(Vec::new());
        }
        Filter::And(parts) | Filter::Or(parts) => {
            parts
                .iter_mut()
                .for_each(|part| fail_tests_of(attribute, part));
        }
        Filter::Not(part) => fail_tests_of(attribute, part),
        _ => {}
    }
}

/// Hashes filters in a form that no compiler or library update changes, as digests are stored.
pub(crate) fn hash_filters(hasher: &mut Xxh3, filters: &[Filter]) {
    let mut stack: Vec<&Filter> = filters.iter().collect();
    while let Some(filter) = stack.pop() {
        let node = Document::new();
        let node = match filter {
            Filter::AnyOf { name, values } => node.attribute(name, Value::List(values.clone())),
            Filter::Range { name, lower, upper } => {
                with_bound(with_bound(node.stored("range", name), lower), upper)
            }
            Filter::Ids(ids) => ids
                .iter()
                .fold(node, |node, id| node.stored("id", id.to_string())),
            Filter::And(parts) | Filter::Or(parts) => {
                stack.extend(parts);
                let kind = if matches!(filter, Filter::And(_)) {
                    "and"
                } else {
                    "or"
                };
                node.stored(kind, parts.len().to_string())
            }
            Filter::Not(part) => {
                stack.push(part);
                node.stored("not", "")
            }
            other => node.stored("other", format!("{other:?}")),
        };
        hasher.update(&(node.as_bytes().len() as u64).to_le_bytes());
        hasher.update(node.as_bytes());
    }
}

fn with_bound(node: Document, bound: &Bound<Value>) -> Document {
    match bound {
        Bound::Included(value) => node.attribute("included", value.clone()),
        Bound::Excluded(value) => node.attribute("excluded", value.clone()),
        Bound::Unbounded => node.stored("unbounded", ""),
    }
}
