//! Writes the query syntax.

use std::fmt::{self, Formatter, Write};

use super::cursor::{write_escaped, write_joined, write_quoted};
use super::parse_query::{OPERATORS, ends_word, splits};
use crate::Query;

/// Writes the syntax of [`Query::parse`], with all text escaped. Within the
/// [`limits`](crate::limits), a valid query reads back as one that finds and scores the same.
impl fmt::Display for Query {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any(text) => write_words(f, text),
            Self::Boolean { at_least: 0, .. } => write_clauses(f, self, false),
            _ => write_boosted(f, self),
        }
    }
}

fn write_word(f: &mut Formatter<'_>, word: &str) -> fmt::Result {
    if word.starts_with(['+', '-']) || OPERATORS.contains(&word) {
        f.write_char('\\')?;
    }
    write_escaped(f, word, ends_word)
}

fn write_words(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    // Parsing joins words with one space, so any other spacing is escaped to keep it.
    if text.split(' ').any(str::is_empty) {
        return write_word(f, text);
    }
    write_joined(f, text.split(' '), " ", write_word)
}

fn write_clauses(f: &mut Formatter<'_>, query: &Query, nested: bool) -> fmt::Result {
    let Query::Boolean {
        required,
        optional,
        excluded,
        at_least,
    } = query
    else {
        return Ok(());
    };
    if nested && required.is_empty() && optional.is_empty() && !excluded.is_empty() {
        f.write_str("() ")?;
    }
    // Parsing joins bare words, so only one optional text may go without parentheses.
    let mut texts = optional.iter().filter(|part| matches!(part, Query::Any(_)));
    let join = *at_least == 0 && texts.nth(1).is_none();
    let signed = [("+", required), ("", optional), ("-", excluded)];
    let clauses = signed
        .iter()
        .flat_map(|&(sign, parts)| parts.iter().map(move |part| (sign, part)));
    write_joined(f, clauses, " ", |f, clause| match clause {
        ("", Query::Any(text)) if join && !text.is_empty() => write_words(f, text),
        ("", part @ Query::Any(_)) => write!(f, "({part})"),
        (sign, part) => {
            f.write_str(sign)?;
            write_boosted(f, part)
        }
    })
}

fn write_boosted(f: &mut Formatter<'_>, query: &Query) -> fmt::Result {
    let Query::Boost { factor, query } = query else {
        return write_fielded(f, query);
    };
    write_fielded(f, query)?;
    // Adding zero turns -0 into 0.
    write!(f, "^{}", factor + 0.0)
}

fn write_fielded(f: &mut Formatter<'_>, query: &Query) -> fmt::Result {
    let Query::Field { name, query } = query else {
        return write_atom(f, query);
    };
    if name.is_empty() || name.contains(ends_word) {
        write_quoted(f, name)?;
    } else {
        write_word(f, name)?;
    }
    f.write_char(':')?;
    match **query {
        Query::Everything => f.write_str("(*)"),
        _ => write_atom(f, query),
    }
}

fn write_atom(f: &mut Formatter<'_>, query: &Query) -> fmt::Result {
    let words = |text| fmt::from_fn(move |f| write_words(f, text));
    let word = |text| fmt::from_fn(move |f| write_word(f, text));
    let clauses = fmt::from_fn(|f| write_clauses(f, query, true));
    match query {
        Query::Any(text) | Query::Prefix(text) | Query::Fuzzy { text, .. } if text.is_empty() => {
            f.write_str("()")
        }
        Query::Any(text) if !text.contains(' ') && !splits(text) => write_word(f, text),
        Query::Any(_) | Query::Field { .. } | Query::Boost { .. } => write!(f, "({query})"),
        Query::All(text) => write!(f, "({})@all", words(text)),
        Query::AtLeast { count, text } => write!(f, "({})@{count}", words(text)),
        Query::Phrase { text, slop: 0 } => write_quoted(f, text),
        Query::Phrase { text, slop } => write_quoted(f, text).and_then(|()| write!(f, "~{slop}")),
        Query::Prefix(text) => write!(f, "{}*", word(text)),
        Query::Fuzzy { text, distance } => write!(f, "{}~{distance}", word(text)),
        Query::Boolean { at_least: 0, .. } => write!(f, "({clauses})"),
        Query::Boolean { at_least, .. } => write!(f, "({clauses})@{at_least}"),
        Query::Everything => f.write_char('*'),
    }
}
