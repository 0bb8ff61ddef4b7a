//! Shows why a text matched.

mod excerpt;
mod marker;
mod window;

use std::cmp::Reverse;
use std::fmt;

use crate::search::lower::lower;
use crate::{Analyzer, Document, Member, Result, Search};
pub use excerpt::Snippet;
use marker::Marker;
use window::Merit;

/// Makes snippets for one search. It comes from
/// [`Snapshot::highlighter`](crate::Snapshot::highlighter).
///
/// It marks the words that the query looks for: those of a phrase only where the phrase occurs,
/// and excluded ones never. It reads only the text that it is given, so it also serves an index
/// that stores none.
///
/// ```
/// let mut index = bm25_core::Index::new();
/// let text = "Foxes & owls hunt at night, and the red fox hunts alone.";
/// index.add_document(1, text)?;
///
/// let snippet = index.snapshot().highlighter("red fox")?.snippet(text, 24);
/// assert_eq!(snippet.to_html(), "the <mark>red</mark> <mark>fox</mark> hunts alone.");
/// assert_eq!(snippet.highlights(), [36..39, 40..43]);
/// # Ok::<(), bm25_core::Error>(())
/// ```
pub struct Highlighter(Marker);

impl Highlighter {
    pub(crate) fn new(search: &Search, analyzer: &Analyzer) -> Result<Self> {
        Ok(Self(Marker::new(
            analyzer.clone(),
            lower(search, analyzer)?,
        )))
    }

    /// At most `max_bytes` of `text`, where most of the query's distinct words occur, or else
    /// from its start. `usize::MAX` gives the whole text with every match.
    ///
    /// Words are marked whichever field the query wants them in.
    pub fn snippet<'a>(&self, text: &'a str, max_bytes: usize) -> Snippet<'a> {
        self.rated(None, text, max_bytes).1
    }

    /// As [`snippet`](Self::snippet), marking only what the search looks for in this field.
    pub fn field_snippet<'a>(&self, field: &str, text: &'a str, max_bytes: usize) -> Snippet<'a> {
        self.rated(Some(field), text, max_bytes).1
    }

    /// The best snippet of any text field, with the field's name. The first wins a tie.
    pub fn best_snippet<'a>(
        &self,
        document: &'a Document,
        max_bytes: usize,
    ) -> Option<(&'a str, Snippet<'a>)> {
        let fields = document
            .members()
            .filter_map(|(name, member)| match member {
                Member::Text(text) => Some((name, self.rated(Some(name), text, max_bytes))),
                _ => None,
            });
        let (name, (_, snippet)) = fields.min_by_key(|(_, (merit, _))| Reverse(*merit))?;
        Some((name, snippet))
    }

    fn rated<'a>(
        &self,
        field: Option<&str>,
        text: &'a str,
        max_bytes: usize,
    ) -> (Merit, Snippet<'a>) {
        let marks = self.0.marks(field, text);
        let (merit, core) = window::densest(&marks, self.0.words(), max_bytes);
        let range = window::surround(text, core, max_bytes);
        let snippet = Snippet {
            original: text,
            highlights: window::joined(&marks, &range),
            range,
        };
        (merit, snippet)
    }
}

impl fmt::Debug for Highlighter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Highlighter").finish_non_exhaustive()
    }
}
