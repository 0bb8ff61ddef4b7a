//! CSV and TSV, as people and spreadsheets save them.

mod column;
mod head;
mod layout;
mod split;

use std::borrow::Cow;

use column::{Doubt, Kind};
use head::{Head, Sample};
use split::{Row, Splitter, extent};

use super::format::Decimal;
use super::{Dialect, Numbered, Problem, Records, Stream};
use crate::print::safe::excerpt;
use crate::record::{Cell, Record, Roles, id_position, same_name};

/// Columns that are text even when all that the head shows of them is numbers.
const PROSE: [&str; 4] = ["text", "title", "body", "content"];

pub(super) struct Table {
    splitter: Splitter,
    header: Header,
}

#[derive(Default)]
struct Header {
    line: u64,
    is_assumed: bool,
    columns: Vec<Column>,
    notes: Vec<(u64, String)>,
    has_short_rows: bool,
}

struct Column {
    name: String,
    is_named: bool,
    kind: Kind,
    has_misfits: bool,
}

impl Table {
    pub(super) fn open(
        stream: Stream,
        usual_delimiter: u8,
        dialect: &Dialect,
        roles: &Roles,
    ) -> Result<Self, Problem> {
        let (head, stream) = Head::read(stream)?;
        if memchr::memchr_iter(0, head.bytes()).count() * 4 > head.bytes().len() {
            return Err(Problem::NulBytes);
        }
        let declared = layout::declared_delimiter(&head);
        let delimiter = (dialect.delimiter.or(declared))
            .unwrap_or_else(|| layout::delimiter(&head, usual_delimiter, roles));
        let mut rows = head.rows(delimiter);
        rows.retain(|(line, _)| declared.is_none() || *line > 1);
        let mut header = Header::find(&mut rows, dialect, roles)
            .map_err(|problem| head.malformed().unwrap_or(problem))?;
        header.line = header.line.max(declared.is_some().into());
        header.type_columns(&rows, delimiter, dialect, roles);
        let mut splitter = Splitter::new(stream, delimiter);
        splitter.pass_through(header.line)?;
        Ok(Self { splitter, header })
    }
}

impl Header {
    /// Takes the header, and all above it, out of the sample.
    fn find(rows: &mut Sample, dialect: &Dialect, roles: &Roles) -> Result<Self, Problem> {
        let mut header = Self::default();
        let mut names = dialect.columns.clone();
        if names.is_empty() && !rows.is_empty() {
            let position = match dialect.header_line {
                Some(chosen) => (rows.iter().position(|(line, _)| *line == chosen.get()))
                    .ok_or(Problem::NoHeaderLine(chosen.get()))?,
                None => layout::header(rows, roles)?,
            };
            if let Some((line, row)) = rows.drain(..=position).next_back() {
                header.line = line;
                header.is_assumed = dialect.header_line.is_none();
                names = row.iter().map(|name| name.trim().to_owned()).collect();
            }
            if position > 0 && dialect.header_line.is_none() {
                let note = "this is taken as the header, and the lines above it as a title; \
                            --header-line names another";
                header.notes.push((header.line, note.into()));
            }
        }
        let is_absent = |name: &&String| !names.iter().any(|column| same_name(column, name));
        match roles.named().chain(&roles.id).find(is_absent) {
            Some(name) if !names.is_empty() => {
                let (name, columns) = (name.clone(), excerpt(&names.join(", ")));
                return Err(Problem::NoColumn { name, columns });
            }
            _ => {}
        }
        let columns = names.into_iter().zip(1..).map(|(name, number)| Column {
            is_named: !name.is_empty(),
            name: if name.is_empty() {
                format!("column {number}")
            } else {
                name
            },
            kind: Kind::Text,
            has_misfits: false,
        });
        header.columns = columns.collect();
        Ok(header)
    }

    fn type_columns(&mut self, rows: &Sample, delimiter: u8, dialect: &Dialect, roles: &Roles) {
        let marks = (dialect.decimal).map_or(vec![Decimal::Point, Decimal::Comma], |m| vec![m]);
        // Spreadsheets separate with semicolons where the decimal mark is a comma.
        let usual = (delimiter != b';').then_some(Decimal::Point);
        let names = self.columns.iter().map(|column| column.name.as_str());
        let id = id_position(names, roles.id.as_deref());
        for (position, Column { name, kind, .. }) in self.columns.iter_mut().enumerate() {
            if id == Some(position) {
                *kind = Kind::Id;
                continue;
            }
            if roles.names_as_text(name) || PROSE.iter().any(|prose| same_name(prose, name)) {
                continue;
            }
            let cells = rows.iter().filter_map(|(_, row)| row.get(position));
            let cells: Vec<_> = cells
                .map(|cell| cell.trim())
                .filter(|c| !c.is_empty())
                .collect();
            let reason = match Kind::infer(&cells, &marks, usual) {
                Ok(inferred) => {
                    *kind = inferred;
                    continue;
                }
                Err(Doubt::NotANumber(cell)) => format!("\"{}\" is not a number", excerpt(cell)),
                Err(Doubt::Mark(cell)) => {
                    format!(
                        "\"{}\" is ambiguous: say --decimal point or comma",
                        excerpt(cell)
                    )
                }
            };
            let note = format!("the column \"{name}\" is read as text, since {reason}");
            self.notes.push((self.line, note));
        }
    }

    fn record<'a>(&'a mut self, line: u64, row: Row<'a>) -> Result<Record<'a>, Problem> {
        let (found, expected) = (row.len(), self.columns.len());
        let named = self.columns.iter().rposition(|column| column.is_named);
        let is_short = named.is_some_and(|last| found <= last);
        if extent(&row) > expected || (is_short && found == 1) {
            return Err(Problem::Width { found, expected });
        }
        if is_short && !std::mem::replace(&mut self.has_short_rows, true) {
            let note = format!("the row has only {found} of {expected} cells, as later ones may");
            self.notes.push((line, note));
        }
        let mut record = Vec::with_capacity(found);
        for (column, cell) in self.columns.iter_mut().zip(row) {
            if !column.is_named && cell.is_empty() {
                continue;
            }
            let cell = column.kind.read(cell).unwrap_or_else(|misfit| {
                if !std::mem::replace(&mut column.has_misfits, true) {
                    let (cell, name) = (excerpt(&misfit), &column.name);
                    let note = format!(
                        "\"{cell}\" is not of the type of the column \"{name}\": \
                         such cells are kept as text, which a filter does not test"
                    );
                    self.notes.push((line, note));
                }
                Cell::String(misfit)
            });
            record.push((Cow::from(column.name.as_str()), cell));
        }
        Ok(record)
    }
}

impl Records for Table {
    fn next(&mut self) -> Option<Numbered<'_>> {
        let (line, row) = self.splitter.next()?;
        Some((line, row.and_then(|row| self.header.record(line, row))))
    }

    fn assumed_header(&self) -> Option<(u64, String)> {
        let Header {
            line,
            is_assumed,
            columns,
            ..
        } = &self.header;
        let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
        is_assumed.then(|| (*line, excerpt(&names.join(", "))))
    }

    fn take_notes(&mut self) -> Vec<(u64, String)> {
        let note = |line| (line, "the header comes again, and is passed over".into());
        let repeated = self.splitter.repeated_header.take().map(note);
        self.header.notes.drain(..).chain(repeated).collect()
    }
}
