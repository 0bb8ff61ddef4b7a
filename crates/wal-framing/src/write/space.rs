//! Claims disk space before any frame is written into it.
//!
//! That makes a full disk a clean refusal, and makes most syncs cheap: one that changes neither
//! the file's size nor its blocks has no metadata to commit.

use super::new_file::ActiveFile;
use crate::error::{Context, Result};

const BLOCK_BYTES: u64 = 4 << 10;

/// A file grows ahead by its own size, up to this.
const LARGEST_STEP_BYTES: u64 = 1 << 20;

/// For a group this large, writing its space twice costs more than committing the metadata.
const LARGE_GROUP_BYTES: u64 = 128 << 10;

static ZEROS: [u8; 64 << 10] = [0; 64 << 10];

impl ActiveFile {
    /// Makes sure that the file has room for `size_bytes` at `offset`.
    pub(super) fn reserve(&mut self, offset: u64, size_bytes: u64) -> Result<()> {
        let needed = offset + size_bytes;
        if needed <= self.size_bytes {
            return Ok(());
        }
        if size_bytes < LARGE_GROUP_BYTES {
            let ahead = (needed + needed.min(LARGEST_STEP_BYTES)).next_multiple_of(BLOCK_BYTES);
            match self.fill_to(ahead) {
                Err(error) if error.is_out_of_space() => {}
                other => return other,
            }
        }
        self.fill_to(needed)
    }

    fn fill_to(&mut self, size_bytes: u64) -> Result<()> {
        let mut filled = self.size_bytes;
        while filled < size_bytes {
            let count = (size_bytes - filled).min(ZEROS.len() as u64 - filled % ZEROS.len() as u64);
            if let Err(error) = self.handle.write_all_at(&ZEROS[..count as usize], filled) {
                // This only gives back the last of the disk's space: surplus zeros do no harm.
                let _ = self.handle.set_size(self.size_bytes);
                return Err(error).context("extend", &self.path);
            }
            filled += count;
        }
        self.size_bytes = size_bytes;
        Ok(())
    }
}
