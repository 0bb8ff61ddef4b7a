//! Merges of segment files. An output is installed in memory, and the next checkpoint makes it
//! durable, so a manifest always describes one point in the history.

use std::time::Instant;

use bm25_core::raw::{Merge, Pace, SegmentInfo};

use super::engine::{Engine, Files};
use crate::store::catalog::MappedSegment;
use crate::store::contents::choose_merge;
use crate::sync::lock;
use crate::{Error, Result};

/// Closing merges only segments below this size, so that it is quick.
const SMALL_SEGMENT_BYTES: u64 = 1 << 20;
/// With more files than this, checkpoints do a merge of their own. That slows them, and through
/// them the writes, to a pace that merging can keep.
const CROWDED_SEGMENTS: usize = 48;
/// Larger files are few for their content, and too slow to merge between two checkpoints.
const CROWDING_SEGMENT_BYTES: u64 = 128 << 20;
const CROWDED_MERGE_INPUTS: usize = 12;
const UNFREED_BYTES: u64 = 64 << 20;

type Choice = Option<Vec<SegmentInfo>>;

impl Engine {
    fn file_segments(&self) -> Vec<SegmentInfo> {
        let mut segments = self.view.published.load().snapshot.segments();
        segments.retain(|info| !info.in_memory);
        segments
    }

    pub(crate) fn is_merge_due(&self) -> bool {
        choose_merge(self.file_segments(), self.pace()).is_some()
    }

    /// Merges for as long as the tiered policy asks, or until told to give up.
    pub(crate) fn merge_as_due(&self) -> Result<()> {
        let _merging = self.wait_for_merge();
        let (has_unfreed, mut replaced_bytes) = (lock(&self.files).catalog.is_ahead, 0);
        let choose = |segments| choose_merge(segments, self.pace());
        while let Some(input_bytes) = self.merge(choose, &|| self.is_merge_unwanted())? {
            replaced_bytes += input_bytes;
        }
        // A checkpoint frees the inputs, but it makes a small segment of the log's tail, which every
        // search must then visit. So a little room waits for the checkpoint that the tail is due.
        let has_tail = self.view.published.load().tail.entries > 0;
        let tolerated_bytes = if has_tail && !has_unfreed {
            UNFREED_BYTES
        } else {
            0
        };
        match replaced_bytes > tolerated_bytes {
            true => self.checkpoint(),
            false => Ok(()),
        }
    }

    pub(crate) fn compact(&self) -> Result<()> {
        let _merging = self.stop_merging();
        self.checkpoint()?;
        let everything = |all: Vec<SegmentInfo>| {
            let has_deletions = all.iter().any(|info| !info.deletions.is_empty());
            (all.len() > 1 || has_deletions).then_some(all)
        };
        if self.merge(everything, &|| self.is_closing())?.is_none() && self.is_closing() {
            return Err(Error::Closed);
        }
        self.checkpoint()
    }

    /// Without these, an index written only by short-lived processes would never merge.
    pub(crate) fn merge_before_closing(&self) -> Result<()> {
        let small = |mut segments: Vec<SegmentInfo>| {
            segments.retain(|info| info.segment.size_bytes() < SMALL_SEGMENT_BYTES);
            choose_merge(segments, Pace::Lazy)
        };
        while self.merge(small, &|| false)?.is_some() {}
        self.relieve_crowding(&|| false)?;
        self.checkpoint()
    }

    /// Merges the smallest files, beside any running merge, if there are far too many.
    pub(crate) fn relieve_crowding(&self, is_unwanted: &dyn Fn() -> bool) -> Result<()> {
        let mut files = lock(&self.files);
        let mut inputs = self.file_segments();
        inputs.retain(|info| !files.claimed.contains(&info.key));
        inputs.retain(|info| info.segment.size_bytes() < CROWDING_SEGMENT_BYTES);
        if inputs.len() <= CROWDED_SEGMENTS {
            return Ok(());
        }
        inputs.sort_by_key(|info| info.segment.size_bytes());
        inputs.truncate(CROWDED_MERGE_INPUTS);
        let (number, merge) = self.plan(&mut files, inputs)?;
        match self.write_output(number, &merge, is_unwanted)? {
            Some(output) => self.install(&mut files, merge, output),
            None => Ok(()),
        }
    }

    /// The size of the inputs, if a merge was chosen and completed. The caller holds the `merging` lock.
    fn merge(
        &self,
        choose: impl Fn(Vec<SegmentInfo>) -> Choice,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Result<Option<u64>> {
        let mut files = lock(&self.files);
        let Some(inputs) = choose(self.file_segments()).filter(|_| !is_unwanted()) else {
            return Ok(None);
        };
        let input_bytes = inputs.iter().map(|info| info.segment.size_bytes()).sum();
        let claimed = inputs.iter().map(|info| info.key).collect();
        let (number, merge) = self.plan(&mut files, inputs)?;
        files.claimed = claimed;
        drop(files);

        let written = self.write_output(number, &merge, is_unwanted);
        let mut files = lock(&self.files);
        files.claimed.clear();
        match written? {
            Some(output) => self
                .install(&mut files, merge, output)
                .map(|()| Some(input_bytes)),
            None => Ok(None),
        }
    }

    /// A file's number is drawn with its inputs, so of two versions of a document the newer is in
    /// the higher number. Repair relies on that when the manifest is lost.
    fn plan(&self, files: &mut Files, inputs: Vec<SegmentInfo>) -> Result<(u64, Merge)> {
        self.state()?.healthy_lock()?;
        Ok((files.catalog.new_file_number(), Merge::new(inputs)))
    }

    fn write_output(
        &self,
        number: u64,
        merge: &Merge,
        is_unwanted: &dyn Fn() -> bool,
    ) -> Result<Option<MappedSegment>> {
        let began = Instant::now();
        let mut is_abandoned = false;
        let written = MappedSegment::write_until(&self.directory, number, merge, || {
            is_abandoned |= is_unwanted();
            is_abandoned
        });
        let output = if is_abandoned { None } else { Some(written?) };
        tracing::info!(
            file = number,
            documents = merge.live_documents(),
            written_bytes = output.as_ref().map(|output| output.segment.size_bytes()),
            abandoned = output.is_none(),
            elapsed_ms = began.elapsed().as_millis() as u64,
            "merged"
        );
        Ok(output)
    }

    fn install(&self, files: &mut Files, merge: Merge, output: MappedSegment) -> Result<()> {
        let mut state = self.state()?;
        files.catalog.install(&mut state.contents, merge, output)?;
        state.publish();
        Ok(())
    }
}
