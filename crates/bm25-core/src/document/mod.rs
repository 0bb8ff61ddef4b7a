//! Documents: named text fields, attributes and stored members, in one buffer.

mod codec;
mod value;

use std::fmt;

use crate::{Error, Result, limits};
pub use value::Value;

/// The field that a document made from a plain string has.
const PLAIN_FIELD: &str = "text";

/// What is indexed under an id. There is no schema: each document names its own members.
///
/// A string converts to a document with one text field, named `text`. Members keep their order,
/// and a name may repeat.
///
/// ```
/// use bm25_core::Document;
///
/// let document = Document::new()
///     .text("title", "Foxes")
///     .text("body", "The quick brown fox")
///     .attribute("year", 2024)
///     .attribute("tags", ["animals", "speed"]);
/// assert_eq!(document.get_text("title"), Some("Foxes"));
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Document {
    /// Always a whole number of well-formed members.
    encoded: Vec<u8>,
}

/// One member of a [`Document`].
#[derive(Clone, Debug, PartialEq)]
pub enum Member<'a> {
    /// Text that is searched.
    Text(&'a str),
    /// A value that filters test.
    Attribute(Value),
    /// Text that is kept and given back, but never searched.
    Stored(&'a str),
}

impl Document {
    /// A document without members.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a text field.
    #[must_use]
    pub fn text(self, name: impl AsRef<str>, text: impl AsRef<str>) -> Self {
        self.with(name.as_ref(), &Member::Text(text.as_ref()))
    }

    /// Adds an attribute.
    #[must_use]
    pub fn attribute(self, name: impl AsRef<str>, value: impl Into<Value>) -> Self {
        self.with(name.as_ref(), &Member::Attribute(value.into()))
    }

    /// Adds text that is kept and given back, but never searched.
    #[must_use]
    pub fn stored(self, name: impl AsRef<str>, text: impl AsRef<str>) -> Self {
        self.with(name.as_ref(), &Member::Stored(text.as_ref()))
    }

    fn with(mut self, name: &str, member: &Member<'_>) -> Self {
        codec::put_member(&mut self.encoded, name, member);
        self
    }

    /// The members with their names, in the order that they were added.
    pub fn members(&self) -> impl Iterator<Item = (&str, Member<'_>)> {
        let mut rest = self.encoded.as_slice();
        std::iter::from_fn(move || codec::take_member(&mut rest))
    }

    /// The first text field of this name.
    pub fn get_text(&self, name: &str) -> Option<&str> {
        self.members().find_map(|(found, member)| match member {
            Member::Text(text) if found == name => Some(text),
            _ => None,
        })
    }

    /// The first attribute of this name.
    pub fn get_attribute(&self, name: &str) -> Option<Value> {
        self.members().find_map(|(found, member)| match member {
            Member::Attribute(value) if found == name => Some(value),
            _ => None,
        })
    }

    /// The text, if the document is nothing but the one field named `text`.
    pub fn as_plain_text(&self) -> Option<&str> {
        str::from_utf8(codec::plain_text(&self.encoded)?).ok()
    }

    /// The size that counts against [`limits::DOCUMENT_BYTES`]: a plain document's text, or else
    /// the encoded members, with a list's name counted once for each item.
    pub fn size_bytes(&self) -> usize {
        if let Some(text) = codec::plain_text(&self.encoded) {
            return text.len();
        }
        let repeated_names = self.members().map(|(name, member)| match member {
            Member::Attribute(Value::List(items)) => name.len().saturating_mul(items.len()),
            _ => 0,
        });
        repeated_names.fold(self.encoded.len(), usize::saturating_add)
    }

    /// The document's stable encoding.
    pub fn as_bytes(&self) -> &[u8] {
        &self.encoded
    }

    /// Reads what [`as_bytes`](Self::as_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut rest = bytes;
        while !rest.is_empty() {
            codec::take_member(&mut rest).ok_or(Error::Malformed { what: "document" })?;
        }
        Ok(Self {
            encoded: bytes.to_vec(),
        })
    }

    /// What an index that stores no text keeps.
    pub(crate) fn without_text(&self) -> Self {
        self.members()
            .filter(|(_, member)| !matches!(member, Member::Text(_)))
            .fold(Self::new(), |kept, (name, member)| kept.with(name, &member))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let size = self.size_bytes();
        Error::check_size("a document's size in bytes", size, limits::DOCUMENT_BYTES)?;
        if codec::plain_text(&self.encoded).is_some() {
            return Ok(());
        }
        self.members().try_for_each(|(name, member)| {
            Error::check_size("a name's size in bytes", name.len(), limits::NAME_BYTES)?;
            match member {
                Member::Attribute(value) => value.validate(),
                _ => Ok(()),
            }
        })
    }
}

impl From<&str> for Document {
    fn from(text: &str) -> Self {
        Self::new().text(PLAIN_FIELD, text)
    }
}

impl From<String> for Document {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&String> for Document {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<&Document> for Document {
    fn from(document: &Document) -> Self {
        document.clone()
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.members()).finish()
    }
}
