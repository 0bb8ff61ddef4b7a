//! Filters on attributes and ids.

pub(crate) mod key;

use std::collections::BTreeSet;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use crate::{DocId, Document, Error, Member, Result, Value, limits};
use key::KeyRange;

/// Which documents a search may return. A filter applies before the top-k cut and never changes a
/// score.
///
/// A document without the attribute, or with a value of another type, fails the test, and so
/// passes its negation. A search whose filter names an attribute that no live document has is an
/// [`Error::UnknownAttribute`], unless the index is empty.
///
/// ```
/// use bm25_core::{Document, Filter};
///
/// let recent = Filter::range("year", 2020..).and(!Filter::equals("draft", true));
/// assert!(recent.matches(&1.into(), &Document::new().attribute("year", 2024)));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Filter {
    /// The attribute has one of these values.
    AnyOf {
        /// The attribute.
        name: String,
        /// The values, none of them a list.
        values: Vec<Value>,
    },
    /// The attribute has a value within the bounds. With no bounds, it has any value.
    Range {
        /// The attribute.
        name: String,
        /// The lower bound.
        lower: Bound<Value>,
        /// The upper bound, of the lower bound's type.
        upper: Bound<Value>,
    },
    /// The id is one of these.
    Ids(Arc<BTreeSet<DocId>>),
    /// Every filter passes. True when there are none.
    And(Vec<Filter>),
    /// Some filter passes. False when there are none.
    Or(Vec<Filter>),
    /// The filter fails.
    Not(Box<Filter>),
}

impl Filter {
    /// The attribute has this value.
    pub fn equals(name: impl Into<String>, value: impl Into<Value>) -> Self {
        Self::any_of(name, [value])
    }

    /// The attribute has one of these values.
    pub fn any_of(name: impl Into<String>, values: impl IntoIterator<Item: Into<Value>>) -> Self {
        Self::AnyOf {
            name: name.into(),
            values: values.into_iter().map(Into::into).collect(),
        }
    }

    /// The attribute has a value in the range.
    pub fn range<T: Clone + Into<Value>>(
        name: impl Into<String>,
        range: impl RangeBounds<T>,
    ) -> Self {
        Self::Range {
            name: name.into(),
            lower: range.start_bound().cloned().map(Into::into),
            upper: range.end_bound().cloned().map(Into::into),
        }
    }

    /// The attribute has any value.
    pub fn exists(name: impl Into<String>) -> Self {
        Self::range::<Value>(name, ..)
    }

    /// The id is one of these.
    pub fn ids(ids: impl IntoIterator<Item: Into<DocId>>) -> Self {
        Self::Ids(Arc::new(ids.into_iter().map(Into::into).collect()))
    }

    /// Both filters pass.
    #[must_use]
    pub fn and(self, other: Filter) -> Self {
        let mut all = if let Self::And(all) = self {
            all
        } else {
            vec![self]
        };
        all.push(other);
        Self::And(all)
    }

    /// Either filter passes.
    #[must_use]
    pub fn or(self, other: Filter) -> Self {
        let mut any = if let Self::Or(any) = self {
            any
        } else {
            vec![self]
        };
        any.push(other);
        Self::Or(any)
    }

    /// Whether a document passes.
    pub fn matches(&self, id: &DocId, document: &Document) -> bool {
        self.matches_keys(id, &attribute_keys(document))
    }

    fn matches_keys(&self, id: &DocId, keys: &[Vec<u8>]) -> bool {
        match self {
            Self::AnyOf { .. } | Self::Range { .. } => key::any_within(keys, &self.key_ranges()),
            Self::Ids(ids) => ids.contains(id),
            Self::And(all) => all.iter().all(|part| part.matches_keys(id, keys)),
            Self::Or(any) => any.iter().any(|part| part.matches_keys(id, keys)),
            Self::Not(part) => !part.matches_keys(id, keys),
        }
    }

    /// The keys that pass a test of one attribute, ascending. Empty for the other kinds.
    pub(crate) fn key_ranges(&self) -> Vec<KeyRange> {
        match self {
            Self::AnyOf { name, values } => {
                let exactly = |value| KeyRange::between(name, value, value);
                let mut ranges: Vec<_> = values.iter().map(Bound::Included).map(exactly).collect();
                ranges.sort_unstable_by(|a, b| a.start.cmp(&b.start));
                ranges
            }
            Self::Range { name, lower, upper } => {
                vec![KeyRange::between(name, lower.as_ref(), upper.as_ref())]
            }
            _ => Vec::new(),
        }
    }

    /// Checks the filter's nesting and values, and gives the attributes that it names.
    pub(crate) fn validate(&self) -> Result<BTreeSet<&str>> {
        let mut names = BTreeSet::new();
        let name_bytes = self.validate_at(0, &mut names)?;
        let what = "the size in bytes of a filter's names, each counted once for every value,";
        Error::check_size(what, name_bytes, limits::FILTER_NAME_BYTES)?;
        Ok(names)
    }

    /// Gives the size of the names in the filter's keys.
    fn validate_at<'a>(&'a self, depth: usize, names: &mut BTreeSet<&'a str>) -> Result<usize> {
        Error::check_size("a filter's nesting", depth, limits::QUERY_DEPTH)?;
        let single = |value: &Value| {
            let is_list = matches!(value, Value::List(_));
            Error::require(!is_list, "a filter's value", "a single value, not a list")?;
            value.validate()
        };
        match self {
            Self::AnyOf { name, values } => {
                names.insert(name);
                values.iter().try_for_each(single)?;
                Ok(name.len().saturating_mul(values.len()))
            }
            Self::Range { name, lower, upper } => {
                names.insert(name);
                let ends = [lower, upper].map(|bound| match bound {
                    Bound::Included(value) | Bound::Excluded(value) => Some(value),
                    Bound::Unbounded => None,
                });
                if let [Some(lower), Some(upper)] = ends {
                    let alike = key::type_tag(lower) == key::type_tag(upper);
                    Error::require(alike, "the two ends of a range", "of one type")?;
                }
                ends.into_iter().flatten().try_for_each(single)?;
                Ok(name.len())
            }
            Self::Ids(_) => Ok(0),
            Self::And(parts) | Self::Or(parts) => parts.iter().try_fold(0, |sum, part| {
                Ok(part.validate_at(depth + 1, names)?.saturating_add(sum))
            }),
            Self::Not(part) => part.validate_at(depth + 1, names),
        }
    }
}

impl std::ops::Not for Filter {
    type Output = Filter;

    fn not(self) -> Filter {
        Filter::Not(Box::new(self))
    }
}

/// The keys of a document's attributes, sorted and distinct.
pub(crate) fn attribute_keys(document: &Document) -> Vec<Vec<u8>> {
    let mut keys = Vec::new();
    for (name, member) in document.members() {
        if let Member::Attribute(value) = member {
            keys.extend(value.items().iter().map(|item| key::encode(name, item)));
        }
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}
