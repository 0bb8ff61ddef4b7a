//! One document after analysis.

use crate::analysis::Tokens;
use crate::filter::attribute_keys;
use crate::{Analyzer, Document, Member};

/// Its buffers can be reused for the next document.
#[derive(Default)]
pub(crate) struct Analysed {
    pub(super) tokens: Tokens,
    /// The names of the fields, end to end.
    names: String,
    /// For each field that has words: the size of its name, and its length.
    fields: Vec<(usize, u32)>,
    pub(super) keys: Vec<Vec<u8>>,
}

/// Zeros after the last term, so that any term can be loaded as one 16-byte number.
pub(super) const PADDING: [u8; 16] = [0; 16];

const RESERVED_BYTES: usize = 4096;

impl Analysed {
    pub(crate) fn analyse(&mut self, analyzer: &Analyzer, document: &Document) {
        self.tokens.clear();
        self.names.clear();
        self.fields.clear();
        // Growing these a step at a time would cost a short document as much as analysing it.
        let size_bytes = document.as_bytes().len().min(RESERVED_BYTES);
        self.tokens.bytes.reserve(size_bytes + PADDING.len());
        self.tokens.spans.reserve(size_bytes / 4);
        let mut has_attributes = false;
        for (name, member) in document.members() {
            has_attributes |= matches!(member, Member::Attribute(_));
            let Member::Text(text) = member else { continue };
            let first = self.tokens.spans.len();
            analyzer.index(text, &mut self.tokens);
            let length = self.tokens.spans[first..]
                .iter()
                .filter(|span| !span.stacked)
                .count();
            if length > 0 {
                self.names.push_str(name);
                self.fields.push((name.len(), length as u32));
            }
        }
        self.tokens.bytes.extend(PADDING);
        self.keys = if has_attributes {
            attribute_keys(document)
        } else {
            Vec::new()
        };
    }

    /// Each field's name and length.
    pub(super) fn fields(&self) -> impl Iterator<Item = (&str, u32)> {
        self.fields
            .iter()
            .scan(self.names.as_str(), |rest, &(name_bytes, length)| {
                let name;
                (name, *rest) = rest.split_at(name_bytes);
                Some((name, length))
            })
    }
}
