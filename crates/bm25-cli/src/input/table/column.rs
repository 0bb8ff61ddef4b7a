//! The type of a column, which every cell in the head of the table has a say in.
//!
//! A column is typed as a whole, so that the title "1984" stays text among other titles.

use std::borrow::Cow;

use serde_json::value::RawValue;

use crate::input::format::Decimal;
use crate::record::Cell;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Id,
    Text,
    /// Empty throughout the head, so each later cell is typed by itself.
    Unseen,
    Number(Decimal),
    Boolean,
    List,
}

/// Why a column that looks like numbers is text.
pub(super) enum Doubt<'a> {
    /// The cell is another number with each decimal mark.
    Mark(&'a str),
    NotANumber(&'a str),
}

impl Kind {
    /// The kind that fits the cells, which are not empty.
    ///
    /// `usual` settles `1.234` where the separator makes one reading the plain one.
    pub(super) fn infer<'a>(
        cells: &[&'a str],
        marks: &[Decimal],
        usual: Option<Decimal>,
    ) -> Result<Self, Doubt<'a>> {
        let count = |kind: Self| {
            cells
                .iter()
                .filter(|cell| kind.json(cell).is_some())
                .count()
        };
        if cells.is_empty() {
            return Ok(Self::Unseen);
        }
        if let Some(kind) = [Self::Boolean, Self::List]
            .into_iter()
            .find(|&k| count(k) == cells.len())
        {
            return Ok(kind);
        }
        if marks
            .iter()
            .all(|&mark| count(Self::Number(mark)) * 2 < cells.len())
        {
            let is_amount = |cell: &&str| {
                let bare = cell.trim_matches(|c: char| "$€£¥% \u{a0}".contains(c));
                marks.iter().any(|&mark| number(bare, mark).is_some())
            };
            return match cells.first() {
                Some(first) if cells.iter().all(is_amount) => Err(Doubt::NotANumber(first)),
                _ => Ok(Self::Text),
            };
        }
        // A cell without digits, such as "n/a", stands for a missing number, as "#DIV/0!" does.
        let misfit = |mark| {
            let has_digits = |cell: &str| cell != "#DIV/0!" && cell.chars().any(char::is_numeric);
            cells
                .iter()
                .find(|cell| has_digits(cell) && number(cell, mark).is_none())
        };
        let fitting: Vec<_> = marks
            .iter()
            .filter(|&&mark| misfit(mark).is_none())
            .collect();
        match *fitting.as_slice() {
            [&only] => Ok(Self::Number(only)),
            [&first, &second] => match cells.iter().find(|c| number(c, first) != number(c, second))
            {
                None => Ok(Self::Number(first)),
                Some(cell) => (usual.filter(|_| !cells.iter().any(|cell| cell.contains(','))))
                    .map(Self::Number)
                    .ok_or(Doubt::Mark(cell)),
            },
            _ => match marks.first().and_then(|&mark| misfit(mark)) {
                Some(code) if code.starts_with('0') => Ok(Self::Text),
                misfit => Err(Doubt::NotANumber(misfit.unwrap_or(&""))),
            },
        }
    }

    fn json(self, cell: &str) -> Option<Cow<'static, str>> {
        match self {
            Self::Id | Self::Text => None,
            Self::Unseen if cell.contains(',') => None,
            Self::Unseen => Self::Number(Decimal::Point)
                .json(cell)
                .or(Self::Boolean.json(cell)),
            Self::Number(mark) => number(cell, mark).map(Cow::from),
            Self::Boolean => (["true", "false"].into_iter())
                .find(|truth| truth.eq_ignore_ascii_case(cell))
                .map(Cow::from),
            Self::List => (cell.starts_with('[') && is_json(cell)).then(|| cell.to_owned().into()),
        }
    }

    /// A cell's value. One that does not fit its column comes back as the error.
    pub(super) fn read(self, cell: Cow<'_, str>) -> Result<Cell<'_>, Cow<'_, str>> {
        match (self, self.json(cell.trim())) {
            (_, Some(json)) => Ok(Cell::Json(json)),
            (Self::Text, _) => Ok(Cell::String(cell)),
            _ if cell.trim().is_empty() => Ok(Cell::Json("null".into())),
            (Self::Id | Self::Unseen, _) => Ok(Cell::String(cell)),
            _ => Err(cell),
        }
    }
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<&RawValue>(text).is_ok()
}

/// A number in JSON's spelling. A leading zero or plus makes a code, such as `007`, not a number.
fn number(cell: &str, mark: Decimal) -> Option<String> {
    let (mark, grouping) = match mark {
        Decimal::Point => ('.', ','),
        Decimal::Comma => (',', '.'),
    };
    let (sign, digits) = cell
        .strip_prefix('-')
        .map_or(("", cell), |digits| ("-", digits));
    let (whole, fraction) = digits
        .split_once(mark)
        .map_or((digits, None), |(w, f)| (w, Some(f)));
    let mut groups = whole.split([grouping, '\u{a0}', '\u{202f}']);
    let first = groups
        .next()
        .filter(|first| first.starts_with(|c: char| c.is_ascii_digit()))?;
    let mut json = format!("{sign}{first}");
    for group in groups {
        if first.len() > 3 || group.len() != 3 || !group.bytes().all(|b| b.is_ascii_digit()) {
            return None;
        }
        json += group;
    }
    json.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
    is_json(&json).then_some(json)
}
