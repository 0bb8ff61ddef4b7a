//! The blocks of stored documents that were last unpacked, since hits are often read more than once.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use crate::Result;

/// For each segment that documents are read from.
const CAPACITY_BYTES: usize = 2 << 20;

#[derive(Default)]
pub(crate) struct RecentBlocks(Mutex<Held>);

#[derive(Default)]
struct Held {
    by_offset: HashMap<u64, Arc<Vec<u8>>, foldhash::fast::RandomState>,
    /// Oldest first.
    offsets: VecDeque<u64>,
    size_bytes: usize,
}

impl RecentBlocks {
    pub(super) fn get_or_unpack(
        &self,
        offset: u64,
        unpack: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Arc<Vec<u8>>> {
        let held = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(block) = held().by_offset.get(&offset) {
            return Ok(block.clone());
        }
        let block = Arc::new(unpack()?);
        let mut held = held();
        if block.len() <= CAPACITY_BYTES / 4
            && held.by_offset.insert(offset, block.clone()).is_none()
        {
            held.offsets.push_back(offset);
            held.size_bytes += block.len();
        }
        while held.size_bytes > CAPACITY_BYTES
            && let Some(oldest) = held.offsets.pop_front()
        {
            held.size_bytes -= held
                .by_offset
                .remove(&oldest)
                .map_or(0, |block| block.len());
        }
        Ok(block)
    }
}
