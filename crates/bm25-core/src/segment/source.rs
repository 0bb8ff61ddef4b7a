//! A segment as the query engine reads it.

use std::borrow::Cow;

use super::Segment;
use crate::deletions::Deletions;
use crate::expansion::{Expansion, Verdict};
use crate::filter::key::KeyRange;
use crate::id::IdRef;
use crate::lengths::Lengths;
use crate::postings::Postings;
use crate::source::{DocSet, Place, Source};
use crate::{Document, Result};

impl Source for Segment {
    fn documents(&self) -> u32 {
        Segment::documents(self)
    }

    fn tokens(&self) -> u64 {
        self.0.footer.tokens
    }

    fn lengths(&self) -> Result<Lengths<'_>> {
        let read = |extent| self.0.chunks.extent(extent, "document lengths");
        Ok(Lengths {
            short: Cow::Borrowed(read(self.0.footer.lengths)?.as_chunks().0),
            long: Cow::Borrowed(read(self.0.footer.long_lengths)?.as_chunks().0),
        })
    }

    fn id(&self, doc: u32) -> Result<IdRef<'_>> {
        self.ids().get(doc)
    }

    #[inline]
    fn find(&self, id: IdRef<'_>) -> Result<Option<u32>> {
        self.ids().find(id)
    }

    fn document(&self, doc: u32) -> Result<Document> {
        self.store().get(doc)
    }

    fn documents_from(&self, first: u32) -> Result<Vec<Document>> {
        let (block, mut documents) = (self.store().block_of(first)?, Vec::new());
        block.each(|doc, bytes| {
            if doc >= first {
                documents.push(block.parse(bytes)?);
            }
            Ok(())
        })?;
        Ok(documents)
    }

    fn approach(&self, term: &[u8]) -> Result<Place> {
        self.terms().approach(term)
    }

    fn postings(
        &self,
        term: &[u8],
        place: Place,
        with_positions: bool,
    ) -> Result<Option<Postings<'_>>> {
        let mut terms = self.terms();
        let is_found = terms.arrive(place, term)? && terms.term() == term;
        is_found
            .then(|| terms.take_postings(with_positions))
            .transpose()
    }

    fn expand(
        &self,
        expansion: &Expansion,
        with_positions: bool,
    ) -> Result<Vec<(u8, Postings<'_>)>> {
        let (mut terms, mut target, mut lists) = (self.terms(), Vec::new(), Vec::new());
        let mut has_term = expansion.skip_from(&[], &mut target) && terms.seek(&target)?;
        while has_term {
            has_term = match expansion.judge(terms.term()) {
                Verdict::Member(distance) => {
                    lists.push((distance, terms.take_postings(with_positions)?));
                    terms.advance()?
                }
                Verdict::DeadEnd(len) if !terms.pass_sharing(len) => {
                    expansion.skip_from(terms.term(), &mut target) && terms.seek(&target)?
                }
                _ => terms.advance()?,
            };
        }
        Ok(lists)
    }

    fn field_names(&self) -> Result<Vec<String>> {
        let names = &self.0.footer.field_names;
        let name = |number| {
            let bytes = names.get(&self.0.chunks, number, "fields")?;
            String::from_utf8(bytes.into()).map_err(|_| self.corrupt_fields())
        };
        (0..names.len()).map(name).collect()
    }

    fn has_field_spans(&self) -> bool {
        !self.0.footer.field_spans.is_blank()
    }

    fn major_field(&self) -> Option<usize> {
        self.has_field_spans()
            .then_some(self.0.footer.major_field as usize)
    }

    fn field_spans(&self, doc: u32) -> Result<&[u8]> {
        self.0
            .footer
            .field_spans
            .get(&self.0.chunks, doc.into(), "fields")
    }

    fn attribute_names(&self) -> Result<Vec<String>> {
        self.attributes().names()
    }

    fn with_keys<'a>(&'a self, ranges: &'a [KeyRange]) -> Result<Box<dyn DocSet + 'a>> {
        Ok(Box::new(self.attributes().select(ranges)?))
    }

    fn has_live_key(&self, range: &KeyRange, deletions: &Deletions) -> Result<bool> {
        let attributes = self.attributes();
        for key in attributes.numbers_in(range)? {
            if deletions.is_empty() || attributes.docs_of(key)?.any(|doc| !deletions.contains(doc))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
