//! An index at one point, held so that it can be copied while writes go on.

use std::time::Duration;

use bm25_core::raw::Merge;

use super::catalog::{Catalog, MappedSegment};
use super::contents::Contents;
use super::directory::{Directory, FileName};
use super::token_file::MappedTokens;
use super::view::View;
use crate::Result;
use crate::format::manifest::Manifest;

pub(crate) struct Image {
    /// It lacks the segment that `unwritten` gives, and names no log file.
    manifest: Manifest,
    segments: Vec<MappedSegment>,
    unwritten: Option<Merge>,
    tokens: Vec<MappedTokens>,
}

impl Image {
    pub(crate) fn capture(catalog: &Catalog, contents: &mut Contents, view: &View) -> Result<Self> {
        let snapshot = contents.freeze()?;
        let tokens = view.ledger().committed.clone();
        let (files, unwritten) = catalog.describe(&snapshot);
        let infos = snapshot.segments();
        let segments = infos.iter().filter_map(|info| catalog.files.get(&info.key));
        Ok(Self {
            manifest: catalog.draft(&snapshot, files, tokens.describe(), 0),
            segments: segments.cloned().collect(),
            unwritten,
            tokens: tokens.files,
        })
    }

    /// Verifies all that it copies, and gives the copy's sequence number. The manifest goes last,
    /// so an unfinished copy never opens.
    pub(crate) fn write_to(mut self, target: &Directory) -> Result<u64> {
        target.create_empty()?;
        let lock = target.lock(Duration::ZERO)?;
        // Someone else may have filled the directory before the lock was taken.
        target.create_empty()?;
        for mapped in &self.segments {
            mapped.segment.verify()?;
            target.copy_in(FileName::Segment(mapped.number), &mapped.bytes)?;
        }
        for mapped in &self.tokens {
            mapped.verify()?;
            target.copy_in(FileName::Tokens(mapped.file.number), &mapped.bytes)?;
        }
        if let Some(merge) = &self.unwritten {
            let output = MappedSegment::write(target, self.manifest.next_file, merge)?;
            self.manifest.segments.extend(output.describe_new());
            self.manifest.next_file += 1;
        }
        let mut log = target.log.start_over(&lock, self.manifest.sequence + 1)?;
        self.manifest.log.newest_file = log.file_number();
        log.close()?;
        target.sync()?;
        target.write_manifest(&self.manifest)?;
        let sequence = self.manifest.sequence;
        tracing::info!(path = %target.path.display(), sequence, "backed up the index");
        Ok(sequence)
    }
}
