//! What is fixed when an index is created.

use std::borrow::Cow;

use crate::{Analyzer, Document};

/// What is fixed when an index is created.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Turns the text of documents and queries into terms.
    pub analyzer: Analyzer,
    /// Whether text fields are kept and given back, as they are by default. Attributes and stored
    /// members always are.
    pub store_text: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            analyzer: Analyzer::default(),
            store_text: true,
        }
    }
}

impl Settings {
    pub(crate) fn stored_form<'a>(&self, document: &'a Document) -> Cow<'a, Document> {
        if self.store_text {
            Cow::Borrowed(document)
        } else {
            Cow::Owned(document.without_text())
        }
    }
}
