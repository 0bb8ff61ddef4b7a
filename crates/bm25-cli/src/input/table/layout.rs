//! Finds a table's separator and its header.

use std::collections::BTreeMap;

use super::head::{Head, Sample};
use super::split::{Row, extent};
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
        let is_named = |row: &Row<'_>| {
            let is_known = |cell: &str| same_name(cell, "text") || is_wanted(cell, roles);
            row.iter().any(|cell| is_known(cell))
        };
        let first = rows
            .first()
            .is_some_and(|(_, row)| row.len() > 1 && is_named(row));
        // A lone known name heads a table of one column, whatever its cells hold.
        let lone = rows
            .first()
            .is_some_and(|(_, row)| row.len() == 1 && is_named(row));
        let splits = width > 1 && !lone && (is_usual || count * 2 >= rows.len());
        (
            first,
            if splits { count } else { 0 },
            splits && width > 2,
            is_usual,
        )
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

/// Which row of the sample is the header.
///
/// Rows above it are a title or remarks. They fill at most half of the columns, or they fill fewer
/// than all and end at a gap or at a row with a known name.
pub(super) fn header(rows: &Sample, roles: &Roles) -> Result<usize, Problem> {
    let (width, _) = commonest(rows.iter().map(|(_, row)| extent(row)));
    let filled = |row: &Row<'_>| row.iter().filter(|cell| !cell.is_empty()).count();
    let is_wide = |row: &Row<'_>| {
        filled(row) * 2 > width || (width == 2 && row.len() > 1 && extent(row) == 2)
    };
    let (mut found, mut previous_line) = (None, 0);
    for (position, (line, row)) in rows.iter().enumerate().take(PREAMBLE_ROWS) {
        let is_named = row
            .iter()
            .any(|cell| is_wanted(cell, roles) || same_name(cell, "text"));
        let is_label = row
            .iter()
            .all(|cell| !cell.starts_with(|c: char| c.is_ascii_digit()));
        if is_named && (position == 0 || is_label) && (is_label || is_wide(row)) {
            return Ok(position);
        }
        let is_full = filled(row) >= width;
        let after_gap = *line > previous_line + 1 && is_full && is_label;
        if is_wide(row) && (found.is_none() || after_gap) {
            found = Some(position);
        }
        if is_full {
            break;
        }
        previous_line = *line;
    }
    let position = found.unwrap_or(0);
    // In a table of two columns, a remark such as `Exported,Monday` is as wide as the header.
    let has_id = |(_, row): &(u64, Row<'_>)| row.first().is_some_and(|cell| is_id_name(cell));
    if width == 2
        && let Some(named) = rows.iter().take(PREAMBLE_ROWS).position(has_id)
        && let [.., (before, _), (line, _)] = rows.get(..=named).unwrap_or_default()
        && *line > before + 1
    {
        return Ok(named);
    }
    match rows.get(position).and_then(|(_, row)| row.first()) {
        Some(first) if !first.is_empty() && first.bytes().all(|byte| byte.is_ascii_digit()) => {
            Err(Problem::NoHeader(excerpt(first)))
        }
        _ => Ok(position),
    }
}
