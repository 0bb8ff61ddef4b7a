//! Applying logged batches.

use bm25_core::{Change, DocId};
use wal_framing::frame::HEADER_BYTES;

use super::analysis::SLICE_BYTES;
use super::contents::Contents;
use crate::format::entry::{Entry, decode_batch};
use crate::format::record::{Key, Record};
use crate::invalidation::Advance;
use crate::{Flaw, Options, Recovery, Result, Skipped};

/// Analysis is fastest in large slices, so this many slices' worth of batches are gathered.
const GATHERED_SLICES: usize = 8;

/// What a replay found, besides the documents.
#[derive(Default)]
pub(crate) struct Replayed {
    pub(crate) report: Recovery,
    pub(crate) records: Vec<Record>,
    /// The ids changed by batches after the watched sequence number.
    pub(crate) ids: Vec<DocId>,
    /// The last batch that the log vouches for. Whoever read the log fills it in.
    pub(crate) durable_through: u64,
}

impl Replayed {
    /// What changed for someone who had been shown `shown`, now that a reload gave `contents`.
    pub(crate) fn advance_from(self, shown: u64, contents: &Contents) -> Advance {
        let sequence = contents.sequence;
        let were_all_seen = (contents.checkpoint_sequence..=sequence).contains(&shown);
        let ids = were_all_seen.then_some(self.ids);
        Advance { sequence, ids }
    }
}

pub(crate) struct Replay<'a> {
    contents: &'a mut Contents,
    options: &'a Options,
    watched_after: u64,
    gathered: Vec<Change>,
    gathered_bytes: usize,
    replayed: Replayed,
}

impl<'a> Replay<'a> {
    pub(crate) fn new(
        contents: &'a mut Contents,
        options: &'a Options,
        watched_after: Option<u64>,
    ) -> Self {
        Self {
            contents,
            options,
            watched_after: watched_after.unwrap_or(u64::MAX),
            gathered: Vec::new(),
            gathered_bytes: 0,
            replayed: Replayed::default(),
        }
    }

    /// Takes the next batch. Nothing of a malformed one is applied.
    pub(crate) fn feed(&mut self, frame: &wal_framing::Entry<'_>) -> Result<()> {
        let sequence = frame.sequence;
        let entries: Vec<_> = decode_batch(sequence, frame.payload).collect::<Result<_>>()?;
        let Replayed {
            report,
            records,
            ids,
            ..
        } = &mut self.replayed;
        let before = self.gathered.len();
        let mut metadata = None;
        for (offset, entry) in entries {
            match entry {
                Entry::Change(change) => {
                    if sequence > self.watched_after {
                        ids.push(change.id().clone());
                    }
                    self.gathered.push(change);
                }
                Entry::Token { token, digest } => records.push(Record {
                    key: Key::of(&token, self.contents.index_id),
                    digest,
                    sequence,
                    is_generated: token.origin().is_some(),
                }),
                Entry::Metadata(bytes) => metadata = Some(bytes),
                Entry::Unknown { opcode } => Skipped {
                    offset: frame.offset + HEADER_BYTES as u64 + offset,
                    reason: Flaw::UnknownOpcode(opcode),
                }
                .report(&mut report.skipped, &mut report.skipped_entries),
            }
        }
        let changes = self.gathered.len() - before;
        report.replayed_batches += 1;
        report.replayed_entries += changes as u64;
        self.contents
            .advance(sequence, frame.payload.len(), changes, metadata);
        self.gathered_bytes += frame.payload.len();
        if self.gathered_bytes >= GATHERED_SLICES * SLICE_BYTES {
            self.apply_gathered()?;
        }
        Ok(())
    }

    fn apply_gathered(&mut self) -> Result<()> {
        self.gathered_bytes = 0;
        let changes = std::mem::take(&mut self.gathered);
        self.contents.analyse_and_apply(&changes, self.options)
    }

    pub(crate) fn finish(mut self) -> Result<Replayed> {
        self.apply_gathered()?;
        Ok(self.replayed)
    }
}
