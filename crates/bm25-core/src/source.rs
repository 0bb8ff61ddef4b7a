//! What the query engine needs from a run of documents. A segment and a memtable both give it.

use crate::bitmap::Bitmap;
use crate::deletions::Deletions;
use crate::expansion::Expansion;
use crate::filter::key::KeyRange;
use crate::id::IdRef;
use crate::lengths::Lengths;
use crate::postings::Postings;
use crate::{Document, Result};

/// Documents are numbered from 0. A source knows nothing of removals.
pub(crate) trait Source {
    fn documents(&self) -> u32;
    fn tokens(&self) -> u64;
    fn lengths(&self) -> Result<Lengths<'_>>;

    fn id(&self, doc: u32) -> Result<IdRef<'_>>;
    /// The latest document with this id.
    fn find(&self, id: IdRef<'_>) -> Result<Option<u32>>;

    fn document(&self, doc: u32) -> Result<Document>;
    /// `first` and as many of the documents after it as cost nothing more to read.
    fn documents_from(&self, first: u32) -> Result<Vec<Document>>;

    /// The first half of looking a term up. It leaves memory to be fetched meanwhile, so a search
    /// approaches all of its terms in all of its parts before it asks for any postings.
    fn approach(&self, term: &[u8]) -> Result<Place>;
    fn postings(
        &self,
        term: &[u8],
        place: Place,
        with_positions: bool,
    ) -> Result<Option<Postings<'_>>>;
    /// The list of each term of the expansion, after its distance.
    fn expand(
        &self,
        expansion: &Expansion,
        with_positions: bool,
    ) -> Result<Vec<(u8, Postings<'_>)>>;

    fn field_names(&self) -> Result<Vec<String>>;
    /// False only if every document lies in one span of field 0.
    fn has_field_spans(&self) -> bool;
    /// The field that the minor lists leave out, if there are such lists.
    fn major_field(&self) -> Option<usize>;
    fn field_spans(&self, doc: u32) -> Result<&[u8]>;

    /// The names of the attributes, those of removed documents included.
    fn attribute_names(&self) -> Result<Vec<String>>;
    /// The documents with a key in any of the ranges.
    fn with_keys<'a>(&'a self, ranges: &'a [KeyRange]) -> Result<Box<dyn DocSet + 'a>>;
    fn has_live_key(&self, range: &KeyRange, deletions: &Deletions) -> Result<bool>;
}

/// Where in one source a term is, if it is there.
pub(crate) type Place = u64;

/// Documents that can be tested one at a time or listed all at once, whichever is cheaper.
pub(crate) trait DocSet {
    /// At least the number of documents.
    fn size_bound(&self) -> u64;
    /// Roughly how many nanoseconds [`mark`](Self::mark) takes.
    fn mark_cost(&self) -> u64;
    fn contains(&self, doc: u32) -> Result<bool>;
    fn mark(&self, set: &mut Bitmap) -> Result<()>;
}

/// Roughly how many nanoseconds [`DocSet::contains`] takes, its cache misses included.
pub(crate) const TEST_COST: u64 = 30;
