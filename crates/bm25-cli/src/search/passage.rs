//! A document's best snippet, as JSON and as a line of text.

use anstyle::Style;
use bm25_wal::{Document, Highlighter, Snippet};
use serde::{Serialize, Serializer};

use crate::print::Look;

pub(super) struct Passage<'a> {
    pub(super) field: &'a str,
    snippet: Snippet<'a>,
    /// Whether the field goes on after the snippet.
    is_cut: bool,
}

impl<'a> Passage<'a> {
    pub(super) fn best(
        highlighter: &Highlighter,
        document: &'a Document,
        max_bytes: usize,
    ) -> Option<Self> {
        let (field, snippet) = highlighter.best_snippet(document, max_bytes)?;
        let rest = document
            .get_text(field)
            .and_then(|text| text.get(snippet.range().end..));
        let is_cut = rest.is_some_and(|rest| !rest.trim().is_empty());
        Some(Self {
            field,
            snippet,
            is_cut,
        })
    }

    /// On one line, with each run of white space as one space.
    pub(super) fn painted(&self, look: Look, highlight: Style) -> String {
        let mut line = String::from(if self.snippet.range().start > 0 {
            "…"
        } else {
            ""
        });
        let mut after_space = true;
        for (piece, is_match) in self.snippet.pieces() {
            let piece = piece.chars().filter_map(|character| {
                let was_space = std::mem::replace(&mut after_space, character.is_whitespace());
                if after_space {
                    (!was_space).then_some(' ')
                } else {
                    Some(character)
                }
            });
            line += &look.paint(
                if is_match { highlight } else { Style::new() },
                piece.collect::<String>(),
            );
        }
        line.trim_end().to_owned() + if self.is_cut { "…" } else { "" }
    }
}

impl Serialize for Passage<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pair = |range: &std::ops::Range<usize>| [range.start, range.end];
        let object = serde_json::json!({
            "field": self.field,
            "text": self.snippet.text(),
            "range": pair(&self.snippet.range()),
            "highlights": self.snippet.highlights().iter().map(pair).collect::<Vec<_>>(),
            "html": self.snippet.to_html(),
        });
        object.serialize(serializer)
    }
}
