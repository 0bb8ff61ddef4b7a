//! A segment's attributes: the sorted distinct keys, the documents of each key, and the keys of each
//! document. A range of values is then a range of key numbers, whichever way it is read.

use std::ops::Range;

use super::chunks::{Chunks, Extent};
use super::footer::Footer;
use super::tables::partition_point;
use crate::Result;
use crate::bitmap::Bitmap;
use crate::filter::key::{self, KeyRange};
use crate::source::DocSet;

const PART: &str = "attributes";

#[derive(Clone, Copy)]
pub(crate) struct Attributes<'a> {
    pub(super) chunks: &'a Chunks,
    pub(super) footer: &'a Footer,
}

fn numbers(row: &[u8]) -> impl Iterator<Item = u32> {
    row.as_chunks().0.iter().copied().map(u32::from_le_bytes)
}

impl<'a> Attributes<'a> {
    pub(crate) fn len(&self) -> u64 {
        self.footer.keys.len()
    }

    pub(crate) fn key(&self, number: u64) -> Result<&'a [u8]> {
        self.footer.keys.get(self.chunks, number, PART)
    }

    pub(crate) fn docs_of(&self, key: u64) -> Result<impl Iterator<Item = u32> + use<'a>> {
        self.footer
            .key_docs
            .get(self.chunks, key, PART)
            .map(numbers)
    }

    #[inline(always)]
    pub(crate) fn keys_of(&self, doc: u32) -> Result<impl Iterator<Item = u32> + use<'a>> {
        self.footer
            .doc_keys
            .get(self.chunks, doc.into(), PART)
            .map(numbers)
    }

    pub(crate) fn corrupt(&self) -> crate::Error {
        self.chunks.corrupt(self.footer.keys.data_offset, PART)
    }

    /// The numbers of the keys in a range.
    pub(crate) fn numbers_in(&self, range: &KeyRange) -> Result<Range<u64>> {
        let first_from = |start, key: &[u8]| {
            partition_point(start, self.len(), |number| Ok(self.key(number)? < key))
        };
        let start = first_from(0, &range.start)?;
        Ok(start..first_from(start, &range.end)?)
    }

    pub(crate) fn names(&self) -> Result<Vec<String>> {
        let (mut names, mut next) = (Vec::new(), 0);
        while next < self.len() {
            let name = key::name_of(self.key(next)?).ok_or_else(|| self.corrupt())?;
            next = self.numbers_in(&KeyRange::of_name(name))?.end.max(next + 1);
            names.push(name.into());
        }
        Ok(names)
    }

    pub(crate) fn select(self, ranges: &[KeyRange]) -> Result<KeySet<'a>> {
        let mut set = KeySet {
            attributes: self,
            ranges: Vec::new(),
        };
        for range in ranges {
            let keys = self.numbers_in(range)?;
            if !keys.is_empty() {
                let docs = self
                    .footer
                    .key_docs
                    .span(self.chunks, keys.start, keys.end, PART)?;
                set.ranges.push((keys, docs));
            }
        }
        Ok(set)
    }
}

pub(crate) struct KeySet<'a> {
    attributes: Attributes<'a>,
    /// Ascending, and either equal or disjoint. Each with the place of its documents.
    ranges: Vec<(Range<u64>, Extent)>,
}

impl DocSet for KeySet<'_> {
    fn size_bound(&self) -> u64 {
        (self.ranges.iter().map(|(_, docs)| docs.len / 4)).fold(0, u64::saturating_add)
    }

    fn mark_cost(&self) -> u64 {
        self.size_bound()
    }

    fn contains(&self, doc: u32) -> Result<bool> {
        Ok(self.attributes.keys_of(doc)?.map(u64::from).any(|key| {
            let at = self.ranges.partition_point(|(keys, _)| keys.end <= key);
            self.ranges
                .get(at)
                .is_some_and(|(keys, _)| keys.start <= key)
        }))
    }

    fn mark(&self, set: &mut Bitmap) -> Result<()> {
        for (_, docs) in &self.ranges {
            numbers(self.attributes.chunks.extent(*docs, PART)?).for_each(|doc| set.insert(doc));
        }
        Ok(())
    }
}
