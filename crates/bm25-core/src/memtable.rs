//! The newest documents, which searches read while the one writer appends.
//!
//! A view is a count of documents, and nothing below that count ever changes. A search encodes
//! the occurrences of its own terms as a segment would, so the lock is held for microseconds and one
//! query engine serves both.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use crate::bitmap::Bitmap;
use crate::build::{Analysed, Draft, Row, Token};
use crate::deletions::Deletions;
use crate::expansion::Expansion;
use crate::filter::key::{self, KeyRange};
use crate::id::IdRef;
use crate::lengths::Lengths;
use crate::occurrences::Occurrences;
use crate::postings::bound::Reference;
use crate::postings::{Encoder, Postings};
use crate::segment::Segment;
use crate::source::{DocSet, Place, Source, TEST_COST};
use crate::{DocId, Document, Result};

/// Searching a memtable costs time for every occurrence of a term, so it is kept small.
pub(crate) const CAPACITY_DOCUMENTS: usize = 1024;
const FULL_TOKENS: usize = 32 << 10;
const FULL_BYTES: u64 = 1 << 20;
/// On average, with the room that growing leaves.
const OCCURRENCE_BYTES: usize = 20;
const NONE: u32 = u32::MAX;

/// A view of a memtable. Only the writer's own view, which is the newest, may append.
#[derive(Clone)]
pub(crate) struct Memtable {
    shared: Arc<Shared>,
    documents: u32,
    tokens: u64,
    stored_bytes: u64,
    /// How many of the draft's field names these documents brought.
    fields: usize,
    has_field_spans: bool,
}

struct Shared {
    /// Outside the lock, so that ids can be borrowed for a whole search.
    entries: Box<[OnceLock<Box<Entry>>]>,
    inverted: RwLock<Inverted>,
}

struct Entry {
    row: Row<'static>,
    /// The earlier document with the same id.
    replaces: Option<u32>,
}

struct Inverted {
    draft: Draft,
    occurrences: Occurrences,
    lengths: Lengths<'static>,
    latest: HashMap<DocId, u32, foldhash::fast::RandomState>,
}

impl Memtable {
    pub(crate) fn new() -> Self {
        let inverted = RwLock::new(Inverted {
            draft: Draft::new(FULL_TOKENS),
            occurrences: Occurrences::with_capacity(FULL_TOKENS),
            lengths: Lengths::default(),
            latest: HashMap::default(),
        });
        let entries = (0..CAPACITY_DOCUMENTS).map(|_| OnceLock::new()).collect();
        let shared = Arc::new(Shared { entries, inverted });
        Self {
            shared,
            documents: 0,
            tokens: 0,
            stored_bytes: 0,
            fields: 0,
            has_field_spans: false,
        }
    }

    pub(crate) fn has_room(&self, documents: usize) -> bool {
        self.documents as usize + documents <= CAPACITY_DOCUMENTS
            && self.tokens < FULL_TOKENS as u64
            && self.stored_bytes < FULL_BYTES
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.stored_bytes + self.tokens * (OCCURRENCE_BYTES + size_of::<Token>()) as u64
    }

    /// There must be room.
    pub(crate) fn append(&mut self, id: DocId, stored: Document, analysed: &mut Analysed) {
        let doc = self.documents;
        let mut guard = self
            .shared
            .inverted
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        let inverted = &mut *guard;
        let replaces = inverted.latest.insert(id.clone(), doc);
        let row = inverted
            .draft
            .add(Cow::Owned(id), Cow::Owned(stored), analysed);
        inverted.lengths.push(row.length);

        for (term, position) in Token::positioned(&inverted.draft.tokens[row.tokens.clone()]) {
            inverted.occurrences.push(term, doc, position);
        }
        self.documents += 1;
        self.tokens += u64::from(row.length);
        self.stored_bytes += row.stored.as_bytes().len() as u64;
        self.fields = inverted.draft.fields.names.len();
        self.has_field_spans |= !row.field_spans.is_empty();
        self.shared.entries[doc as usize].get_or_init(|| Box::new(Entry { row, replaces }));
    }

    /// The live documents as a segment, if there are any.
    pub(crate) fn seal(&self, deletions: &Deletions) -> Result<Option<Segment>> {
        let rows: Vec<_> = self.live_rows(deletions).collect();
        (!rows.is_empty())
            .then(|| self.read().draft.to_segment(&rows))
            .transpose()
    }

    pub(crate) fn length(&self, doc: u32) -> u32 {
        self.row(doc).map_or(0, |row| row.length)
    }

    fn read(&self) -> RwLockReadGuard<'_, Inverted> {
        self.shared
            .inverted
            .read()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn entry(&self, doc: u32) -> Option<&Entry> {
        Some(self.shared.entries.get(doc as usize)?.get()?)
    }

    fn row(&self, doc: u32) -> Option<&Row<'static>> {
        self.entry(doc).map(|entry| &entry.row)
    }

    fn live_rows(&self, deletions: &Deletions) -> impl Iterator<Item = &Row<'static>> {
        (0..self.documents)
            .filter(|doc| !deletions.contains(*doc))
            .filter_map(|doc| self.row(doc))
    }

    fn encode(
        &self,
        inverted: &Inverted,
        term: u32,
        with_positions: bool,
    ) -> Option<Postings<'static>> {
        let occurrences = inverted.occurrences.of(term, self.documents);
        let lengths = &inverted.lengths.short[..self.documents as usize];
        let mut encoder = Encoder::new(lengths, Reference::new(self.documents, self.tokens), None);
        encoder.push_occurrences(occurrences);
        let mut docs = Vec::with_capacity(3 * encoder.docs.len() + 16);
        let mut positions =
            Vec::with_capacity(usize::from(with_positions) * (2 * occurrences.len() + 8));
        encoder.finish_positions(with_positions.then_some(&mut positions));
        let len = encoder.write_documents(&mut docs);
        (len > 0).then(|| Postings {
            len,
            docs: docs.into(),
            positions: positions.into(),
            minor: Default::default(),
            key: term.into(),
        })
    }
}

impl Source for Memtable {
    fn documents(&self) -> u32 {
        self.documents
    }

    fn tokens(&self) -> u64 {
        self.tokens
    }

    fn lengths(&self) -> Result<Lengths<'_>> {
        Ok(self.read().lengths.clone())
    }

    fn id(&self, doc: u32) -> Result<IdRef<'_>> {
        Ok(self
            .row(doc)
            .map_or(IdRef::Number(0), |row| row.id.borrowed()))
    }

    fn find(&self, id: IdRef<'_>) -> Result<Option<u32>> {
        let latest = self.read().latest.get(&id.to_id()).copied();
        let mut versions = std::iter::successors(latest, |doc| self.entry(*doc)?.replaces);
        Ok(versions.find(|doc| *doc < self.documents))
    }

    fn document(&self, doc: u32) -> Result<Document> {
        Ok(self
            .row(doc)
            .map(|row| Document::clone(&row.stored))
            .unwrap_or_default())
    }

    fn documents_from(&self, first: u32) -> Result<Vec<Document>> {
        Ok(vec![self.document(first)?])
    }

    fn approach(&self, term: &[u8]) -> Result<Place> {
        Ok(self
            .read()
            .draft
            .vocabulary
            .get(term)
            .unwrap_or(NONE)
            .into())
    }

    fn postings(
        &self,
        _term: &[u8],
        place: Place,
        with_positions: bool,
    ) -> Result<Option<Postings<'_>>> {
        match place as u32 {
            NONE => Ok(None),
            term => Ok(self.encode(&self.read(), term, with_positions)),
        }
    }

    fn expand(
        &self,
        expansion: &Expansion,
        with_positions: bool,
    ) -> Result<Vec<(u8, Postings<'_>)>> {
        let (inverted, mut lists) = (self.read(), Vec::new());
        for term in 0..inverted.draft.vocabulary.len() as u32 {
            if let Some(distance) = expansion.distance(inverted.draft.vocabulary.term(term)) {
                lists.extend(
                    self.encode(&inverted, term, with_positions)
                        .map(|postings| (distance, postings)),
                );
            }
        }
        Ok(lists)
    }

    fn field_names(&self) -> Result<Vec<String>> {
        Ok(self.read().draft.fields.names[..self.fields].to_vec())
    }

    fn has_field_spans(&self) -> bool {
        self.has_field_spans
    }

    fn major_field(&self) -> Option<usize> {
        None
    }

    fn field_spans(&self, doc: u32) -> Result<&[u8]> {
        Ok(self.row(doc).map_or(&[], |row| &row.field_spans))
    }

    fn attribute_names(&self) -> Result<Vec<String>> {
        let keys = (0..self.documents)
            .filter_map(|doc| self.row(doc))
            .flat_map(|row| &row.keys);
        Ok(keys
            .filter_map(|key| key::name_of(key))
            .map(String::from)
            .collect())
    }

    fn with_keys<'a>(&'a self, ranges: &'a [KeyRange]) -> Result<Box<dyn DocSet + 'a>> {
        Ok(Box::new(KeySet {
            memtable: self,
            ranges,
        }))
    }

    fn has_live_key(&self, range: &KeyRange, deletions: &Deletions) -> Result<bool> {
        Ok(self
            .live_rows(deletions)
            .any(|row| key::any_within(&row.keys, std::slice::from_ref(range))))
    }
}

struct KeySet<'a> {
    memtable: &'a Memtable,
    ranges: &'a [KeyRange],
}

impl DocSet for KeySet<'_> {
    fn size_bound(&self) -> u64 {
        self.memtable.documents.into()
    }

    fn mark_cost(&self) -> u64 {
        self.size_bound() * TEST_COST
    }

    fn contains(&self, doc: u32) -> Result<bool> {
        Ok(self
            .memtable
            .row(doc)
            .is_some_and(|row| key::any_within(&row.keys, self.ranges)))
    }

    fn mark(&self, set: &mut Bitmap) -> Result<()> {
        for doc in 0..self.memtable.documents {
            if self.contains(doc)? {
                set.insert(doc);
            }
        }
        Ok(())
    }
}
