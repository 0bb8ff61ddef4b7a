//! Standard output, whose failure ends a command.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};

use anstream::AutoStream;
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::print::Look;
use crate::print::safe::{self, Safe};

const BUFFER_BYTES: usize = 64 << 10;

pub(crate) struct Out {
    stream: BufWriter<AutoStream<Stdout>>,
    pub(crate) look: Look,
}

impl Out {
    pub(crate) fn new(is_json: bool, colour: clap::ColorChoice) -> Self {
        let stdout = io::stdout();
        let look = Look::of(&stdout, is_json, colour);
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
