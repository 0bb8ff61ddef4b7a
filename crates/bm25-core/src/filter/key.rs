//! Attribute keys: a name and a value as bytes that sort as the values do, so that every test of
//! an attribute is a range of keys.

use std::ops::Bound;

use crate::{Value, varint};

const BOOLEAN: u8 = 1;
const NUMBER: u8 = 2;
const KEYWORD: u8 = 3;

/// The keys from `start` up to, but not including, `end`.
#[derive(Clone, Debug)]
pub(crate) struct KeyRange {
    pub(crate) start: Vec<u8>,
    pub(crate) end: Vec<u8>,
}

impl KeyRange {
    /// Every value of an attribute.
    pub(crate) fn of_name(name: &str) -> Self {
        Self {
            start: prefix(name, 0),
            end: prefix(name, u8::MAX),
        }
    }

    /// The values between two bounds. An open end reaches as far as the other end's type does.
    pub(crate) fn between(name: &str, lower: Bound<&Value>, upper: Bound<&Value>) -> Self {
        let ((Bound::Included(typed) | Bound::Excluded(typed), _)
        | (_, Bound::Included(typed) | Bound::Excluded(typed))) = (lower, upper)
        else {
            return Self::of_name(name);
        };
        let just_after = |value| [encode(name, value), vec![0]].concat();
        Self {
            start: match lower {
                Bound::Included(value) => encode(name, value),
                Bound::Excluded(value) => just_after(value),
                Bound::Unbounded => prefix(name, type_tag(typed)),
            },
            end: match upper {
                Bound::Included(value) => just_after(value),
                Bound::Excluded(value) => encode(name, value),
                Bound::Unbounded => prefix(name, type_tag(typed) + 1),
            },
        }
    }
}

/// Whether any key is in any of the ranges, which are ascending and either equal or disjoint.
pub(crate) fn any_within(keys: &[Vec<u8>], ranges: &[KeyRange]) -> bool {
    keys.iter().any(|key| {
        let at = ranges.partition_point(|range| range.end <= *key);
        ranges.get(at).is_some_and(|range| range.start <= *key)
    })
}

pub(crate) fn type_tag(value: &Value) -> u8 {
    match value {
        Value::Boolean(_) => BOOLEAN,
        Value::Integer(_) | Value::Float(_) => NUMBER,
        Value::Keyword(_) => KEYWORD,
        Value::List(_) => 0,
    }
}

fn prefix(name: &str, tag: u8) -> Vec<u8> {
    let mut key = Vec::with_capacity(name.len() + 16);
    varint::put_bytes(&mut key, name.as_bytes());
    key.push(tag);
    key
}

/// The key of a value that is not a list.
pub(crate) fn encode(name: &str, value: &Value) -> Vec<u8> {
    let mut key = prefix(name, type_tag(value));
    match value {
        Value::Boolean(truth) => key.push(u8::from(*truth)),
        Value::Keyword(keyword) => key.extend_from_slice(keyword.as_bytes()),
        Value::Float(number) => put_number(&mut key, *number, 0),
        Value::Integer(number) => {
            let nearest = *number as f64;
            let remainder = i128::from(*number) - nearest as i128;
            put_number(&mut key, nearest, remainder as i16);
        }
        Value::List(_) => {}
    }
    key
}

/// The remainder orders the integers that share a nearest float.
fn put_number(key: &mut Vec<u8>, nearest: f64, remainder: i16) {
    // Adding zero turns -0.0 into 0.0.
    let bits = (nearest + 0.0).to_bits();
    let ordered = if bits >> 63 == 0 {
        bits | 1 << 63
    } else {
        !bits
    };
    key.extend_from_slice(&ordered.to_be_bytes());
    key.extend_from_slice(&(remainder as u16 ^ 0x8000).to_be_bytes());
}

pub(crate) fn name_of(mut key: &[u8]) -> Option<&str> {
    str::from_utf8(varint::take_bytes(&mut key)?).ok()
}
