//! The sizes past which input is refused with [`Error::TooLarge`](crate::Error::TooLarge).

/// The longest string id.
pub const ID_BYTES: usize = 4 << 10;
/// The longest name of a field, an attribute or a stored member.
pub const NAME_BYTES: usize = 4 << 10;
/// The largest document, as [`Document::size_bytes`](crate::Document::size_bytes) counts it.
pub const DOCUMENT_BYTES: usize = 64 << 20;
/// The most text in one query.
pub const QUERY_BYTES: usize = 1 << 20;
/// The most text in one query's prefix and fuzzy words, each of which is a search of its own.
pub const EXPANDED_BYTES: usize = 1 << 10;
/// The summed size of a filter's attribute names, each counted once for every value that it is
/// compared with.
pub const FILTER_NAME_BYTES: usize = 64 << 20;
/// The deepest nesting of a query or a filter.
pub const QUERY_DEPTH: usize = 64;
/// The most documents in one segment, removed ones included.
pub const SEGMENT_DOCUMENTS: usize = (1 << 31) - 1;
