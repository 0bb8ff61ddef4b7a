//! From a document to the JSON that `add` reads.

use std::collections::HashSet;

use bm25_wal::{DocId, Document, Language, Member, Value};

use super::marker::{MARKER, Marker, Role, SPELLING, is_reserved};
use super::{origin, same_name, value};

/// The largest integer that every JSON client holds exactly.
const EXACT_IN_JSON: u64 = 1 << 53;

/// How much to say besides the members.
#[derive(Clone, Copy)]
pub(crate) enum Detail<'a> {
    /// Only the members of these names, or all when there are none.
    Members(&'a [String]),
    /// What `add` needs to make the same searchable document.
    Roles,
    /// What `add` needs to make the same index.
    Everything(Option<Language>),
}

pub(crate) fn id_json(id: &DocId) -> serde_json::Value {
    match id.as_u64() {
        Some(number) if number <= EXACT_IN_JSON => number.into(),
        _ => id.to_string().into(),
    }
}

/// One line of JSON.
pub(crate) fn to_json(id: &DocId, document: &Document, detail: Detail<'_>) -> String {
    let mut line = format!("{{\"id\":{}", id_json(id));
    let mut marker = Marker::default();
    let mut keys = HashSet::new();
    let mut members = document.members().peekable();
    while let Some((name, member)) = members.next() {
        let spelling = match members.peek() {
            Some(&(SPELLING, Member::Stored(json))) if value::is_stored_json(json) => {
                members.next();
                Some(json)
            }
            _ => None,
        };
        let is_unwanted = matches!(detail, Detail::Members(wanted)
            if !wanted.is_empty() && !wanted.iter().any(|wanted| same_name(wanted, name)));
        if is_unwanted || [origin::FILE, origin::DIGEST].contains(&name) {
            continue;
        }
        let key = distinct_key(name, &mut keys);
        let (json, role) = spell(&member, spelling);
        line.extend([",", &value::quote(&key), ":", &json]);
        marker.roles.extend(role.map(|role| (key.clone(), role)));
        if key != name {
            marker.names.insert(key, name.into());
        }
    }
    if let Detail::Everything(language) = detail {
        marker.file = origin::file(document);
        marker.language = language.map(|language| language.to_string());
    }
    if !matches!(detail, Detail::Members(_)) && marker != Marker::default() {
        line += &format!(",\"{MARKER}\":{}", serde_json::json!(marker));
    }
    line + "}"
}

/// A member's JSON, and its role if `add` would not infer it.
fn spell(member: &Member<'_>, spelling: Option<&str>) -> (String, Option<Role>) {
    match (member, spelling) {
        (Member::Text(_), Some(json)) => (json.into(), Some(Role::Text)),
        (Member::Text(text), None) => (value::quote(text), None),
        (Member::Attribute(Value::Keyword(word)), _) => (value::quote(word), Some(Role::Attribute)),
        (Member::Attribute(_), Some(json)) => (json.into(), None),
        (Member::Attribute(other), None) => (value::attribute_json(other), None),
        (Member::Stored(json), _) if value::is_stored_json(json) => {
            ((*json).into(), value::attribute(json).map(|_| Role::Stored))
        }
        (Member::Stored(text), _) => (value::quote(text), Some(Role::Stored)),
    }
}

/// A document's names may repeat, and may be `id`. An object's keys may not.
fn distinct_key(name: &str, taken: &mut HashSet<String>) -> String {
    let mut key = match name {
        name if name == "id" || is_reserved(name) => format!("#{name}"),
        name => name.to_owned(),
    };
    while !taken.insert(key.clone()) {
        key = format!("{key}#{}", taken.len() + 1);
    }
    key
}
