//! The committed tokens: the recent ones in memory, the rest in sorted files.

use std::collections::BTreeMap;
use std::iter::{self, Peekable};

use super::catalog::Catalog;
use super::directory::{Directory, FileName};
use super::token_file::MappedTokens;
use crate::Result;
use crate::format::manifest::Tokens;
use crate::format::record::{Horizons, Key, Record};

/// Up to this many ride in the manifest, which spares most checkpoints a file and its sync.
const MOST_INLINE: usize = 128;
/// Files are not merged past this size, so that no checkpoint is held up for long.
const MOST_MERGED_RECORDS: u64 = 1 << 19;

#[derive(Clone, Default)]
pub(crate) struct Committed {
    recent: BTreeMap<Key, Record>,
    /// Oldest first.
    pub(crate) files: Vec<MappedTokens>,
    /// Tokens at or below these may have been forgotten.
    pub(crate) horizons: Horizons,
}

impl Committed {
    pub(crate) fn load(directory: &Directory, tokens: &Tokens) -> Result<Self> {
        let files = tokens
            .files
            .iter()
            .map(|&file| MappedTokens::open(directory, file));
        Ok(Self {
            recent: tokens
                .inline
                .iter()
                .map(|&record| (record.key, record))
                .collect(),
            files: files.collect::<Result<_>>()?,
            horizons: tokens.horizons,
        })
    }

    pub(crate) fn insert(&mut self, record: Record) {
        self.recent.insert(record.key, record);
    }

    pub(crate) fn find(&self, key: Key) -> Result<Option<Record>> {
        if let Some(&record) = self.recent.get(&key) {
            return Ok(Some(record));
        }
        let mut found = self.files.iter().rev().map(|file| file.find(key));
        found.find_map(Result::transpose).transpose()
    }

    /// The token that committed as `sequence`, if it is a recent one.
    pub(crate) fn recent_at(&self, sequence: u64) -> Option<Record> {
        self.recent
            .values()
            .copied()
            .find(|record| record.sequence == sequence)
    }

    /// Takes note that tokens which committed up to `sequence` may be lost.
    pub(crate) fn doubt_through(&mut self, sequence: u64) {
        self.horizons = self.horizons.max(Horizons {
            generated: sequence,
            named: sequence.max(1),
        });
    }

    /// The highest sequence number of any token, or 0.
    pub(crate) fn newest_sequence(&self) -> u64 {
        let in_files = self.files.iter().map(|mapped| mapped.file.newest);
        let in_files = in_files.map(|newest| newest.generated.max(newest.named));
        let recent = self.recent.values().map(|record| record.sequence);
        in_files.chain(recent).max().unwrap_or(0)
    }

    pub(crate) fn describe(&self) -> Tokens {
        Tokens {
            horizons: self.horizons,
            files: self.files.iter().map(|mapped| mapped.file).collect(),
            inline: self.recent.values().copied().collect(),
        }
    }

    /// Drops the tokens at or below `forget`, and moves the recent ones to a file if there are
    /// many. Generated tokens go when it is convenient, and named ones at once.
    pub(crate) fn compact(
        &mut self,
        directory: &Directory,
        catalog: &mut Catalog,
        forget: Horizons,
    ) -> Result<()> {
        self.horizons = self.horizons.max(forget);
        self.recent.retain(|_, record| forget.is_before(record));
        self.files
            .retain(|mapped| mapped.file.newest.max(forget) != forget);
        let kept = match forget.named {
            0 if self.recent.len() <= MOST_INLINE => return Ok(()),
            0 => self.files_to_keep(),
            _ if self.files.is_empty() && self.recent.len() <= MOST_INLINE => return Ok(()),
            _ => 0,
        };
        let merged = self.files.split_off(kept);
        let recent = std::mem::take(&mut self.recent).into_values().map(Ok);
        let sources = merged
            .iter()
            .map(|file| Box::new(file.records()) as Source<'_>);
        let records = merge(sources.chain([Box::new(recent) as Source<'_>]))
            .filter(|record| record.iter().all(|record| forget.is_before(record)));
        let number = catalog.new_file_number();
        self.files
            .push(MappedTokens::write(directory, number, records)?);
        catalog.own(FileName::Tokens(number));
        Ok(())
    }

    /// The newest files are merged while they are of like size, so their number stays logarithmic.
    fn files_to_keep(&self) -> usize {
        let mut records = self.recent.len() as u64;
        let merged = self.files.iter().rev().take_while(|mapped| {
            let is_alike = mapped.file.records <= 2 * records;
            records += mapped.file.records;
            is_alike && records <= MOST_MERGED_RECORDS
        });
        self.files.len() - merged.count()
    }

    /// Takes over a compacted copy of itself, made when the index was at `sequence`.
    pub(crate) fn adopt(&mut self, compacted: Self, sequence: u64) {
        let recent = std::mem::replace(self, compacted).recent;
        let later = recent
            .into_iter()
            .filter(|(_, record)| record.sequence > sequence);
        self.recent.extend(later);
    }
}

type Source<'a> = Box<dyn Iterator<Item = Result<Record>> + 'a>;

/// Merges ascending sources. An error sorts first, so it comes out at once.
///
/// Files that a repair took in may overlap. Of the records with one key, the newest is kept.
fn merge<'a>(sources: impl Iterator<Item = Source<'a>>) -> impl Iterator<Item = Result<Record>> {
    let mut sources: Vec<Peekable<Source<'a>>> = sources.map(Iterator::peekable).collect();
    iter::from_fn(move || {
        let key = |found: &Result<Record>| found.as_ref().ok().map(|record| record.key);
        let heads = sources
            .iter_mut()
            .filter_map(|source| source.peek().map(key));
        let least = heads.min()?;
        (sources.iter_mut())
            .filter_map(|source| source.next_if(|found| key(found) == least))
            .max_by_key(|found| found.as_ref().ok().map(|record| record.sequence))
    })
}
