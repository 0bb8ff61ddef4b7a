//! Making a sound index of what is intact in a damaged one.
//!
//! The old files are only read until one new manifest replaces the old, so an interrupted repair
//! can be run again.

mod originals;
mod tokens;

use std::path::Path;
use std::sync::Arc;

use bm25_core::raw::Deletions;
use bm25_core::{Change, DocId, Document, Member};
use wal_framing::storage::Storage;
use wal_framing::{Expected, WriterLock};

use super::check::{check_directory, open_verified};
use super::{Loss, RepairReport};
use crate::format::entry::change_size_bytes;
use crate::format::manifest::{Manifest, SegmentFile, Tokens};
use crate::format::record::Horizons;
use crate::store::catalog::{Catalog, MappedSegment};
use crate::store::contents::Contents;
use crate::store::directory::{Directory, FileName, MANIFEST, expected_log};
use crate::store::replay::Replay;
use crate::store::tokens::Committed;
use crate::{Error, Options, Result};

/// How much of a segment's content is gathered before it is applied.
const GATHERED_BYTES: usize = 4 << 20;
/// More batches than a log holds. Tokens and caches rely on no sequence number being used twice.
const SKIPPED_SEQUENCES: u64 = 1_000_000_000;

/// Makes a damaged index sound again, with every intact batch and every readable document.
///
/// It keeps the damaged files under other names, and reports all that was lost. A lost removal
/// brings its document back, so prefer a backup. A sound index is left as it is.
///
/// # Errors
///
/// There is no index, a writer has it open, or a file cannot be read or written.
pub fn repair(path: impl AsRef<Path>) -> Result<RepairReport> {
    Options::default().repair(path)
}

impl Options {
    /// A [`repair`] of an index that needs options. If its settings are lost, these are used.
    pub fn repair(&self, path: impl AsRef<Path>) -> Result<RepairReport> {
        repair_directory(&Directory::real(path.as_ref())?, self)
    }

    /// A [`repair`] on other storage than the file system.
    pub fn repair_on(
        &self,
        storage: Arc<dyn Storage>,
        path: impl AsRef<Path>,
    ) -> Result<RepairReport> {
        repair_directory(&Directory::on(storage, path.as_ref()), self)
    }
}

fn repair_directory(directory: &Directory, options: &Options) -> Result<RepairReport> {
    unless_damaged(directory.require_index())?;
    let lock = directory.lock(options.lock_wait)?;
    let found = check_directory(directory, options)?;
    if found.is_sound() {
        return Ok(RepairReport {
            documents: found.documents,
            ..RepairReport::default()
        });
    }
    let old = unless_damaged(directory.read_manifest())?;
    let mut repair = Repair::begin(directory, options, old.as_ref())?;
    match &old {
        Some(old) => old
            .segments
            .iter()
            .try_for_each(|file| repair.take_listed(file))?,
        None => repair.take_every_segment()?,
    }
    let mut tokens = match &old {
        Some(old) => repair.take_listed_tokens(&old.tokens)?,
        None => repair.take_unlisted_tokens()?,
    };
    let expected = old.as_ref().map(expected_log).unwrap_or_default();
    let is_log_damaged = repair.take_log(expected, &mut tokens)?;
    let report = repair.finish(&lock, tokens, is_log_damaged)?;
    tracing::warn!(
        report.documents,
        losses = report.losses.len(),
        "repaired the index"
    );
    Ok(report)
}

fn unless_damaged<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_damage() => Ok(None),
        other => other.map(Some),
    }
}

struct Repair<'a> {
    directory: &'a Directory,
    options: &'a Options,
    catalog: Catalog,
    contents: Contents,
    report: RepairReport,
    /// The segment and token files that were found and have no kept copy, oldest first.
    originals: Vec<FileName>,
    has_new_id: bool,
}

impl<'a> Repair<'a> {
    /// Starts from an index with no segments.
    fn begin(
        directory: &'a Directory,
        options: &'a Options,
        old: Option<&Manifest>,
    ) -> Result<Self> {
        let (mut losses, mut has_new_id) = (Vec::new(), false);
        let mut manifest = match old {
            Some(old) => old.clone(),
            None => {
                let bytes = unless_damaged(directory.read_manifest_bytes())?.unwrap_or_default();
                let identity = Manifest::salvage_identity(&bytes);
                losses.push(Loss::Manifest);
                losses.extend(identity.is_none().then_some(Loss::Settings));
                // With no log either, nothing bounds the sequence numbers that were used, and an
                // old generated token could pass for a recent one that never committed.
                has_new_id = identity.is_none() || !directory.log.holds_log()?;
                let new_id = directory.storage.random_u64();
                let mut identity = identity.unwrap_or_else(|| options.new_identity(new_id));
                if has_new_id {
                    identity.index_id = new_id;
                }
                let mut manifest = Manifest::empty(identity);
                // The old generation is unknown, and a reader must not take the new one for it.
                manifest.generation = directory.storage.random_u64() >> 8;
                manifest
            }
        };
        manifest.mark_repaired();
        (manifest.segments, manifest.tokens) = Default::default();
        let (mut catalog, contents) = Catalog::load(directory, manifest, options, None)?;
        let names = directory.list()?;
        catalog.own_every_file(&names);
        let mut originals: Vec<_> = names
            .iter()
            .filter_map(|name| FileName::parse(name))
            .collect();
        originals.sort_unstable();
        let report = RepairReport {
            was_damaged: true,
            losses,
            ..RepairReport::default()
        };
        let mut repair = Self {
            directory,
            options,
            catalog,
            contents,
            report,
            originals,
            has_new_id,
        };
        if old.is_none() {
            repair.keep(MANIFEST)?;
        }
        Ok(repair)
    }

    fn take_listed(&mut self, file: &SegmentFile) -> Result<()> {
        if unless_damaged(open_verified(self.directory, file))?.is_some() {
            return self.adopt(file.clone());
        }
        let readable = MappedSegment::open(self.directory, file)
            .and_then(|mapped| Ok((mapped.deletions(self.directory, file)?, mapped)));
        self.salvage(file.number, unless_damaged(readable)?)
    }

    /// With no manifest, every segment is taken, oldest first, so that newer versions win.
    fn take_every_segment(&mut self) -> Result<()> {
        for name in self.originals.clone() {
            let FileName::Segment(number) = name else {
                continue;
            };
            let bytes = self.directory.map(name, None)?;
            match unless_damaged(MappedSegment::new(self.directory, number, bytes))? {
                Some(mapped) if mapped.segment.verify().is_ok() => self.take_unlisted(&mapped)?,
                damaged => {
                    self.salvage(number, damaged.map(|mapped| (Deletions::default(), mapped)))?
                }
            }
        }
        Ok(())
    }

    fn take_unlisted(&mut self, intact: &MappedSegment) -> Result<()> {
        let none = Deletions::default();
        let documents = || intact.segment.salvage(&none).flatten();
        let has_text = |document: &Document| {
            document
                .members()
                .any(|(_, member)| matches!(member, Member::Text(_)))
        };
        // Its terms may have come from another analyser than the one now in use.
        if self.report.losses.contains(&Loss::Settings)
            && documents().any(|(_, document)| has_text(&document))
        {
            return self.apply(documents().map(|(id, document)| Change::Add(id, document)));
        }
        self.apply(documents().map(|(id, _)| Change::Remove(id)))?;
        self.adopt(intact.describe(&none))
    }

    /// Adds an intact file to the index as it is.
    fn adopt(&mut self, file: SegmentFile) -> Result<()> {
        let mut manifest = self.spill()?;
        manifest.segments.push(file);
        let previous = Some(&self.catalog);
        (self.catalog, self.contents) =
            Catalog::load(self.directory, manifest, self.options, previous)?;
        Ok(())
    }

    /// Indexes a damaged file's readable documents again.
    fn salvage(&mut self, number: u64, readable: Option<(Deletions, MappedSegment)>) -> Result<()> {
        let file = FileName::Segment(number).text();
        self.keep(&file)?;
        let Some((deletions, mapped)) = readable else {
            self.report.losses.push(Loss::Segment { file });
            return Ok(());
        };
        let has_text = self.contents.settings.store_text;
        let mut losses = Vec::new();
        let lose_words = |id: &DocId| (!has_text).then(|| Loss::Words { id: id.clone() });
        let changes = mapped
            .segment
            .salvage(&deletions)
            .filter_map(|found| match found {
                Ok((id, document)) => {
                    losses.extend(lose_words(&id));
                    Some(Change::Add(id, document))
                }
                Err(lost) => {
                    losses.push(Loss::Document {
                        id: lost.id.clone(),
                    });
                    // An older version from another file must not stand in for it.
                    lost.id.map(Change::Remove)
                }
            });
        self.apply(changes)?;
        self.report.losses.append(&mut losses);
        Ok(())
    }

    /// Applies any number of changes in bounded memory.
    fn apply(&mut self, changes: impl Iterator<Item = Change>) -> Result<()> {
        let (mut gathered, mut size_bytes) = (Vec::new(), 0);
        for change in changes {
            size_bytes += change_size_bytes(&change);
            gathered.push(change);
            if size_bytes >= GATHERED_BYTES {
                self.contents
                    .analyse_and_apply(&std::mem::take(&mut gathered), self.options)?;
                size_bytes = 0;
                if self.contents.writer.memory_bytes() >= self.options.checkpoint_bytes {
                    self.spill()?;
                }
            }
        }
        self.contents.analyse_and_apply(&gathered, self.options)
    }

    /// Writes what is in memory to a file, and describes the index so far.
    fn spill(&mut self) -> Result<Manifest> {
        let snapshot = self.contents.freeze()?;
        let (mut segments, unwritten) = self.catalog.describe(&snapshot);
        if let Some(merge) = unwritten {
            let output =
                MappedSegment::write(self.directory, self.catalog.new_file_number(), &merge)?;
            segments.extend(output.describe_new());
            self.catalog.install(&mut self.contents, merge, output)?;
        }
        Ok(self
            .catalog
            .draft(&snapshot, segments, Tokens::default(), 0))
    }

    /// Gives whether the log was damaged.
    fn take_log(&mut self, expected: Expected, tokens: &mut Committed) -> Result<bool> {
        let is_intact =
            unless_damaged(self.directory.log.verify(expected).map_err(Error::from))?.is_some();
        let mut log = self.directory.log.salvage(expected)?;
        let mut replay = Replay::new(&mut self.contents, self.options, None);
        let mut lost = Vec::new();
        while let Some(frame) = log.next_frame()? {
            if unless_damaged(replay.feed(&frame))?.is_none() {
                lost.push((frame.sequence, Some(frame.sequence)));
            }
        }
        replay
            .finish()?
            .records
            .into_iter()
            .for_each(|record| tokens.insert(record));
        lost.extend(
            log.losses()
                .iter()
                .map(|loss| (loss.first_sequence, loss.last_sequence)),
        );
        lost.sort_unstable();
        // A token can outlive every other trace of its batch.
        let known = log.last_sequence().max(tokens.newest_sequence());
        let sequence = &mut self.contents.sequence;
        *sequence = known.max(*sequence);
        if lost.iter().any(|(_, last)| last.is_none()) || !self.directory.log.holds_log()? {
            *sequence += SKIPPED_SEQUENCES;
        }
        for (_, last) in &lost {
            tokens.doubt_through(last.unwrap_or(*sequence));
        }
        self.report.losses.extend(
            lost.iter()
                .map(|&(first, last)| Loss::Batches { first, last }),
        );
        Ok(!is_intact || !lost.is_empty())
    }

    fn finish(
        mut self,
        lock: &WriterLock,
        mut tokens: Committed,
        is_log_damaged: bool,
    ) -> Result<RepairReport> {
        let directory = self.directory;
        tokens.compact(directory, &mut self.catalog, Horizons::default())?;
        let mut manifest = self.spill()?;
        if self.report.losses.contains(&Loss::Tokens) {
            tokens.doubt_through(manifest.sequence);
        }
        manifest.tokens = tokens.describe();
        let is_manifest_lost = self.report.losses.contains(&Loss::Manifest);
        if is_manifest_lost {
            self.keep_unnamed_originals(&manifest)?;
        }
        let mut log = directory.log.start_over(lock, manifest.sequence + 1)?;
        manifest.log.newest_file = log.file_number();
        self.catalog.commit(directory, manifest)?;
        log.close()?;

        let before = directory.list()?;
        if is_log_damaged || is_manifest_lost {
            directory.log.set_aside_before(lock, log.file_number())?;
        } else {
            directory.log.remove_through(lock, self.contents.sequence)?;
        }
        let after = directory.list()?;
        self.catalog.own_every_file(&after);
        self.catalog.sweep(directory);
        self.report
            .kept_files
            .extend(after.into_iter().filter(|name| !before.contains(name)));
        self.report.documents = self.contents.snapshot().len();
        Ok(self.report)
    }
}
