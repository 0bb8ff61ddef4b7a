//! The counts that scores depend on, in a form that adds up across indexes.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::{Add, AddAssign};

/// All that one search's scores depend on, beyond the document that is scored.
///
/// Take them from each shard, add them up, and give the sum to each shard's search. The hits, merged
/// by descending score and then ascending id, are then those of one index, to the last bit.
///
/// ```
/// use bm25_core::{Index, Search, Statistics};
///
/// let (mut left, mut right) = (Index::new(), Index::new());
/// left.add_document(1, "red fox")?;
/// right.add_document(2, "blue owl")?;
/// let shards = [left.snapshot(), right.snapshot()];
///
/// let sum: Statistics = shards.iter().map(|shard| shard.statistics("fox")).sum::<Result<_, _>>()?;
/// let hits = shards[0].search(Search::new("fox").statistics(sum), 10)?;
/// assert_eq!(hits[0].score, std::f32::consts::LN_2);
/// # Ok::<(), bm25_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Statistics {
    pub(super) documents: u64,
    pub(super) tokens: u64,
    /// For each word, prefix and fuzzy word: how many documents match it.
    pub(super) frequencies: BTreeMap<String, u64>,
    /// For each attribute that the filter names: whether any document has it.
    pub(super) attributes: BTreeMap<String, bool>,
}

impl Statistics {
    /// How many documents there are.
    pub fn documents(&self) -> u64 {
        self.documents
    }

    /// Their summed length, in words.
    pub fn tokens(&self) -> u64 {
        self.tokens
    }
}

impl AddAssign for Statistics {
    fn add_assign(&mut self, other: Self) {
        self.documents = self.documents.saturating_add(other.documents);
        self.tokens = self.tokens.saturating_add(other.tokens);
        for (key, frequency) in other.frequencies {
            let sum = self.frequencies.entry(key).or_default();
            *sum = sum.saturating_add(frequency);
        }
        for (name, is_known) in other.attributes {
            let known = self.attributes.entry(name).or_default();
            *known = *known || is_known;
        }
    }
}

impl Add for Statistics {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl Sum for Statistics {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Add::add)
    }
}
