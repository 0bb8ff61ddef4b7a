//! A filter as a set of documents of one part.

use std::collections::BTreeSet;

use super::statistics::Statistics;
use crate::bitmap::Bitmap;
use crate::filter::key::KeyRange;
use crate::part::Part;
use crate::source::{DocSet, Source, TEST_COST};
use crate::{DocId, Error, Filter, Result};

/// Roughly how many nanoseconds it takes to find one id in a segment.
const FIND_COST: u64 = 100;

/// A filter with its values encoded, ready for any part.
pub(super) enum Condition<'a> {
    Keys(Vec<KeyRange>),
    Ids(&'a BTreeSet<DocId>),
    And(Vec<Condition<'a>>),
    Or(Vec<Condition<'a>>),
    Not(Box<Condition<'a>>),
}

impl<'a> Condition<'a> {
    /// With statistics, an attribute need only be known to some shard.
    pub(super) fn new(
        filter: &'a Filter,
        parts: &[Part<'_>],
        statistics: Option<&Statistics>,
    ) -> Result<Self> {
        for name in filter.validate()? {
            let is_known = match statistics {
                Some(all) => all.documents == 0 || all.attributes.get(name) != Some(&false),
                None => parts.is_empty() || has_attribute(parts, name)?,
            };
            if !is_known {
                let mut is_text_field = false;
                for part in parts {
                    is_text_field |= part.source.field_names()?.iter().any(|field| field == name);
                }
                return Err(Error::UnknownAttribute {
                    name: name.into(),
                    is_text_field,
                });
            }
        }
        Ok(Self::encode(filter))
    }

    fn encode(filter: &'a Filter) -> Self {
        match filter {
            Filter::AnyOf { .. } | Filter::Range { .. } => Self::Keys(filter.key_ranges()),
            Filter::Ids(ids) => Self::Ids(ids),
            Filter::And(parts) => Self::And(parts.iter().map(Self::encode).collect()),
            Filter::Or(parts) => Self::Or(parts.iter().map(Self::encode).collect()),
            Filter::Not(part) => Self::Not(Box::new(Self::encode(part))),
        }
    }

    pub(super) fn bind(&'a self, source: &'a dyn Source) -> Result<Box<dyn DocSet + 'a>> {
        let (parts, logic) = match self {
            Self::Keys(ranges) => return source.with_keys(ranges),
            Self::Ids(ids) => return Ok(Box::new(IdSet { source, ids })),
            Self::And(parts) => (parts.as_slice(), Logic::All),
            Self::Or(parts) => (parts.as_slice(), Logic::Any),
            Self::Not(part) => (std::slice::from_ref(&**part), Logic::None),
        };
        let mut parts: Vec<_> = parts
            .iter()
            .map(|part| part.bind(source))
            .collect::<Result<_>>()?;
        parts.sort_by_key(|part| part.size_bound());
        Ok(Box::new(Combination {
            parts,
            logic,
            documents: source.documents(),
        }))
    }
}

pub(super) fn has_attribute(parts: &[Part<'_>], name: &str) -> Result<bool> {
    let range = KeyRange::of_name(name);
    for part in parts {
        if part.source.has_live_key(&range, part.deletions)? {
            return Ok(true);
        }
    }
    Ok(false)
}

struct IdSet<'a> {
    source: &'a dyn Source,
    ids: &'a BTreeSet<DocId>,
}

impl DocSet for IdSet<'_> {
    fn size_bound(&self) -> u64 {
        self.ids.len() as u64
    }

    fn mark_cost(&self) -> u64 {
        self.size_bound() * FIND_COST
    }

    fn contains(&self, doc: u32) -> Result<bool> {
        Ok(self.ids.contains(&self.source.id(doc)?.to_id()))
    }

    fn mark(&self, set: &mut Bitmap) -> Result<()> {
        for id in self.ids {
            self.source
                .find(id.borrowed())?
                .into_iter()
                .for_each(|doc| set.insert(doc));
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Logic {
    All,
    Any,
    None,
}

struct Combination<'a> {
    /// Smallest first.
    parts: Vec<Box<dyn DocSet + 'a>>,
    logic: Logic,
    documents: u32,
}

impl DocSet for Combination<'_> {
    fn size_bound(&self) -> u64 {
        match (self.logic, self.parts.first()) {
            (Logic::All, Some(smallest)) => smallest.size_bound(),
            (Logic::Any, _) => self
                .parts
                .iter()
                .map(|part| part.size_bound())
                .fold(0, u64::saturating_add),
            _ => self.documents.into(),
        }
    }

    fn mark_cost(&self) -> u64 {
        let costs = self.parts.iter().map(|part| part.mark_cost());
        let testing = if self.logic == Logic::All {
            self.size_bound().saturating_mul(TEST_COST)
        } else {
            u64::MAX
        };
        costs
            .enumerate()
            .map(|(index, cost)| if index == 0 { cost } else { cost.min(testing) })
            .fold(0, u64::saturating_add)
    }

    fn contains(&self, doc: u32) -> Result<bool> {
        for part in &self.parts {
            if part.contains(doc)? != (self.logic == Logic::All) {
                return Ok(self.logic == Logic::Any);
            }
        }
        Ok(self.logic != Logic::Any)
    }

    fn mark(&self, set: &mut Bitmap) -> Result<()> {
        if self.logic == Logic::Any {
            return self.parts.iter().try_for_each(|part| part.mark(set));
        }
        let mut own = Bitmap::new(self.documents);
        self.parts
            .first()
            .map_or(Ok(()), |first| first.mark(&mut own))?;
        if self.logic == Logic::None || self.parts.is_empty() {
            own.invert();
        }
        for part in self.parts.iter().skip(1) {
            let mut passing = Bitmap::new(self.documents);
            if self.size_bound().saturating_mul(TEST_COST) < part.mark_cost() {
                for doc in own.iter() {
                    if part.contains(doc)? {
                        passing.insert(doc);
                    }
                }
            } else {
                part.mark(&mut passing)?;
            }
            own.combine(&passing, |a, b| a & b);
        }
        set.combine(&own, |a, b| a | b);
        Ok(())
    }
}
