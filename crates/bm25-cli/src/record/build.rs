//! From a record to a document.

use bm25_wal::{DocId, Document, Language};

use super::marker::{MARKER, Marker, Role, SPELLING, is_reserved};
use super::{Cell, Record, RecordError, origin, value};
use crate::print::safe::excerpt;

/// The options that say what each member of a record is for.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Members and columns")]
pub(crate) struct Roles {
    /// The member or column that holds the id [default: id, then _id]
    #[arg(long, value_name = "NAME")]
    pub(crate) id: Option<String>,

    /// Search only these; other strings are kept, but not searched
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub(crate) text: Vec<String>,

    /// Make these attributes, for filters to test, even when they are strings
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub(crate) attribute: Vec<String>,

    /// Keep these without indexing them, as suits an embedding vector
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub(crate) stored: Vec<String>,
}

/// A record, converted.
pub(crate) struct Built {
    pub(crate) id: Option<DocId>,
    pub(crate) document: Document,
    pub(crate) has_text: bool,
    /// The language of the index that the record was exported from.
    pub(crate) language: Option<Language>,
}

/// Whether an option's name means a member's. People retype headers in any letter case.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    (a.chars().flat_map(char::to_lowercase)).eq(b.chars().flat_map(char::to_lowercase))
}

pub(crate) fn is_id_name(name: &str) -> bool {
    same_name(name, "id") || same_name(name, "_id")
}

/// Which of a record's names is the id's. An exact spelling is preferred.
pub(crate) fn id_position<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    chosen: Option<&str>,
) -> Option<usize> {
    let wanted = chosen.map_or(["id", "_id"], |name| [name; 2]);
    let find = |equal: fn(&str, &str) -> bool| {
        (wanted.iter()).find_map(|wanted| names.clone().position(|name| equal(name, wanted)))
    };
    find(|a, b| a == b).or_else(|| find(same_name))
}

impl Roles {
    /// The names given to `--text`, `--attribute` and `--stored`.
    pub(crate) fn named(&self) -> impl Iterator<Item = &String> {
        self.text.iter().chain(&self.attribute).chain(&self.stored)
    }

    pub(crate) fn names_as_text(&self, name: &str) -> bool {
        self.text.iter().any(|text| same_name(text, name))
    }

    fn role(&self, name: &str, cell: &Cell<'_>, marker: &Marker) -> Role {
        if self.names_as_text(name) {
            return Role::Text;
        }
        if self.attribute.iter().any(|named| same_name(named, name)) {
            return Role::Attribute;
        }
        if self.stored.iter().any(|named| same_name(named, name)) {
            return Role::Stored;
        }
        let by_type = match cell {
            Cell::String(_) => Role::Text,
            Cell::Json(_) => Role::Attribute,
        };
        match marker.roles.get(name).copied().unwrap_or(by_type) {
            Role::Text if !self.text.is_empty() => Role::Stored,
            role => role,
        }
    }

    pub(crate) fn build(&self, mut record: Record<'_>) -> Result<Built, RecordError> {
        let id = self.take_id(&mut record)?;
        let marker = take_marker(&mut record)?;
        let (mut document, mut has_text) = (Document::new(), false);
        for (key, cell) in &record {
            if is_reserved(key) {
                return Err(RecordError::Reserved(excerpt(key)));
            }
            let name = marker.names.get(key.as_ref()).map_or(&**key, |name| name);
            let role = self.role(key, cell, &marker);
            has_text |= role == Role::Text;
            document = with_member(document, name, cell, role)?;
        }
        if let Some(file) = &marker.file {
            document = origin::mark(document, file);
        }
        Ok(Built {
            id,
            document,
            has_text,
            language: marker.language.map(|name| name.parse()).transpose()?,
        })
    }

    fn take_id(&self, record: &mut Record<'_>) -> Result<Option<DocId>, RecordError> {
        let missing = || match &self.id {
            Some(name) => Err(RecordError::NoNamedId(name.clone())),
            None => Ok(None),
        };
        let names = record.iter().map(|(name, _)| name.as_ref());
        let Some(position) = id_position(names, self.id.as_deref()) else {
            return missing();
        };
        let (name, cell) = record.remove(position);
        if record.iter().any(|(other, _)| *other == name) {
            return Err(RecordError::TwoIds(name.into()));
        }
        let id = match &cell {
            Cell::String(text) => DocId::from(text.as_ref()),
            Cell::Json(json) if json == "null" => return missing(),
            // Tools that keep every number as a float write 12 as 12.0.
            Cell::Json(json) if json.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => {
                DocId::from(json.strip_suffix(".0").unwrap_or(json))
            }
            Cell::Json(_) => return Err(RecordError::IdType(name.into())),
        };
        if self.named().any(|named| same_name(named, &name)) {
            record.insert(position, (name, cell));
        }
        Ok(Some(id))
    }
}

fn take_marker(record: &mut Record<'_>) -> Result<Marker, RecordError> {
    match record.iter().position(|(name, _)| name == MARKER) {
        None => Ok(Marker::default()),
        Some(position) => match record.remove(position).1 {
            Cell::Json(json) => serde_json::from_str(&json).map_err(RecordError::Marker),
            Cell::String(_) => Err(RecordError::Reserved(MARKER.into())),
        },
    }
}

fn with_member(
    document: Document,
    name: &str,
    cell: &Cell<'_>,
    role: Role,
) -> Result<Document, RecordError> {
    let json = match (cell, role) {
        (Cell::String(text), Role::Text) => return Ok(document.text(name, text)),
        (Cell::String(text), Role::Attribute) => return Ok(document.attribute(name, &**text)),
        (Cell::String(text), Role::Stored) if value::is_stored_json(text) => value::quote(text),
        (Cell::String(text), Role::Stored) => return Ok(document.stored(name, text)),
        (Cell::Json(json), _) => value::compact(json),
    };
    if role == Role::Text && json != "null" {
        let words = value::words(&json).map_err(|source| RecordError::NotText {
            name: excerpt(name),
            source,
        })?;
        return Ok(document.text(name, words).stored(SPELLING, json));
    }
    let attribute = (role == Role::Attribute).then(|| value::attribute(&json));
    Ok(match attribute.flatten() {
        Some(attribute) => {
            let printed = value::attribute_json(&attribute);
            let document = document.attribute(name, attribute);
            if printed == json {
                document
            } else {
                document.stored(SPELLING, json)
            }
        }
        None => document.stored(name, json),
    })
}
