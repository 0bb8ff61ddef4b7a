//! JSON Lines, JSON arrays, and objects written one after another.

use std::borrow::Cow;
use std::fmt;

use memchr::memchr2;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::window::Window;
use super::{Numbered, Problem, Records, Stream};
use crate::print::safe::excerpt;
use crate::record::{Cell, Record};

/// Files that were joined with `cat` have one in front of each part.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy, PartialEq)]
enum State {
    Start,
    /// One object a line, so a bad one ends with its line.
    Lines,
    /// Inside a line that was refused for its length.
    LongLine,
    /// Objects and arrays of objects, each on any number of lines.
    Values,
    BeforeItem,
    AfterItem,
}

pub(super) struct Objects {
    window: Window,
    state: State,
    /// Whether every record so far was [`Plain`].
    all_plain: bool,
}

impl Objects {
    pub(super) fn new(stream: Stream, spans_lines: bool) -> Self {
        let state = if spans_lines {
            State::Values
        } else {
            State::Start
        };
        let window = Window::new(stream);
        Self {
            window,
            state,
            all_plain: true,
        }
    }

    /// Moves to the next record and measures it.
    fn advance(&mut self) -> Result<Option<usize>, Problem> {
        use State::{AfterItem, BeforeItem, Lines, LongLine, Start, Values};
        loop {
            if self.state == LongLine {
                self.window.skip_to(|bytes| memchr2(b'\n', b'\r', bytes))?;
                self.state = Lines;
            }
            let visible = |bytes: &[u8]| bytes.iter().position(|byte| !byte.is_ascii_whitespace());
            let (state, skipped_bytes) = match (self.state, self.window.skip_to(visible)?) {
                (BeforeItem | AfterItem, None) => {
                    return Err(Problem::Structure("the file ends inside an array"));
                }
                (_, None) => return Ok(None),
                (state, Some(0xef)) if self.at_byte_order_mark()? => (state, BYTE_ORDER_MARK.len()),
                (Start | Values, Some(b'[')) | (AfterItem, Some(b',')) => (BeforeItem, 1),
                (BeforeItem | AfterItem, Some(b']')) => (Values, 1),
                (AfterItem, _) => return Err(Problem::Structure("expected `,` or `]`")),
                (BeforeItem, _) => {
                    self.state = AfterItem;
                    return self.value_bytes().map(Some);
                }
                (Values, Some(b'{')) => return self.value_bytes().map(Some),
                (Values, _) => {
                    let length = self.window.line_bytes()?;
                    let start = self.window.pending().get(..length);
                    let start = String::from_utf8_lossy(start.unwrap_or_default());
                    return Err(Problem::NotJson(excerpt(&start)));
                }
                (state, _) => {
                    self.state = Lines;
                    let length = self.line_bytes()?;
                    let line = self.window.pending().get(..length).unwrap_or_default();
                    if state != Start || line.trim_ascii() != b"{" {
                        return Ok(Some(length));
                    }
                    (Values, 0)
                }
            };
            self.window.take(skipped_bytes);
            self.state = state;
        }
    }

    fn at_byte_order_mark(&mut self) -> Result<bool, Problem> {
        self.window.byte(BYTE_ORDER_MARK.len() - 1)?;
        Ok(self.window.pending().starts_with(BYTE_ORDER_MARK))
    }

    fn line_bytes(&mut self) -> Result<usize, Problem> {
        match self.window.line_bytes() {
            Err(Problem::Endless) => {
                self.state = State::LongLine;
                Err(Problem::TooLong)
            }
            measured => measured,
        }
    }

    /// The length of a value, by its brackets alone. The parser judges the rest.
    fn value_bytes(&mut self) -> Result<usize, Problem> {
        const CUT: Problem = Problem::Structure("the file ends inside this record");
        let (mut at, mut depth) = (0, 0_usize);
        loop {
            match self.window.byte(at)?.ok_or(CUT)? {
                b'"' => loop {
                    let special = |bytes: &[u8]| memchr2(b'"', b'\\', bytes);
                    at = self.window.find(at + 1, special)?.ok_or(CUT)?;
                    if self.window.byte(at)? == Some(b'"') {
                        break;
                    }
                    at += 1;
                },
                b',' | b']' | b'}' if depth == 0 => return Ok(at),
                b'}' | b']' if depth == 1 => return Ok(at + 1),
                b'}' | b']' => depth -= 1,
                b'{' | b'[' => depth += 1,
                _ => {}
            }
            at += 1;
        }
    }
}

impl Records for Objects {
    fn next(&mut self) -> Option<Numbered<'_>> {
        let length = self.advance().transpose()?;
        let line = self.window.line();
        let text = length.and_then(|length| self.window.take_text(length));
        let record = text.and_then(|text| {
            let plain = self.all_plain.then(|| Plain::parse(text)).flatten();
            self.all_plain = plain.is_some();
            plain.map_or_else(|| parse(text, line), Ok)
        });
        Some((line, record))
    }
}

fn parse(text: &str, line: u64) -> Result<Record<'_>, Problem> {
    let parsed = match serde_json::from_str(text) {
        Ok(Object(record)) => return Ok(record),
        Err(error) => error,
    };
    if text.matches('\0').count() * 4 > text.len() {
        return Err(Problem::NulBytes);
    }
    if !text.starts_with('{') {
        return Err(Problem::NotAnObject(excerpt(text)));
    }
    let place = match parsed.line() as u64 {
        0 | 1 => format!("byte {} of the record", parsed.column()),
        within => format!("line {}, column {}", line + within - 1, parsed.column()),
    };
    let mut problem = without_place(&parsed);
    let at_fault = text.lines().nth(parsed.line().saturating_sub(1));
    let at_fault = at_fault.and_then(|line| line.get(parsed.column().saturating_sub(1)..));
    if at_fault.is_some_and(|rest| rest.starts_with("NaN") || rest.starts_with("Infinity")) {
        problem = "JSON has no NaN or Infinity: write null".into();
    }
    Err(Problem::Json { place, problem })
}

/// The parser counts lines from the start of the record, which would mislead.
fn without_place(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ");
    cause.map_or(&*message, |(cause, _)| cause).to_owned()
}

/// The commonest record. Its text is known to be a string, and so is scanned once, not twice.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Plain<'a> {
    #[serde(borrow)]
    id: &'a RawValue,
    #[serde(borrow)]
    text: Cow<'a, str>,
}

impl<'a> Plain<'a> {
    fn parse(json: &'a str) -> Option<Record<'a>> {
        // A derived struct would also accept an array of two items.
        let Self { id, text } = serde_json::from_str(json)
            .ok()
            .filter(|_| json.starts_with('{'))?;
        Some(vec![
            ("id".into(), cell(id.get()).ok()?),
            ("text".into(), Cell::String(text)),
        ])
    }
}

struct Object<'a>(Record<'a>);

/// A string that is borrowed from the input unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((Text(name), raw)) = members.next_entry::<Text<'_>, &RawValue>()? {
            let cell = cell(raw.get());
            let cell = cell.map_err(|error| serde::de::Error::custom(without_place(&error)))?;
            self.0.push((name, cell));
        }
        Ok(self)
    }
}

fn cell(json: &str) -> serde_json::Result<Cell<'_>> {
    let inner = json
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    Ok(match inner {
        None => Cell::Json(json.into()),
        Some(text) if !text.contains('\\') => Cell::String(text.into()),
        Some(_) => Cell::String(serde_json::from_str::<Text<'_>>(json)?.0),
    })
}
