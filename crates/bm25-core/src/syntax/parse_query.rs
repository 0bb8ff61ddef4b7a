//! Reads the query syntax.
//!
//! ```text
//! group  = { chain [ "OR" ] }
//! chain  = clause { "AND" clause }
//! clause = [ "+" | "-" | "NOT" ] [ name ":" ] atom [ "^" number ]
//! atom   = word [ "*" | "~" [ count ] ] | quoted [ "~" count ] | "*"
//!        | "(" group ")" [ "@" ( count | "all" ) ]
//! ```

use std::str::FromStr;

use super::cursor::{Cursor, deeper};
use crate::{Analyzer, Error, Query, Result};

pub(super) const OPERATORS: [&str; 3] = ["AND", "OR", "NOT"];
const MOST_EDITS: u8 = 2;

pub(super) fn ends_word(c: char) -> bool {
    c.is_whitespace() || matches!(c, '(' | ')' | '"' | ':' | '^' | '~' | '*')
}

impl Query {
    /// Reads a query written in the search syntax. [`Display`](std::fmt::Display) writes it.
    ///
    /// | Syntax | Matches |
    /// |---|---|
    /// | `quick fox`, `quick OR fox` | either word |
    /// | `+quick fox -dog` | quick and not dog; fox adds to the score |
    /// | `quick AND fox NOT dog` | quick and fox, and not dog |
    /// | `"brown fox"`, `"quick fox"~2` | a phrase; with up to 2 words inside it |
    /// | `qui*`, `quikc~1` | a prefix; a word within 1 edit (`~` alone is 2) |
    /// | `(red green blue)@2`, `(red green)@all` | at least 2 of the parts; all of them |
    /// | `title:fox`, `title:(red fox)` | in one field |
    /// | `fox^2.5` | with its score multiplied |
    /// | `*` | every document |
    ///
    /// A backslash makes the next character ordinary text. Text from someone who is not writing
    /// this syntax needs no escaping: give it to [`Query::any`], or search for it as it is.
    ///
    /// ```
    /// use bm25_core::{Error, Query};
    ///
    /// assert_eq!(Query::parse("title:fox^2")?, Query::any("fox").in_field("title").boost(2.0));
    /// assert!(matches!(Query::parse("fox \"open"), Err(Error::Syntax { offset: 4, .. })));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Syntax`] gives the byte at fault, and [`Error::TooLarge`] the limit passed.
    pub fn parse(expression: &str) -> Result<Self> {
        let mut input = Cursor::new(expression)?;
        let clauses = group(&mut input, 0)?;
        if input.peek().is_some() {
            return Err(input.error("this `)` closes nothing; write `\\)` to search for it"));
        }
        Ok(combine(clauses))
    }
}

impl FromStr for Query {
    type Err = Error;

    fn from_str(expression: &str) -> Result<Self> {
        Self::parse(expression)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Optional,
    Required,
    Excluded,
}

enum Atom {
    /// What a word becomes depends on whether it decides which documents match.
    Word(String),
    Other(Query),
}

struct Clause {
    role: Role,
    field: Option<String>,
    atom: Atom,
    boost: Option<f32>,
}

impl Clause {
    fn bare_word(&self) -> Option<&str> {
        match (self.role, &self.field, &self.atom, self.boost) {
            (Role::Optional, None, Atom::Word(word), None) => Some(word),
            _ => None,
        }
    }

    /// `decisive` words that split into several terms become phrases, so that `-node-07` does
    /// not exclude every document with a 07 in it.
    fn into_query(self, decisive: bool) -> Query {
        let mut query = match self.atom {
            Atom::Word(word) if decisive && splits(&word) => Query::phrase(word),
            Atom::Word(word) => Query::any(word),
            Atom::Other(query) => query,
        };
        if let Some(name) = self.field {
            query = query.in_field(name);
        }
        match self.boost {
            Some(factor) => query.boost(factor),
            None => query,
        }
    }
}

pub(super) fn splits(word: &str) -> bool {
    Analyzer::default().words(word).len() > 1
}

fn eat_operator(input: &mut Cursor<'_>, operator: &str) -> bool {
    let mut after = *input;
    let ends = |c: char| c.is_whitespace() || matches!(c, '(' | ')' | '"');
    let found = after.eat(operator) && after.peek().is_none_or(ends);
    if found {
        after.skip_spaces();
        *input = after;
    }
    found
}

/// Reads clauses up to a `)` or the end.
fn group(input: &mut Cursor<'_>, depth: usize) -> Result<Vec<Clause>> {
    let mut clauses = Vec::new();
    let mut after_or = false;
    input.skip_spaces();
    while after_or || input.peek().is_some_and(|c| c != ')') {
        let start = *input;
        let chain = chain(input, depth)?;
        let before_or = eat_operator(input, "OR");
        if (after_or || before_or) && chain.role != Role::Optional {
            return Err(start.error("a part joined by OR cannot be required or excluded"));
        }
        after_or = before_or;
        clauses.push(chain);
    }
    Ok(clauses)
}

fn chain(input: &mut Cursor<'_>, depth: usize) -> Result<Clause> {
    let start = *input;
    let first = clause(input, depth)?;
    if !eat_operator(input, "AND") {
        return Ok(first);
    }
    let mut clauses = vec![first, clause(input, depth)?];
    while eat_operator(input, "AND") {
        clauses.push(clause(input, depth)?);
    }
    refuse_only_exclusions(&clauses, start)?;
    // The plus in `+a AND b c` must keep c from matching alone.
    let required = clauses.iter().any(|clause| clause.role == Role::Required);
    Ok(Clause {
        role: if required {
            Role::Required
        } else {
            Role::Optional
        },
        field: None,
        atom: Atom::Other(require_all(clauses)),
        boost: None,
    })
}

fn clause(input: &mut Cursor<'_>, depth: usize) -> Result<Clause> {
    let role = if input.eat("+") {
        Role::Required
    } else if input.eat("-") || eat_operator(input, "NOT") {
        Role::Excluded
    } else {
        Role::Optional
    };
    let field = field(input)?;
    if field.is_some() && input.peek() == Some('*') {
        return Err(input.error("a field needs words to search for"));
    }
    let atom = atom(input, depth)?;
    let boost = input.eat("^").then(|| boost(input)).transpose()?;
    if input.peek().is_some_and(|c| c != ')' && !c.is_whitespace()) {
        return Err(input.error("expected a space; a backslash makes a character ordinary text"));
    }
    input.skip_spaces();
    Ok(Clause {
        role,
        field,
        atom,
        boost,
    })
}

fn field(input: &mut Cursor<'_>) -> Result<Option<String>> {
    let mut after = *input;
    let name = match after.quoted("\"")? {
        Some(name) => Some(name),
        None => Some(after.unescape_until(ends_word)?).filter(|name| !name.is_empty()),
    };
    if name.is_none() || !after.eat(":") {
        return Ok(None);
    }
    *input = after;
    Ok(name)
}

fn atom(input: &mut Cursor<'_>, depth: usize) -> Result<Atom> {
    let start = *input;
    if let Some(text) = input.quoted("\"")? {
        let slop = input.eat("~").then(|| count(input)).transpose()?;
        return Ok(Atom::Other(Query::near(text, slop.unwrap_or(0))));
    }
    if input.eat("(") {
        let clauses = group(input, deeper(depth)?)?;
        if !input.eat(")") {
            return Err(start.error("this `(` is never closed"));
        }
        refuse_only_exclusions(&clauses, start)?;
        return Ok(Atom::Other(match input.eat("@") {
            true => quorum(input, clauses)?,
            false => combine(clauses),
        }));
    }
    if input.eat("*") {
        return Ok(Atom::Other(Query::Everything));
    }
    if OPERATORS.iter().any(|name| eat_operator(input, name)) {
        return Err(start.error("this operator is out of place; quote it to search for the word"));
    }
    let word = input.unescape_until(ends_word)?;
    if word.is_empty() || matches!(start.peek(), Some('+' | '-')) {
        return Err(start.error("expected a word, a \"phrase\" or a (group)"));
    }
    Ok(if input.eat("*") {
        Atom::Other(Query::prefix(word))
    } else if input.eat("~") {
        Atom::Other(Query::fuzzy(word, edits(input)?))
    } else {
        Atom::Word(word)
    })
}

fn count(input: &mut Cursor<'_>) -> Result<u32> {
    let error = input.error("expected a whole number below 2^32");
    let digits = input.take_while(|c| c.is_ascii_digit());
    digits.parse().or(Err(error))
}

fn edits(input: &mut Cursor<'_>) -> Result<u8> {
    let error = input.error("a fuzzy word allows 0, 1 or 2 edits");
    match input.take_while(|c| c.is_ascii_digit() || c == '.') {
        "" => Ok(MOST_EDITS),
        digits => digits
            .parse()
            .ok()
            .filter(|&n| n <= MOST_EDITS)
            .ok_or(error),
    }
}

fn boost(input: &mut Cursor<'_>) -> Result<f32> {
    let error = input.error("a boost is a number such as 2 or 0.5");
    let factor = input.take_while(|c| c.is_ascii_digit() || c == '.').parse();
    factor.ok().filter(|f: &f32| f.is_finite()).ok_or(error)
}

/// Such a part matches nothing, which is never what `a AND (NOT b)` is meant to do.
fn refuse_only_exclusions(clauses: &[Clause], start: Cursor<'_>) -> Result<()> {
    if clauses.is_empty() || clauses.iter().any(|clause| clause.role != Role::Excluded) {
        return Ok(());
    }
    Err(start.error("this part only excludes; write `(* -word)` for every document without a word"))
}

/// Applies what follows an `@` to the group before it.
fn quorum(input: &mut Cursor<'_>, clauses: Vec<Clause>) -> Result<Query> {
    let words: Option<Vec<_>> = clauses.iter().map(Clause::bare_word).collect();
    Ok(match (words, input.eat("all")) {
        (Some(words), true) => Query::all(words.join(" ")),
        (Some(words), false) => Query::at_least(count(input)?, words.join(" ")),
        (None, true) => require_all(clauses),
        (None, false) => boolean(clauses, count(input)?),
    })
}

fn require_all(mut clauses: Vec<Clause>) -> Query {
    for clause in &mut clauses {
        if clause.role == Role::Optional {
            clause.role = Role::Required;
        }
    }
    boolean(clauses, 0)
}

/// Bare words are joined into one text, so that stop words are dropped as in plain text.
fn combine(mut clauses: Vec<Clause>) -> Query {
    let words: Vec<_> = clauses.iter().filter_map(Clause::bare_word).collect();
    let mut text = Some(words.join(" "));
    clauses.retain_mut(|clause| {
        let bare = clause.bare_word().is_some();
        !bare
            || text
                .take()
                .map(|text| clause.atom = Atom::Word(text))
                .is_some()
    });
    if clauses.is_empty() {
        return Query::any("");
    }
    boolean(clauses, 0)
}

fn boolean(clauses: Vec<Clause>, at_least: u32) -> Query {
    let alone = clauses.len() == 1 && at_least == 0;
    let (mut required, mut optional, mut excluded) = (Vec::new(), Vec::new(), Vec::new());
    for clause in clauses {
        match clause.role {
            Role::Optional if alone => return clause.into_query(false),
            Role::Optional => optional.push(clause.into_query(at_least > 0)),
            Role::Required => required.push(clause.into_query(true)),
            Role::Excluded => excluded.push(clause.into_query(true)),
        }
    }
    Query::Boolean {
        required,
        optional,
        excluded,
        at_least,
    }
}
