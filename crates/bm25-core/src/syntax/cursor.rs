//! What the two grammars share: a place in the input, quoting and the limits.

use std::fmt::{self, Write};

use crate::{Error, Result, limits};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    rest: &'a str,
    total_bytes: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(input: &'a str) -> Result<Self> {
        let total_bytes = input.len();
        Error::check_size(
            "an expression's size in bytes",
            total_bytes,
            limits::QUERY_BYTES,
        )?;
        Ok(Self {
            rest: input,
            total_bytes,
        })
    }

    pub(super) fn error(&self, problem: &'static str) -> Error {
        let offset = self.total_bytes - self.rest.len();
        Error::Syntax { offset, problem }
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub(super) fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start();
    }

    /// Steps over `expected` if it comes next.
    pub(super) fn eat(&mut self, expected: &str) -> bool {
        let rest = self.rest.strip_prefix(expected);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let taken;
        (taken, self.rest) = self.rest.split_at(end);
        taken
    }

    /// Reads up to the first character that `ends` and has no backslash before it.
    pub(super) fn unescape_until(&mut self, ends: impl Fn(char) -> bool) -> Result<String> {
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|c| c != '\\' && !ends(c)));
            let Some(escaped) = self.rest.strip_prefix('\\') else {
                return Ok(text);
            };
            let mut after = escaped.chars();
            let dangling = || self.error("a backslash needs a character after it");
            text.push(after.next().ok_or_else(dangling)?);
            self.rest = after.as_str();
        }
    }

    /// Reads a string between two `quote`s, if one starts here.
    pub(super) fn quoted(&mut self, quote: &str) -> Result<Option<String>> {
        let opening = *self;
        if !self.eat(quote) {
            return Ok(None);
        }
        let text = self.unescape_until(|c| quote.starts_with(c))?;
        match self.eat(quote) {
            true => Ok(Some(text)),
            false => Err(opening.error("this quote is never closed")),
        }
    }
}

/// The depth one level further in, which bounds the parsers' recursion.
pub(super) fn deeper(depth: usize) -> Result<usize> {
    Error::check_size("an expression's nesting", depth + 1, limits::QUERY_DEPTH)?;
    Ok(depth + 1)
}

pub(super) fn write_escaped(
    f: &mut fmt::Formatter<'_>,
    text: &str,
    special: impl Fn(char) -> bool,
) -> fmt::Result {
    text.chars().try_for_each(|c| {
        if c == '\\' || special(c) {
            f.write_char('\\')?;
        }
        f.write_char(c)
    })
}

pub(super) fn write_quoted(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('"')?;
    write_escaped(f, text, |c| c == '"')?;
    f.write_char('"')
}

/// Writes each item, with `separator` between them.
pub(super) fn write_joined<T>(
    f: &mut fmt::Formatter<'_>,
    items: impl IntoIterator<Item = T>,
    separator: &str,
    write: impl Fn(&mut fmt::Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    for (number, item) in items.into_iter().enumerate() {
        if number > 0 {
            f.write_str(separator)?;
        }
        write(f, item)?;
    }
    Ok(())
}
