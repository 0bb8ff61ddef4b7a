//! Finds a table's separator and its header.

use std::collections::BTreeMap;

use super::head::{Head, Sample};
use super::split::extent;
use crate::input::Problem;
use crate::print::safe::excerpt;
use crate::record::{Roles, is_id_name, same_name};

/// The most rows of title and remarks that are looked past.
const PREAMBLE_ROWS: usize = 30;

/// The separator that Excel's `sep=;` line names.
pub(super) fn declared_delimiter(head: &Head) -> Option<u8> {
    match head.bytes() {
        [b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', ..] if delimiter.is_ascii() => {
            Some(*delimiter)
        }
        _ => None,
    }
}

/// The separator that gives a known column name, and then the most rows of one width.
pub(super) fn delimiter(head: &Head, usual: u8, roles: &Roles) -> u8 {
    let fit = |delimiter: &u8| {
        let rows = head.rows(*delimiter);
        let (width, count) = commonest(rows.iter().map(|(_, row)| row.len()));
        let is_usual = *delimiter == usual;
        let is_known = |cell: &str| same_name(cell, "text") || is_wanted(cell, roles);
        let first = rows.first().map(|(_, row)| row);
        let known = first.filter(|row| row.iter().any(|cell| is_known(cell)));
        let known_width = known.map_or(0, Vec::len);
        // A lone known name heads a table of one column, whatever its cells hold.
        let splits = width > 1 && known_width != 1 && (is_usual || count * 2 >= rows.len());
        let even_rows = if splits { count } else { 0 };
        (known_width > 1, even_rows, splits && width > 2, is_usual)
    };
    [b'|', b'\t', b';', b',']
        .into_iter()
        .max_by_key(fit)
        .unwrap_or(usual)
}

/// The commonest width, or the greatest of those that are, and how many rows have it.
fn commonest(widths: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    widths.for_each(|width| *counts.entry(width).or_insert(0) += 1);
    counts
        .into_iter()
        .max_by_key(|&(_, count)| count)
        .unwrap_or_default()
}

fn is_wanted(name: &str, roles: &Roles) -> bool {
    is_id_name(name)
        || roles
            .named()
            .chain(&roles.id)
            .any(|named| same_name(named, name))
}

/// Which row of the sample is the header. Rows above it are a title or remarks.
///
/// It is the first row with a known name, if that comes before the data. Otherwise it is the first
/// row that fills most columns, unless a gap and a full row of names come next.
pub(super) fn header(rows: &Sample, roles: &Roles) -> Result<usize, Problem> {
    let (width, _) = commonest(rows.iter().map(|(_, row)| extent(row)));
    let (mut likeliest, mut previous_line, mut may_be_data) = (None, 0, false);
    for (position, (line, row)) in rows.iter().enumerate().take(PREAMBLE_ROWS) {
        // A column of row numbers often has no name.
        let filled = 1 + row.iter().skip(1).filter(|cell| !cell.is_empty()).count();
        let after_gap = *line > std::mem::replace(&mut previous_line, *line) + 1;
        let is_known = filled >= width.min(2) && row.iter().any(|cell| is_wanted(cell, roles));
        if is_known && (after_gap || !may_be_data) {
            return Ok(position);
        }
        let is_full = filled >= width;
        let has_numbers = row.iter().any(|cell| cell.starts_with(char::is_numeric));
        let follows_remarks = after_gap && is_full && !has_numbers && !may_be_data;
        if follows_remarks || (likeliest.is_none() && filled * 2 > width) {
            likeliest = Some(position);
        }
        may_be_data |= is_full;
    }
    let position = likeliest.unwrap_or(0);
    let mut column = rows
        .iter()
        .skip(position)
        .filter_map(|(_, row)| row.first());
    match column.next() {
        Some(first) if is_data(first, column.map(AsRef::as_ref)) => {
            Err(Problem::NoHeader(excerpt(first)))
        }
        _ => Ok(position),
    }
}

/// Whether a column begins with a number, or with a code such as `D1` above `D2` and `D3`.
fn is_data<'a>(first: &str, below: impl Iterator<Item = &'a str>) -> bool {
    let without_digits = |cell: &str| cell.replace(|c: char| c.is_ascii_digit(), "");
    let (stem, mut below) = (without_digits(first), below.peekable());
    let has_digits = stem.len() < first.len();
    has_digits
        && (stem.is_empty()
            || (below.peek().is_some() && below.all(|cell| without_digits(cell) == stem)))
}
