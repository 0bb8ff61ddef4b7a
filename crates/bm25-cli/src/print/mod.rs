//! Standard output and standard error. All text from outside passes through [`safe`].

mod events;
pub(crate) mod safe;

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;
use serde::Serialize;

use crate::failure::{Failure, Result};
use safe::Safe;

pub(crate) use events::show_events;

const BUFFER_BYTES: usize = 64 << 10;

pub(crate) struct Out {
    stream: BufWriter<AutoStream<Stdout>>,
    pub(crate) look: Look,
}

/// How results are shown.
#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub(crate) is_json: bool,
    pub(crate) is_terminal: bool,
    has_colour: bool,
    columns: usize,
}

impl Look {
    /// Text from outside, made safe and then styled.
    pub(crate) fn paint(self, style: Style, text: impl Display) -> String {
        let style = if self.has_colour { style } else { Style::new() };
        format!("{style}{}{style:#}", Safe(text))
    }

    /// Painted text, indented, and broken between words to fit the terminal.
    pub(crate) fn paragraph(self, painted: &str) -> String {
        let options = textwrap::Options::new(self.columns).initial_indent("    ");
        textwrap::fill(painted, options.subsequent_indent("    "))
    }
}

impl Out {
    pub(crate) fn new(is_json: bool, colour: clap::ColorChoice) -> Self {
        let stdout = io::stdout();
        let look = Look {
            is_json,
            is_terminal: stdout.is_terminal(),
            columns: terminal_size::terminal_size_of(&stdout)
                .map_or(80, |(width, _)| width.0.into()),
            has_colour: match colour {
                clap::ColorChoice::Auto => AutoStream::choice(&stdout) != ColorChoice::Never,
                chosen => chosen == clap::ColorChoice::Always,
            },
        };
        let stream = BufWriter::with_capacity(BUFFER_BYTES, AutoStream::always(stdout));
        Self { stream, look }
    }

    /// Writes text that is already safe.
    pub(crate) fn text(&mut self, text: &str) -> Result {
        self.stream
            .write_all(text.as_bytes())
            .map_err(Failure::Output)
    }

    pub(crate) fn line(&mut self, line: impl Display) -> Result {
        self.text(&format!("{}\n", Safe(line)))
    }

    /// Writes a result as JSON if that was asked for, and otherwise as a line for people.
    pub(crate) fn result(&mut self, object: &impl Serialize, line: impl Display) -> Result {
        if self.look.is_json {
            self.text(&json_line(object)?)
        } else {
            self.line(line)
        }
    }

    pub(crate) fn flush(&mut self) -> Result {
        self.stream.flush().map_err(Failure::Output)
    }
}

pub(crate) fn json_line(object: &impl Serialize) -> Result<String> {
    let json = serde_json::to_string(object).map_err(|error| Failure::Output(error.into()))?;
    Ok(safe::json(json) + "\n")
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub(crate) fn say(line: impl Display) {
    let _ = io::stderr().write_all(format!("bm25: {}\n", Safe(line)).as_bytes());
}

/// The columns that text takes on a terminal.
pub(crate) fn width(text: &str) -> usize {
    unicode_width::UnicodeWidthStr::width(text)
}

/// "1 document", "2,000 documents".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    let (stem, ending) = match noun {
        _ if count == 1 => (noun, ""),
        "entry" => ("entr", "ies"),
        "batch" => (noun, "es"),
        _ => (noun, "s"),
    };
    format!("{} {stem}{ending}", indicatif::HumanCount(count))
}
