//! Filters, evaluated on the documents themselves.

use std::cmp::Ordering;
use std::ops::Bound;

use bm25_core::{DocId, Document, Filter, Member, Value};

pub(crate) fn passes(filter: &Filter, id: &DocId, document: &Document) -> bool {
    match filter {
        Filter::AnyOf { name, values } => items(document, name)
            .iter()
            .any(|item| (values.iter()).any(|value| compare(item, value) == Some(Ordering::Equal))),
        Filter::Range { name, lower, upper } => items(document, name).iter().any(|item| {
            within(item, lower, Ordering::Greater) && within(item, upper, Ordering::Less)
        }),
        Filter::Ids(ids) => ids.contains(id),
        Filter::And(parts) => parts.iter().all(|part| passes(part, id, document)),
        Filter::Or(parts) => parts.iter().any(|part| passes(part, id, document)),
        Filter::Not(part) => !passes(part, id, document),
        other => panic!("the model does not know {other:?}"),
    }
}

fn items(document: &Document, attribute: &str) -> Vec<Value> {
    let members = document.members().filter(|(name, _)| *name == attribute);
    let items = members.flat_map(|(_, member)| match member {
        Member::Attribute(Value::List(items)) => items,
        Member::Attribute(value) => vec![value],
        _ => Vec::new(),
    });
    items.collect()
}

fn within(item: &Value, bound: &Bound<Value>, inside: Ordering) -> bool {
    match bound {
        Bound::Included(end) => compare(item, end).is_some_and(|order| order != inside.reverse()),
        Bound::Excluded(end) => compare(item, end) == Some(inside),
        Bound::Unbounded => true,
    }
}

/// `None` for values of different types.
fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Keyword(left), Value::Keyword(right)) => Some(left.cmp(right)),
        (Value::Boolean(left), Value::Boolean(right)) => Some(left.cmp(right)),
        (Value::Integer(left), Value::Integer(right)) => Some(left.cmp(right)),
        (Value::Float(left), Value::Float(right)) => left.partial_cmp(right),
        (Value::Integer(integer), Value::Float(float)) => {
            (i128::from(*integer), 0.0).partial_cmp(&(*float as i128, float.fract()))
        }
        (Value::Float(_), Value::Integer(_)) => compare(right, left).map(Ordering::reverse),
        _ => None,
    }
}
