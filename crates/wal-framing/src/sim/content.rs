//! One simulated file: what reads see, and what the platter holds.

use std::collections::BTreeSet;
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::survival::{Fate, Lottery, Survival};

const SECTOR_BYTES: usize = 512;

/// The bytes are shared until written, which makes copying a whole disk cheap.
#[derive(Clone, Default)]
pub(super) struct Content {
    pub(super) cached: Arc<Vec<u8>>,
    durable: Arc<Vec<u8>>,
    /// The writes since the last sync. Only these bytes can be garbled.
    unsynced: Vec<Range<usize>>,
    /// Whether a failed sync has left the cache different from the platter for good.
    has_diverged: bool,
}

impl Content {
    pub(super) fn synced(bytes: Arc<Vec<u8>>) -> Self {
        Self {
            cached: bytes.clone(),
            durable: bytes,
            ..Self::default()
        }
    }

    pub(super) fn write(&mut self, bytes: &[u8], offset: usize) {
        let end = offset + bytes.len();
        if end > self.cached.len() {
            self.set_size(end);
        }
        Arc::make_mut(&mut self.cached)[offset..end].copy_from_slice(bytes);
        self.unsynced.push(offset..end);
    }

    pub(super) fn set_size(&mut self, size: usize) {
        if size > self.cached.len() {
            self.unsynced.push(self.cached.len()..size);
        }
        Arc::make_mut(&mut self.cached).resize(size, 0);
    }

    pub(super) fn unsynced_sectors(&self) -> BTreeSet<usize> {
        let in_file = self
            .unsynced
            .iter()
            .map(|range| range.start..range.end.min(self.cached.len()));
        let sectors =
            |range: Range<usize>| range.start / SECTOR_BYTES..range.end.div_ceil(SECTOR_BYTES);
        in_file
            .filter(|range| !range.is_empty())
            .flat_map(sectors)
            .collect()
    }

    /// Writes each unsynced sector to the platter, or not, as the lottery says.
    fn write_back(&mut self, lottery: &mut Lottery) {
        if self.unsynced.is_empty() && self.durable.len() == self.cached.len() {
            return;
        }
        let size = lottery.size(self.durable.len(), self.cached.len());
        let sectors = self.unsynced_sectors();
        let unsynced = mem::take(&mut self.unsynced);
        let durable = Arc::make_mut(&mut self.durable);
        durable.resize(size.max(self.cached.len()), 0);
        for sector in sectors {
            let span = sector * SECTOR_BYTES..((sector + 1) * SECTOR_BYTES).min(self.cached.len());
            match lottery.sector() {
                Fate::Kept => durable[span.clone()].copy_from_slice(&self.cached[span]),
                Fate::Dropped => {}
                Fate::Garbled => {
                    // The new bytes arrive up to some point, and noise after it.
                    let tear = span.start + lottery.rng.u32(..span.len() as u32) as usize;
                    for at in span.filter(|at| unsynced.iter().any(|range| range.contains(at))) {
                        durable[at] = if at < tear {
                            self.cached[at]
                        } else {
                            lottery.rng.u8(..)
                        };
                    }
                }
            }
        }
        durable.truncate(size);
    }

    pub(super) fn sync(&mut self) {
        if self.has_diverged {
            self.write_back(&mut Lottery::new(Survival::Everything));
        } else {
            *self = Self::synced(self.cached.clone());
        }
    }

    /// As on Linux, the sectors count as clean afterwards, whether or not they were written.
    pub(super) fn fail_sync(&mut self, lottery: &mut Lottery) {
        self.write_back(lottery);
        self.has_diverged = true;
    }

    /// Makes reads see the platter wherever there is no unsynced write.
    pub(super) fn evict_cache(&mut self) {
        let unsynced = self.unsynced_sectors();
        let sectors = Arc::make_mut(&mut self.cached)
            .chunks_mut(SECTOR_BYTES)
            .enumerate();
        for (sector, bytes) in sectors.filter(|(sector, _)| !unsynced.contains(sector)) {
            for (at, byte) in (sector * SECTOR_BYTES..).zip(bytes) {
                *byte = self.durable.get(at).copied().unwrap_or(0);
            }
        }
    }

    pub(super) fn after_power_cut(&self, lottery: &mut Lottery) -> Self {
        let mut content = self.clone();
        content.write_back(lottery);
        Self::synced(content.durable)
    }

    pub(super) fn flip_bit(&mut self, bit: u64) {
        for copy in [&mut self.cached, &mut self.durable] {
            if let Some(byte) = Arc::make_mut(copy).get_mut((bit / 8) as usize) {
                *byte ^= 1 << (bit % 8);
            }
        }
    }
}
