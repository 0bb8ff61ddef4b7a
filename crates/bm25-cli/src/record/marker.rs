//! The member `_bm25`, which carries what plain JSON cannot say about a document.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(super) const MARKER: &str = "_bm25";

/// A stored member with the JSON of the member before it, when the indexed value alone would
/// print differently: `1.10`, an integer past 64 bits, a list that is searched as text.
pub(super) const SPELLING: &str = "_bm25_spelling";

/// Whether a name belongs to the command's own bookkeeping.
pub(crate) fn is_reserved(name: &str) -> bool {
    name.starts_with(MARKER)
}

/// What becomes of a member.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    Text,
    Attribute,
    Stored,
}

#[derive(Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Marker {
    /// The members whose role does not follow from their JSON type.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) roles: BTreeMap<String, Role>,
    /// The true names of members that were renamed to keep the object's keys distinct.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) names: BTreeMap<String, String>,
    /// The file that the document was read from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) file: Option<String>,
    /// The language of the index that the document was exported from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) language: Option<String>,
}
