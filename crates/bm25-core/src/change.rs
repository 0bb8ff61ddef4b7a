//! One step of a write.

use crate::{DocId, Document, Error, Result, limits};

/// One step of a write. Of several changes to one id, the last one stands.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Adds a document, replacing any with the same id.
    Add(DocId, Document),
    /// Removes a document, if it exists.
    Remove(DocId),
}

impl Change {
    /// The id that changes.
    pub fn id(&self) -> &DocId {
        match self {
            Self::Add(id, _) | Self::Remove(id) => id,
        }
    }

    /// Checks the change against the [`limits`] and the rules for attribute values.
    pub fn validate(&self) -> Result<()> {
        let id_bytes = self.id().as_str().map_or(0, str::len);
        Error::check_size("an id's size in bytes", id_bytes, limits::ID_BYTES)?;
        match self {
            Self::Add(_, document) => document.validate(),
            Self::Remove(_) => Ok(()),
        }
    }
}
