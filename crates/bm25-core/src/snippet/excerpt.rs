//! A piece of a text, with its matches.

use std::ops::Range;

/// The part of a text that best shows why it matched.
///
/// All ranges are bytes of the original text, and lie on character boundaries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snippet<'a> {
    pub(super) original: &'a str,
    pub(super) range: Range<usize>,
    pub(super) highlights: Vec<Range<usize>>,
}

impl<'a> Snippet<'a> {
    /// The snippet, as it is in the original.
    pub fn text(&self) -> &'a str {
        &self.original[self.range()]
    }

    /// Where the snippet lies in the original.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Where its matches lie in the original: in order, and with gaps between them.
    pub fn highlights(&self) -> &[Range<usize>] {
        &self.highlights
    }

    /// The snippet in consecutive pieces, each with whether it is a match.
    pub fn pieces(&self) -> impl Iterator<Item = (&'a str, bool)> {
        let edges = self
            .highlights
            .iter()
            .flat_map(|range| [(range.start, false), (range.end, true)]);
        let mut start = self.range.start;
        (edges.chain([(self.range.end, false)]))
            .map(move |(end, matched)| {
                (
                    &self.original[std::mem::replace(&mut start, end)..end],
                    matched,
                )
            })
            .filter(|(piece, _)| !piece.is_empty())
    }

    /// The snippet as HTML: its text escaped, and each match in a `<mark>` element.
    pub fn to_html(&self) -> String {
        let mut html = String::with_capacity(self.range.len() + 16 * self.highlights.len());
        for (piece, matched) in self.pieces() {
            html.push_str(if matched { "<mark>" } else { "" });
            for c in piece.chars() {
                match c {
                    '&' => html.push_str("&amp;"),
                    '<' => html.push_str("&lt;"),
                    '>' => html.push_str("&gt;"),
                    '"' => html.push_str("&quot;"),
                    '\'' => html.push_str("&#39;"),
                    _ => html.push(c),
                }
            }
            html.push_str(if matched { "</mark>" } else { "" });
        }
        html
    }
}
