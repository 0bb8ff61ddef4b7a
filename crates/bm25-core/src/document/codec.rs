//! The bytes of a document: a run of members, each a tag, a name and a value.
#![deny(clippy::indexing_slicing)]

use super::{Member, PLAIN_FIELD, Value};
use crate::varint;

/// The field named [`PLAIN_FIELD`], which is common enough to be written without its name.
const PLAIN: u8 = 0;
const TEXT: u8 = 1;
const STORED: u8 = 2;
const ATTRIBUTE: u8 = 3;

const KEYWORD: u8 = 0;
const INTEGER: u8 = 1;
const FLOAT: u8 = 2;
const FALSE: u8 = 3;
const TRUE: u8 = 4;
const LIST: u8 = 5;

/// The most that a tag and two lengths take.
const OVERHEAD_BYTES: usize = 8;

pub(super) fn put_member(out: &mut Vec<u8>, name: &str, member: &Member<'_>) {
    let (tag, text) = match member {
        Member::Text(text) if name == PLAIN_FIELD => (PLAIN, *text),
        Member::Text(text) => (TEXT, *text),
        Member::Stored(text) => (STORED, *text),
        Member::Attribute(_) => (ATTRIBUTE, ""),
    };
    out.reserve(OVERHEAD_BYTES + name.len() + text.len());
    out.push(tag);
    if tag != PLAIN {
        varint::put_bytes(out, name.as_bytes());
    }
    match member {
        Member::Attribute(Value::List(items)) => {
            out.push(LIST);
            varint::put(out, items.len() as u64);
            items.iter().for_each(|item| put_item(out, item));
        }
        Member::Attribute(value) => put_item(out, value),
        _ => varint::put_bytes(out, text.as_bytes()),
    }
}

fn put_item(out: &mut Vec<u8>, item: &Value) {
    match item {
        Value::Keyword(keyword) => {
            out.push(KEYWORD);
            varint::put_bytes(out, keyword.as_bytes());
        }
        Value::Integer(number) => {
            out.push(INTEGER);
            varint::put(out, ((number << 1) ^ (number >> 63)) as u64);
        }
        Value::Float(number) => {
            out.push(FLOAT);
            out.extend_from_slice(&number.to_le_bytes());
        }
        Value::Boolean(truth) => out.push(if *truth { TRUE } else { FALSE }),
        // Only the fact of the nesting is kept, for validation to refuse.
        Value::List(_) => out.push(LIST),
    }
}

pub(super) fn take_member<'a>(input: &mut &'a [u8]) -> Option<(&'a str, Member<'a>)> {
    let tag = *input.split_off_first()?;
    let name = if tag == PLAIN {
        PLAIN_FIELD
    } else {
        take_str(input)?
    };
    let member = match tag {
        PLAIN | TEXT => Member::Text(take_str(input)?),
        STORED => Member::Stored(take_str(input)?),
        ATTRIBUTE if input.first() == Some(&LIST) => {
            input.split_off_first();
            let items = (0..varint::take(input)?).map(|_| take_item(input));
            Member::Attribute(Value::List(items.collect::<Option<_>>()?))
        }
        ATTRIBUTE => Member::Attribute(take_item(input)?),
        _ => return None,
    };
    Some((name, member))
}

/// The text of a document that is one plain field, not yet checked to be UTF-8.
pub(super) fn plain_text(mut input: &[u8]) -> Option<&[u8]> {
    let is_plain = *input.split_off_first()? == PLAIN;
    varint::take_bytes(&mut input).filter(|_| is_plain && input.is_empty())
}

fn take_str<'a>(input: &mut &'a [u8]) -> Option<&'a str> {
    str::from_utf8(varint::take_bytes(input)?).ok()
}

fn take_item(input: &mut &[u8]) -> Option<Value> {
    Some(match *input.split_off_first()? {
        KEYWORD => Value::Keyword(take_str(input)?.into()),
        INTEGER => {
            let zigzag = varint::take(input)?;
            Value::Integer((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
        }
        FLOAT => Value::Float(f64::from_le_bytes(varint::take_array(input)?)),
        FALSE => Value::Boolean(false),
        TRUE => Value::Boolean(true),
        LIST => Value::List(Vec::new()),
        _ => return None,
    })
}
