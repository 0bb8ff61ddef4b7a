//! Merges segments, dropping their removed documents.

mod content;
mod input;
mod policy;
mod postings;

use std::io;

use crate::Result;
use crate::part::SegmentInfo;
use crate::segment::Segment;
use crate::segment::chunks::Sink;
use crate::segment::write::{self, MergeError};
use content::Merged;
pub use policy::{Pace, choose_merge};

/// A planned merge. It holds its inputs as they were, so it can run on any thread while writes go
/// on, and is then given to [`Writer::install`](crate::raw::Writer::install).
#[derive(Debug)]
pub struct Merge {
    inputs: Vec<SegmentInfo>,
}

impl Merge {
    /// Plans to merge segments of one snapshot. With a single input, it is rewritten.
    pub fn new(mut inputs: Vec<SegmentInfo>) -> Self {
        // Ids that arrived in order stay in order, and need no table to be found by.
        inputs.sort_by_cached_key(|input| {
            (
                input.segment.ids().get(0).ok().map(|id| id.to_id()),
                input.key,
            )
        });
        inputs.dedup_by_key(|input| (input.key, input.segment.checksum()));
        Self { inputs }
    }

    /// How many documents the output will have.
    pub fn live_documents(&self) -> u64 {
        self.inputs.iter().map(SegmentInfo::live_documents).sum()
    }

    /// Streams the output, in large writes, and returns its size. Input is verified as it is read.
    /// The merge stops soon after a write fails.
    pub fn write_to(&self, out: &mut dyn io::Write) -> Result<u64, MergeError> {
        let mut sink = Sink::streaming(out);
        write::write(&Merged::new(&self.inputs)?, &mut sink)?;
        Ok(sink.offset())
    }

    /// Builds the output in memory.
    pub fn run_in_memory(&self) -> Result<Segment> {
        let input_bytes: u64 = self
            .inputs
            .iter()
            .map(|input| input.segment.size_bytes())
            .sum();
        Segment::build(&Merged::new(&self.inputs)?, input_bytes as usize)
    }

    pub(crate) fn inputs(&self) -> &[SegmentInfo] {
        &self.inputs
    }
}
