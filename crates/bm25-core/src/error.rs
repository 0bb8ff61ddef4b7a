//! The crate's error type.

use std::sync::Arc;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. No variant holds document text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A segment's bytes fail their checksum or do not parse.
    #[error(
        "{segment} is damaged at byte {offset} ({part}): \
         restore it from a backup, or repair the index"
    )]
    Corrupt {
        /// The name that the segment was opened under.
        segment: Arc<str>,
        /// Where the damaged range begins.
        offset: u64,
        /// What was being read.
        part: &'static str,
    },
    /// A segment was written in a format that this build does not know.
    #[error("{segment} has format version {version}, which needs a newer release of this library")]
    NewerFormat {
        /// The name that the segment was opened under.
        segment: Arc<str>,
        /// The version found.
        version: u32,
    },
    /// Bytes given to a `from_bytes` function are not what the matching encoder writes.
    #[error("the bytes are not an encoded {what}")]
    Malformed {
        /// What the bytes were meant to be.
        what: &'static str,
    },
    /// Input is past one of the [`limits`](crate::limits).
    #[error("{what} is {size}, over the limit of {limit}")]
    TooLarge {
        /// What was measured, with its unit.
        what: &'static str,
        /// The size found.
        size: u64,
        /// The largest size accepted.
        limit: u64,
    },
    /// A parameter or an attribute value is outside its range.
    #[error("{what} must be {expected}")]
    Invalid {
        /// The parameter.
        what: &'static str,
        /// Its range.
        expected: &'static str,
    },
    /// A query or filter expression does not parse.
    #[error("syntax error at byte {offset}: {problem}")]
    Syntax {
        /// The place in the expression.
        offset: usize,
        /// What is wrong there.
        problem: &'static str,
    },
    /// A filter names an attribute that no live document has.
    #[error("{name:?} is not an attribute of any document{}", field_hint(*.is_text_field))]
    UnknownAttribute {
        /// The name in the filter.
        name: String,
        /// Whether a text field has that name.
        is_text_field: bool,
    },
    /// The statistics given to a search do not cover its query on this index.
    #[error("the statistics must be the sum, over all shards, of those for this same search")]
    ForeignStatistics,
    /// A merge was installed after one of its inputs had been merged away, with another
    /// merge's output, or in another writer.
    #[error("the merge no longer matches the index: plan it again from a new snapshot")]
    StaleMerge,
}

fn field_hint(is_text_field: bool) -> &'static str {
    if is_text_field {
        ": it is a text field, so search it, or add it as an attribute"
    } else {
        ""
    }
}

impl Error {
    pub(crate) fn check_size(what: &'static str, size: usize, limit: usize) -> Result<()> {
        if size <= limit {
            return Ok(());
        }
        Err(Self::TooLarge {
            what,
            size: size as u64,
            limit: limit as u64,
        })
    }

    pub(crate) fn require(holds: bool, what: &'static str, expected: &'static str) -> Result<()> {
        if holds {
            Ok(())
        } else {
            Err(Self::Invalid { what, expected })
        }
    }
}
