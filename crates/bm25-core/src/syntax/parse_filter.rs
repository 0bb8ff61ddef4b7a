//! Reads the filter syntax.
//!
//! ```text
//! any   = all { "OR" all }
//! all   = unary { "AND" unary }
//! unary = "NOT" unary | "(" any ")" | "TRUE" | "FALSE" | test
//! test  = name ( "=" | "!=" | "<" | "<=" | ">" | ">=" ) value
//!       | value ( "<" | "<=" ) name ( "<" | "<=" ) value
//!       | name [ "NOT" ] ( "IN" list | "EXISTS" )
//! ```

use std::ops::Bound;
use std::str::FromStr;

use super::cursor::{Cursor, deeper};
use crate::filter::key::type_tag;
use crate::{Error, Filter, Result, Value};

pub(super) const KEYWORDS: [&str; 8] = ["and", "or", "not", "in", "exists", "true", "false", "id"];

impl Filter {
    /// Reads a filter expression. [`Display`](std::fmt::Display) writes one.
    ///
    /// | Syntax | Passes |
    /// |---|---|
    /// | `tag = rust`, `draft != true` | equal; not equal or absent |
    /// | `tag IN (rust, "c++ 20")`, `tag NOT IN (go)` | any of the values; none of them |
    /// | `price < 9.5`, `2020 <= year < 2025` | a range, by `<`, `<=`, `>` or `>=` |
    /// | `owner EXISTS` | any value |
    /// | `id = 7`, `id IN (7, notes/a.md)` | documents by id |
    /// | `NOT a = 1 AND (b = 2 OR c = 3)` | NOT binds tightest, then AND, then OR |
    ///
    /// Keywords may be in any case. An unquoted value is a boolean or a number if it reads as
    /// one, and otherwise a keyword, as `007` is. Names and values can be put in double or single
    /// quotes, inside which a backslash makes the next character ordinary. To filter on a value
    /// that someone else supplies, build the filter in code, where nothing needs quoting.
    ///
    /// ```
    /// use bm25_core::Filter;
    ///
    /// let built = Filter::range("year", 2020..2025).and(Filter::equals("zip", "10115"));
    /// assert_eq!(Filter::parse("2020 <= year < 2025 and zip = '10115'")?, built);
    /// # Ok::<(), bm25_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Syntax`] gives the byte at fault, and [`Error::TooLarge`] the limit passed.
    pub fn parse(expression: &str) -> Result<Self> {
        let mut input = Cursor::new(expression)?;
        input.skip_spaces();
        let filter = any(&mut input, 0)?;
        match input.peek() {
            None => Ok(filter),
            Some(_) => Err(input.error("expected AND or OR; quote a value with spaces in it")),
        }
    }
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(expression: &str) -> Result<Self> {
        Self::parse(expression)
    }
}

/// A name or a value: which one may depend on what follows.
struct Operand<'a> {
    text: String,
    quoted: bool,
    start: Cursor<'a>,
}

impl Operand<'_> {
    fn is(&self, keyword: &str) -> bool {
        !self.quoted && self.text.eq_ignore_ascii_case(keyword)
    }

    fn into_value(self) -> Result<Value> {
        if self.is("true") || self.is("false") {
            return Ok(Value::Boolean(self.is("true")));
        }
        let digits = self.text.trim_start_matches(['+', '-']).as_bytes();
        let padded = matches!(digits, [b'0', b'0'..=b'9', ..]);
        if self.quoted || padded || !matches!(digits, [b'0'..=b'9' | b'.', ..]) {
            return Ok(Value::Keyword(self.text));
        }
        match (self.text.parse(), self.text.parse::<f64>()) {
            (Ok(integer), _) => Ok(Value::Integer(integer)),
            (_, Ok(float)) if float.is_finite() => Ok(Value::Float(float)),
            (_, Ok(_)) => Err(self
                .start
                .error("this number is too large; quote it if it is a keyword")),
            _ => Ok(Value::Keyword(self.text)),
        }
    }

    fn into_attribute(self) -> Result<String> {
        match self.is("id") {
            true => Err(self
                .start
                .error("ids take only =, != and IN; quote an attribute named id")),
            false => Ok(self.text),
        }
    }
}

fn in_word(c: char) -> bool {
    !c.is_whitespace() && !"()[],=!<>\"'".contains(c)
}

fn symbol(input: &mut Cursor<'_>, symbol: &str) -> bool {
    let found = input.eat(symbol);
    input.skip_spaces();
    found
}

fn keyword(input: &mut Cursor<'_>, keyword: &str) -> bool {
    let mut after = *input;
    let found = after.take_while(in_word).eq_ignore_ascii_case(keyword);
    if found {
        after.skip_spaces();
        *input = after;
    }
    found
}

fn operand<'a>(input: &mut Cursor<'a>, missing: &'static str) -> Result<Operand<'a>> {
    let start = *input;
    let quote = if input.peek() == Some('\'') {
        "'"
    } else {
        "\""
    };
    let (text, quoted) = match input.quoted(quote)? {
        Some(text) => (text, true),
        None => (input.take_while(in_word).to_owned(), false),
    };
    input.skip_spaces();
    let operand = Operand {
        text,
        quoted,
        start,
    };
    if (!quoted && operand.text.is_empty()) || operand.is("and") || operand.is("or") {
        return Err(start.error(missing));
    }
    Ok(operand)
}

fn value<'a>(input: &mut Cursor<'a>) -> Result<Operand<'a>> {
    operand(input, "expected a value")
}

fn any(input: &mut Cursor<'_>, depth: usize) -> Result<Filter> {
    joined(input, "or", Filter::Or, |input| {
        joined(input, "and", Filter::And, |input| unary(input, depth))
    })
}

fn joined(
    input: &mut Cursor<'_>,
    operator: &str,
    join: fn(Vec<Filter>) -> Filter,
    part: impl Fn(&mut Cursor<'_>) -> Result<Filter>,
) -> Result<Filter> {
    let mut parts = vec![part(input)?];
    while keyword(input, operator) {
        parts.push(part(input)?);
    }
    Ok(<[_; 1]>::try_from(parts).map_or_else(join, |[only]| only))
}

fn unary(input: &mut Cursor<'_>, depth: usize) -> Result<Filter> {
    if keyword(input, "not") {
        return Ok(!unary(input, deeper(depth)?)?);
    }
    let start = *input;
    if !symbol(input, "(") {
        return test(input);
    }
    let filter = any(input, deeper(depth)?)?;
    match (symbol(input, ")"), input.peek()) {
        (true, _) => Ok(filter),
        (false, None) => Err(start.error("this `(` is never closed")),
        (false, Some(_)) => Err(input.error("expected AND, OR or `)`")),
    }
}

fn test(input: &mut Cursor<'_>) -> Result<Filter> {
    let first = operand(input, "expected a test, such as `year >= 2020`")?;
    if let Some(bound) = comparison(input, "<") {
        let second = value(input)?;
        return match comparison(input, "<") {
            Some(upper) => between((bound, first), second, (upper, value(input)?)),
            None => range(first, Bound::Unbounded, bound(second.into_value()?)),
        };
    }
    if let Some(bound) = comparison(input, ">") {
        return range(first, bound(value(input)?.into_value()?), Bound::Unbounded);
    }
    if symbol(input, "==") || symbol(input, "=") {
        return one_of(first, vec![value(input)?]);
    }
    if symbol(input, "!=") {
        return Ok(!one_of(first, vec![value(input)?])?);
    }
    let negated = keyword(input, "not");
    let filter = if keyword(input, "in") {
        one_of(first, list(input)?)?
    } else if keyword(input, "exists") {
        Filter::exists(first.into_attribute()?)
    } else if first.is("true") && !negated {
        Filter::And(Vec::new())
    } else if first.is("false") && !negated {
        Filter::Or(Vec::new())
    } else {
        return Err(input.error("expected =, !=, <, <=, >, >=, IN or EXISTS"));
    };
    Ok(if negated { !filter } else { filter })
}

type BoundKind = fn(Value) -> Bound<Value>;

fn comparison(input: &mut Cursor<'_>, direction: &str) -> Option<BoundKind> {
    input.eat(direction).then(|| match symbol(input, "=") {
        true => Bound::Included as BoundKind,
        false => Bound::Excluded,
    })
}

fn range(name: Operand<'_>, lower: Bound<Value>, upper: Bound<Value>) -> Result<Filter> {
    let name = name.into_attribute()?;
    Ok(Filter::Range { name, lower, upper })
}

fn between(
    (lower_kind, lower): (BoundKind, Operand<'_>),
    name: Operand<'_>,
    (upper_kind, upper): (BoundKind, Operand<'_>),
) -> Result<Filter> {
    let mismatch = upper
        .start
        .error("the two ends of a range must be of one type");
    let (lower, upper) = (lower.into_value()?, upper.into_value()?);
    if type_tag(&lower) != type_tag(&upper) {
        return Err(mismatch);
    }
    range(name, lower_kind(lower), upper_kind(upper))
}

fn one_of(name: Operand<'_>, values: Vec<Operand<'_>>) -> Result<Filter> {
    if name.is("id") {
        return Ok(Filter::ids(values.into_iter().map(|id| id.text)));
    }
    let values: Result<Vec<_>> = values.into_iter().map(Operand::into_value).collect();
    Ok(Filter::any_of(name.text, values?))
}

fn list<'a>(input: &mut Cursor<'a>) -> Result<Vec<Operand<'a>>> {
    let mut brackets = [("(", ")"), ("[", "]")].into_iter();
    let Some((_, close)) = brackets.find(|(open, _)| symbol(input, open)) else {
        return Err(input.error("expected a list, such as `(a, b)`"));
    };
    let mut values = Vec::new();
    while !symbol(input, close) {
        if !values.is_empty() && !symbol(input, ",") {
            return Err(input.error("expected a comma or the end of the list"));
        }
        values.push(value(input)?);
    }
    Ok(values)
}
