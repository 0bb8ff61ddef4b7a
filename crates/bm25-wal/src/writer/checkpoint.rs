//! Checkpoints: from the log and memory to a segment file and a manifest.

use std::time::Instant;

use super::engine::Engine;
use super::startup::truncate_log;
use crate::Result;
use crate::format::record::Horizons;
use crate::store::catalog::{Catalog, MappedSegment};
use crate::store::contents::choose_memory_merge;
use crate::store::image::Image;
use crate::sync::lock;

impl Engine {
    pub(crate) fn checkpoint(&self) -> Result<()> {
        self.checkpoint_with(&mut lock(&self.files).catalog, 0)
    }

    #[cfg(feature = "fuzzing")]
    pub(crate) fn try_checkpoint(&self) -> Result<bool> {
        match self.files.try_lock() {
            Ok(mut files) => self.checkpoint_with(&mut files.catalog, 0).map(|()| true),
            Err(_) => Ok(false),
        }
    }

    /// Forgets the callers' tokens that committed at or before `sequence`.
    pub(crate) fn prune_tokens(&self, sequence: u64) -> Result<()> {
        self.checkpoint_with(&mut lock(&self.files).catalog, sequence)
    }

    /// Writes go on meanwhile, except while the log is rotated and the memtable is sealed. A
    /// failure at any step leaves a state that a later checkpoint completes.
    fn checkpoint_with(&self, catalog: &mut Catalog, prune_through: u64) -> Result<()> {
        let began = Instant::now();
        let mut state = self.state()?;
        let log_lock = state.healthy_lock()?.clone();
        let sequence = state.contents.sequence;
        if sequence == catalog.manifest.sequence && !catalog.is_ahead && prune_through == 0 {
            return Ok(());
        }
        // The merges that follow go by this tail, which is about to be forgotten.
        self.pace();
        state.rotate_log()?;
        let snapshot = state.contents.freeze()?;
        let (tail, log_file) = (state.contents.tail, state.log.file_number());
        let mut tokens = self.view.ledger().committed.clone();
        drop(state);

        let (mut segments, unwritten) = catalog.describe(&snapshot);
        let mut written_bytes = 0;
        if let Some(merge) = unwritten {
            let number = catalog.new_file_number();
            let output = MappedSegment::write(&self.directory, number, &merge)?;
            written_bytes = output.segment.size_bytes();
            segments.extend(output.describe_new());
            let mut state = self.state()?;
            catalog.install(&mut state.contents, merge, output)?;
            state.publish();
        }

        let forget = Horizons {
            generated: sequence.saturating_sub(self.options.token_window),
            named: prune_through.min(sequence),
        };
        tokens.compact(&self.directory, catalog, forget)?;
        let manifest = catalog.draft(&snapshot, segments, tokens.describe(), log_file);
        catalog.is_ahead = true;
        self.view.ledger().committed.adopt(tokens, sequence);
        catalog.commit(&self.directory, manifest)?;
        catalog.is_ahead = false;

        let mut state = self.state()?;
        state.contents.mark_checkpoint(sequence, tail);
        state.publish();
        drop(state);
        truncate_log(&self.directory, &log_lock, sequence);
        catalog.sweep(&self.directory);
        let elapsed_ms = began.elapsed().as_millis() as u64;
        tracing::info!(
            sequence,
            log_bytes = tail.size_bytes,
            written_bytes,
            elapsed_ms,
            "checkpointed"
        );
        Ok(())
    }

    pub(crate) fn is_checkpoint_due(&self) -> bool {
        self.view.published.load().tail.cost_bytes() >= self.options.checkpoint_bytes
    }

    /// Merges small in-memory segments, which keeps searches fast between checkpoints.
    pub(crate) fn merge_in_memory(&self) -> Result<()> {
        let _no_checkpoint = lock(&self.files);
        let choose = || choose_memory_merge(&self.view.published.load().snapshot, self.pace());
        while let Some(merge) = choose().filter(|_| !self.is_checkpoint_due() && !self.is_closing())
        {
            let output = merge.run_in_memory()?;
            let mut state = self.state()?;
            state.contents.writer.install(merge, output)?;
            state.publish();
        }
        Ok(())
    }

    /// The index as it is now, for copying while writes go on.
    pub(crate) fn image(&self) -> Result<Image> {
        let files = lock(&self.files);
        let mut state = self.state()?;
        Image::capture(&files.catalog, &mut state.contents, &self.view)
    }
}
