//! How text is shown, and standard error. All text from outside passes through [`safe`].

mod events;
pub(crate) mod safe;

use std::fmt::Display;
use std::io::{self, IsTerminal, Stdout, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;

use safe::Safe;

pub(crate) use events::show_events;

/// How results are shown.
#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub(crate) is_json: bool,
    pub(crate) is_terminal: bool,
    has_colour: bool,
    columns: usize,
}

impl Look {
    pub(crate) fn of(stdout: &Stdout, is_json: bool, colour: clap::ColorChoice) -> Self {
        Self {
            is_json,
            is_terminal: stdout.is_terminal(),
            columns: terminal_size::terminal_size_of(stdout)
                .map_or(80, |(width, _)| width.0.into()),
            has_colour: match colour {
                clap::ColorChoice::Auto => AutoStream::choice(stdout) != ColorChoice::Never,
                chosen => chosen == clap::ColorChoice::Always,
            },
        }
    }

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
