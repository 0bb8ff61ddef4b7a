//! What a repair could not save.

use std::fmt;

use bm25_core::DocId;

/// What [`repair`](crate::repair) did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct RepairReport {
    /// Whether there was damage. If not, nothing was changed.
    pub was_damaged: bool,
    /// The live documents afterwards.
    pub documents: u64,
    /// All that was lost.
    pub losses: Vec<Loss>,
    /// The damaged originals, and without a manifest all that were replaced. They stay in the
    /// directory under these names until they are deleted.
    pub kept_files: Vec<String>,
}

/// Something that a repair could not save.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Loss {
    /// Batches in the log. What they removed or replaced is back, and their tokens resolve as unknown.
    Batches {
        /// The first one's sequence number.
        first: u64,
        /// The last one's, unless the log's end is lost.
        last: Option<u64>,
    },
    /// One document.
    Document {
        /// Its id, if that could be read.
        id: Option<DocId>,
    },
    /// The words of a document, in an index that stores no text. Its attributes are kept.
    Words {
        /// Its id.
        id: DocId,
    },
    /// Every document in a segment, whose ids are unknown.
    Segment {
        /// The file's name.
        file: String,
    },
    /// Committed tokens. Those not found now resolve as unknown.
    Tokens,
    /// The manifest, with the record of removals, and any commit metadata that the log lacks.
    Manifest,
    /// The analyser's identity and `store_text`, which were taken from the options instead.
    Settings,
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAY_RETURN: &str = "a document that was removed or replaced may be back";
        match self {
            Self::Batches { first, last: None } => {
                write!(f, "any batches from {first} on are lost: {MAY_RETURN}")
            }
            Self::Batches {
                first,
                last: Some(last),
            } if first == last => {
                write!(f, "batch {first} is lost: {MAY_RETURN}")
            }
            Self::Batches {
                first,
                last: Some(last),
            } => {
                write!(f, "batches {first} to {last} are lost: {MAY_RETURN}")
            }
            Self::Document { id: Some(id) } => write!(f, "document {id:?} is lost"),
            Self::Document { id: None } => write!(f, "a document is lost, and so is its id"),
            Self::Words { id } => write!(f, "document {id:?} has lost its words: add it again"),
            Self::Segment { file } => write!(f, "every document in {file} is lost"),
            Self::Tokens => write!(
                f,
                "some tokens are lost, and now resolve as unknown: repeating an old write may \
                 apply it again"
            ),
            Self::Manifest => write!(
                f,
                "the manifest is lost, and maybe the commit metadata: {MAY_RETURN}"
            ),
            Self::Settings => write!(
                f,
                "the analyser and store_text are lost, and are now those of this repair: stored \
                 text was analysed again, and any other document should be added again. The token \
                 files cannot be read without the manifest"
            ),
        }
    }
}

impl fmt::Display for RepairReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match (self.was_damaged, self.losses.is_empty()) {
            (false, _) => "no damage",
            (true, true) => "repaired with nothing lost",
            (true, false) => "repaired",
        };
        write!(f, "{state}: {} documents", self.documents)?;
        self.losses
            .iter()
            .try_for_each(|loss| write!(f, "\n{loss}"))?;
        self.kept_files
            .iter()
            .try_for_each(|file| write!(f, "\nthe original is kept as {file}"))
    }
}
