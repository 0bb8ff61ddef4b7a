//! Writes the filter syntax.

use std::fmt::{self, Display, Formatter};
use std::ops::Bound;

use super::cursor::{write_joined, write_quoted};
use super::parse_filter::KEYWORDS;
use crate::{DocId, Filter, Value};

/// Writes the syntax of [`Filter::parse`], with all text quoted. Within the
/// [`limits`](crate::limits), a valid filter reads back as one that passes the same documents.
impl Display for Filter {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::AnyOf { name, values } => match values.as_slice() {
                [only] => write!(f, "{} = {}", named(name), valued(only)),
                _ => write!(f, "{} IN {}", named(name), list(values.iter().map(valued))),
            },
            Self::Range { name, lower, upper } => {
                let name = named(name);
                match (end(lower), end(upper)) {
                    (None, None) => write!(f, "{name} EXISTS"),
                    (Some((low, equal)), None) => write!(f, "{name} >{equal} {low}"),
                    (None, Some((high, equal))) => write!(f, "{name} <{equal} {high}"),
                    (Some((low, from)), Some((high, to))) => {
                        write!(f, "{low} <{from} {name} <{to} {high}")
                    }
                }
            }
            Self::Ids(ids) => write!(f, "id IN {}", list(ids.iter().map(identified))),
            Self::And(parts) if parts.is_empty() => f.write_str("TRUE"),
            Self::Or(parts) if parts.is_empty() => f.write_str("FALSE"),
            Self::And(parts) => write_joined(f, parts, " AND ", write_operand),
            Self::Or(parts) => write_joined(f, parts, " OR ", write_operand),
            Self::Not(part) => f.write_str("NOT ").and_then(|()| write_operand(f, part)),
        }
    }
}

fn write_operand(f: &mut Formatter<'_>, filter: &Filter) -> fmt::Result {
    match filter {
        Filter::And(parts) | Filter::Or(parts) if !parts.is_empty() => write!(f, "({filter})"),
        _ => filter.fmt(f),
    }
}

fn end(bound: &Bound<Value>) -> Option<(impl Display, &str)> {
    match bound {
        Bound::Included(value) => Some((valued(value), "=")),
        Bound::Excluded(value) => Some((valued(value), "")),
        Bound::Unbounded => None,
    }
}

fn list(items: impl Iterator<Item: Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str("(")?;
        write_joined(f, items.clone(), ", ", |f, item| write!(f, "{item}"))?;
        f.write_str(")")
    })
}

fn named(name: &str) -> impl Display {
    let plain = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(name));
    fmt::from_fn(move |f| match plain {
        true => f.write_str(name),
        false => write_quoted(f, name),
    })
}

fn valued(value: &Value) -> impl Display {
    fmt::from_fn(move |f| match value {
        Value::Keyword(keyword) => write_quoted(f, keyword),
        Value::Integer(integer) => write!(f, "{integer}"),
        // The debug form keeps a point or an exponent, so it reads back as a float.
        Value::Float(float) => write!(f, "{float:?}"),
        Value::Boolean(truth) => write!(f, "{truth}"),
        // Not valid in a filter, and not read back.
        Value::List(_) => f.write_str("[..]"),
    })
}

fn identified(id: &DocId) -> impl Display {
    fmt::from_fn(move |f| match id.as_str() {
        Some(text) => write_quoted(f, text),
        None => write!(f, "{id}"),
    })
}
