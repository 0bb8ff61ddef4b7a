//! Chooses which part of a text to show.

use std::ops::Range;

/// Text that goes on longer than this without a space is taken to be written without them.
const LONGEST_CUT_BYTES: usize = 40;

/// A matching word.
pub(super) struct Mark {
    pub range: Range<usize>,
    /// Which of the query's distinct words it matches, as a small number.
    pub word: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Merit {
    distinct: usize,
    marks: usize,
}

/// The first run of marks of the highest merit, and the bytes that it covers.
/// Only a single mark can make it longer than `max_bytes`.
///
/// `marks` are sorted by their start.
pub(super) fn densest(marks: &[Mark], words: usize, max_bytes: usize) -> (Merit, Range<usize>) {
    let mut counts = vec![0_usize; words];
    let (mut first, mut distinct) = (0, 0);
    let mut best = (Merit::default(), 0..0);
    for (last, mark) in marks.iter().enumerate() {
        counts[mark.word] += 1;
        distinct += usize::from(counts[mark.word] == 1);
        while first < last && mark.range.end - marks[first].range.start > max_bytes {
            counts[marks[first].word] -= 1;
            distinct -= usize::from(counts[marks[first].word] == 0);
            first += 1;
        }
        let merit = Merit {
            distinct,
            marks: last + 1 - first,
        };
        if merit > best.0 {
            best = (merit, marks[first].range.start..mark.range.end);
        }
    }
    best
}

/// At most `max_bytes` of `text` around `core`, cut at spaces where there are some near.
pub(super) fn surround(text: &str, core: Range<usize>, max_bytes: usize) -> Range<usize> {
    let Some(spare) = max_bytes.checked_sub(core.len()) else {
        return core.start..text.floor_char_boundary(core.start + max_bytes);
    };
    // A third goes before, and more if the text ends before the rest is used.
    let before = (spare / 3).max(spare.saturating_sub(text.len() - core.end));
    let mut start = text.ceil_char_boundary(core.start.saturating_sub(before));
    if start > 0 && !text[..start].ends_with(char::is_whitespace) {
        let space = text[start..core.start].find(char::is_whitespace);
        start += space.filter(|&cut| cut <= LONGEST_CUT_BYTES).unwrap_or(0);
    }
    if start > 0 {
        start = core.start - text[start..core.start].trim_start().len();
    }
    let mut end = text.floor_char_boundary(start.saturating_add(max_bytes));
    if end < text.len() && !text[end..].starts_with(char::is_whitespace) {
        let space = text[core.end..end]
            .rfind(char::is_whitespace)
            .map(|at| core.end + at);
        end = space
            .filter(|at| end - at <= LONGEST_CUT_BYTES)
            .unwrap_or(end);
    }
    start..end
}

/// The marks' ranges within `window`, with those that touch or overlap joined.
pub(super) fn joined(marks: &[Mark], window: &Range<usize>) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for Mark { range, .. } in marks {
        let range = range.start.max(window.start)..range.end.min(window.end);
        match joined.last_mut() {
            _ if range.is_empty() => {}
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => joined.push(range),
        }
    }
    joined
}
