//! JSON values as attributes, as stored members and as text.

use bm25_wal::Value;
use serde_json::Value as Json;
use serde_json::value::RawValue;

pub(super) fn quote(text: &str) -> String {
    Json::from(text).to_string()
}

/// The attribute that a JSON value makes, if it is a scalar or a flat list of scalars.
pub(super) fn attribute(json: &str) -> Option<Value> {
    if !json.starts_with('[') {
        return scalar(json);
    }
    let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
    let items = items.iter().map(|item| scalar(item.get()));
    items.collect::<Option<_>>().map(Value::List)
}

fn scalar(json: &str) -> Option<Value> {
    match json.bytes().next()? {
        b'"' => serde_json::from_str(json).ok().map(Value::Keyword),
        b't' => Some(Value::Boolean(true)),
        b'f' => Some(Value::Boolean(false)),
        b'-' | b'0'..=b'9' => json.parse().map(Value::Integer).ok().or_else(|| {
            let number: f64 = json.parse().ok()?;
            number.is_finite().then_some(Value::Float(number))
        }),
        _ => None,
    }
}

pub(super) fn attribute_json(value: &Value) -> String {
    match value {
        Value::Keyword(keyword) => quote(keyword),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => Json::from(*number).to_string(),
        Value::Boolean(truth) => truth.to_string(),
        Value::List(items) => {
            let mut json = String::from("[");
            for (position, item) in items.iter().enumerate() {
                json.extend([if position > 0 { "," } else { "" }, &attribute_json(item)]);
            }
            json + "]"
        }
    }
}

/// The strings, numbers and booleans inside a JSON value, one a line.
pub(super) fn words(json: &str) -> serde_json::Result<String> {
    fn collect(value: Json, lines: &mut Vec<String>) {
        match value {
            Json::Null => {}
            Json::String(text) => lines.push(text),
            Json::Array(items) => items.into_iter().for_each(|item| collect(item, lines)),
            Json::Object(members) => members.into_values().for_each(|item| collect(item, lines)),
            scalar => lines.push(scalar.to_string()),
        }
    }
    if !json.starts_with(['[', '{']) {
        return Ok(json.to_owned());
    }
    let mut lines = Vec::new();
    collect(serde_json::from_str(json)?, &mut lines);
    Ok(lines.join("\n"))
}

/// Valid JSON on one line and safe to print, with its numbers and its order as they were.
pub(super) fn compact(json: &str) -> String {
    let (mut in_string, mut escaped) = (false, false);
    let kept = json.chars().filter(|&character| {
        in_string ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
        in_string || !character.is_ascii_whitespace()
    });
    crate::print::safe::json(kept.collect())
}

/// Whether a stored member holds JSON rather than plain text.
///
/// A string is stored as it is, so that programs that use the library see plain text, unless it
/// would pass this test: then it is quoted, which passes too. No two values share a stored form.
pub(super) fn is_stored_json(stored: &str) -> bool {
    if stored.starts_with('"') {
        return serde_json::from_str::<String>(stored)
            .is_ok_and(|inner| is_stored_json(&inner) && quote(&inner) == stored);
    }
    serde_json::from_str::<&RawValue>(stored).is_ok() && compact(stored) == stored
}
