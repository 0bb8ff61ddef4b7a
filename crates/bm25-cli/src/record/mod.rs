//! Records, as files hold them, and their conversion to documents and back.

mod build;
mod export;
mod marker;
pub(crate) mod origin;
mod value;

use std::borrow::Cow;

pub(crate) use build::{Built, Roles, id_position, is_id_name, same_name};
pub(crate) use export::{Detail, id_json, to_json};
pub(crate) use marker::is_reserved;

/// A record's members, in the order of the file.
pub(crate) type Record<'a> = Vec<(Cow<'a, str>, Cell<'a>)>;

/// The value of one member.
#[derive(Debug, PartialEq)]
pub(crate) enum Cell<'a> {
    String(Cow<'a, str>),
    /// Valid JSON of any other type.
    Json(Cow<'a, str>),
}

/// Why a record cannot become a document.
#[derive(Debug, thiserror::Error)]
pub(crate) enum RecordError {
    #[error("the record has no id: give it a member \"id\", or name another with --id")]
    NoId,
    #[error("the record has no value for \"{0}\", which --id names")]
    NoNamedId(String),
    #[error("the record has two members named \"{0}\", so its id is ambiguous")]
    TwoIds(String),
    #[error("the id in \"{0}\" is neither a string nor a number: name another member with --id")]
    IdType(String),
    #[error("the name \"{0}\" is reserved, like all that begin with \"_bm25\": rename the member")]
    Reserved(String),
    #[error("the member \"_bm25\" is not as `bm25 export` writes it: {0}")]
    Marker(serde_json::Error),
    #[error("the member \"{name}\" cannot be read as text: {source}")]
    NotText {
        name: String,
        source: serde_json::Error,
    },
    #[error(transparent)]
    Language(#[from] bm25_wal::bm25_core::UnknownLanguage),
    #[error(transparent)]
    Refused(#[from] bm25_wal::IndexError),
}
