//! Reads a whole segment, to vouch for it or to save what can be saved.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::Segment;
use crate::deletions::Deletions;
use crate::fields::decode_spans;
use crate::id::IdRef;
use crate::postings::{BlockBuffers, DocBuffer, List};
use crate::simd::dispatch;
use crate::source::Source;
use crate::{DocId, Document, Result};

/// A live document that [`Segment::salvage`] could not read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LostDocument {
    /// Its id, if that could be read.
    pub id: Option<DocId>,
}

impl Segment {
    /// Checks every byte against its checksum, and that every part can be read.
    pub fn verify(&self) -> Result<()> {
        let chunks = &self.0.chunks;
        chunks.check_all()?;
        if u64::from(chunks.table_checksum()) != self.0.footer.table_checksum {
            return Err(chunks.corrupt(self.0.footer.body_bytes, "checksum"));
        }
        self.verify_ids()?;
        self.verify_fields()?;
        self.verify_attributes()?;
        self.verify_terms()?;
        let mut next = 0;
        while next < self.documents() {
            next += self.documents_from(next)?.len() as u32;
        }
        Ok(())
    }

    fn verify_ids(&self) -> Result<()> {
        let (ids, mut previous) = (self.ids(), None);
        for rank in 0..self.documents() {
            let id = ids.get(ids.by_rank(rank.into())?)?;
            let is_text = !matches!(id, IdRef::Text(bytes) if str::from_utf8(bytes).is_err());
            if previous.replace(id) >= Some(id) || !is_text {
                return Err(ids.corrupt());
            }
        }
        Ok(())
    }

    fn verify_fields(&self) -> Result<()> {
        let (lengths, names, mut tokens) = (self.lengths()?, self.field_names()?.len(), 0);
        for doc in 0..self.documents() {
            let (mut spanned, mut is_named) = (0, true);
            for span in decode_spans(self.field_spans(doc)?, lengths.get(doc)) {
                spanned += u64::from(span.length);
                is_named &= (span.field as usize) < names;
            }
            if !is_named || spanned != u64::from(lengths.get(doc)) {
                return Err(self.corrupt_fields());
            }
            tokens += spanned;
        }
        if tokens == self.tokens() {
            Ok(())
        } else {
            Err(self.corrupt_fields())
        }
    }

    fn verify_attributes(&self) -> Result<()> {
        let (attributes, mut previous) = (self.attributes(), None);
        attributes.names()?;
        let mut is_sound = true;
        // The two tables must hold the same pairs of a document and a key, so their hashes cancel.
        let hash = |doc: u32, key: u64| FixedState::default().hash_one((doc, key));
        let mut balance = 0_u64;
        for number in 0..attributes.len() {
            let key = attributes.key(number)?;
            is_sound &= previous.replace(key) < Some(key);
            for doc in attributes.docs_of(number)? {
                is_sound &= doc < self.documents();
                balance = balance.wrapping_add(hash(doc, number));
            }
        }
        for doc in 0..self.documents() {
            for key in attributes.keys_of(doc)?.map(u64::from) {
                is_sound &= key < attributes.len();
                balance = balance.wrapping_sub(hash(doc, key));
            }
        }
        if is_sound && balance == 0 {
            Ok(())
        } else {
            Err(attributes.corrupt())
        }
    }

    fn verify_terms(&self) -> Result<()> {
        let (mut terms, mut previous, mut buffers) =
            (self.terms(), Vec::new(), BlockBuffers::new());
        while terms.advance()? {
            let postings = terms.take_postings(true)?;
            let list = List::new(&postings, self.documents());
            let is_sound = dispatch!(simd => list.read_all(simd, self.documents(), &mut buffers, |_, _, _| ()));
            let minor = List::minor(&postings, self.documents());
            let is_inside = (0..minor.blocks()).all(|block| {
                let mut docs = [0; size_of::<DocBuffer>() / size_of::<u32>()];
                let len = dispatch!(simd => minor.decode_docs(simd, block, &mut docs));
                docs[..len].iter().all(|doc| *doc < self.documents())
            });
            if !is_sound || !is_inside || terms.term() <= previous.as_slice() {
                return Err(terms.corrupt());
            }
            terms.term().clone_into(&mut previous);
        }
        Ok(())
    }

    /// Every live document, or word of its loss where its id or its stored form is damaged.
    pub fn salvage<'a>(
        &'a self,
        deletions: &'a Deletions,
    ) -> impl Iterator<Item = Result<(DocId, Document), LostDocument>> + 'a {
        let mut block = Vec::new().into_iter();
        (0..self.documents()).filter_map(move |doc| {
            if block.len() == 0 {
                block = self.documents_from(doc).unwrap_or_default().into_iter();
            }
            let found = match (self.id(doc).ok().map(IdRef::to_id), block.next()) {
                (Some(id), Some(document)) => Ok((id, document)),
                (id, _) => Err(LostDocument { id }),
            };
            (!deletions.contains(doc)).then_some(found)
        })
    }
}
