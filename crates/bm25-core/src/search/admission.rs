//! Decides which matches may be returned: those that are live and pass the filter.

use super::condition::Condition;
use super::scorer::Matches;
use crate::bitmap::Bitmap;
use crate::part::Part;
use crate::source::{DocSet, TEST_COST};
use crate::{DocId, Filter, Result};

/// Tests matches one by one until that has cost as much as listing the whole filter would, and then
/// lists it. That is never more than twice as slow as the better choice.
pub(super) struct Admission<'a> {
    part: Part<'a>,
    filter: Option<Box<dyn DocSet + 'a>>,
    tests_left: u64,
    listed: Option<Bitmap>,
}

impl<'a> Admission<'a> {
    pub(super) fn new(part: Part<'a>, condition: Option<&'a Condition<'a>>) -> Result<Self> {
        let filter = condition
            .map(|condition| condition.bind(part.source))
            .transpose()?;
        let clearing_cost = u64::from(part.source.documents()) / 256;
        let tests_left = filter.as_ref().map_or(0, |filter| {
            filter.mark_cost().saturating_add(clearing_cost) / TEST_COST
        });
        Ok(Self {
            part,
            filter,
            tests_left,
            listed: None,
        })
    }

    /// Roughly how many nanoseconds it takes to list the admitted documents and look each one up.
    pub(super) fn leading_cost(&self, lookup_cost: u64) -> u64 {
        self.filter.as_ref().map_or(u64::MAX, |filter| {
            let scanning_cost = u64::from(self.part.source.documents()) / 128;
            filter
                .size_bound()
                .saturating_mul(lookup_cost)
                .saturating_add(filter.mark_cost())
                .saturating_add(scanning_cost)
        })
    }

    /// Every admitted document.
    pub(super) fn list(&self) -> Result<Bitmap> {
        let mut set = Bitmap::new(self.part.source.documents());
        match &self.filter {
            Some(filter) => filter.mark(&mut set)?,
            None => set.invert(),
        }
        self.part.deletions.remove_from(&mut set);
        Ok(set)
    }

    /// Narrows a set of matches to those admitted.
    pub(super) fn narrow(&self, set: &mut Bitmap) -> Result<()> {
        match self.filter {
            Some(_) => set.combine(&self.list()?, |a, b| a & b),
            None => self.part.deletions.remove_from(set),
        }
        Ok(())
    }

    pub(super) fn retain(&mut self, matches: &mut Matches) -> Result<()> {
        if self.filter.is_some() && self.listed.is_none() && self.tests_left < matches.len as u64 {
            self.listed = Some(self.list()?);
        }
        let deletions = self.part.deletions;
        match (&self.listed, &self.filter) {
            (Some(listed), _) => matches.retain(|doc, _| listed.contains(doc)),
            (None, Some(filter)) => {
                self.tests_left -= matches.len as u64;
                let mut outcome = Ok(());
                matches.retain(|doc, _| {
                    !deletions.contains(doc)
                        && filter.contains(doc).map_err(|error| outcome = Err(error)) == Ok(true)
                });
                outcome?;
            }
            (None, None) if deletions.is_empty() => {}
            (None, None) => matches.retain(|doc, _| !deletions.contains(doc)),
        }
        Ok(())
    }
}

pub(crate) fn matching_ids(parts: &[Part<'_>], filter: &Filter) -> Result<Vec<DocId>> {
    let (condition, mut ids) = (Condition::new(filter, parts, None)?, Vec::new());
    for part in parts {
        for doc in Admission::new(*part, Some(&condition))?.list()?.iter() {
            ids.push(part.source.id(doc)?.to_id());
        }
    }
    Ok(ids)
}
