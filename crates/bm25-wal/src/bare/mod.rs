//! VelesDB's `bm25.wal`: entries with no frames around them, and so no checksums.
//!
//! ```
//! use bm25_wal::MemoryIndex;
//! use bm25_wal::bare::BareLog;
//!
//! # let directory = tempfile::tempdir()?;
//! let mut log = BareLog::new(directory.path().join("bm25.wal"));
//! log.append_add(1, "red fox")?;
//! log.append_remove(2)?;
//!
//! let mut index = MemoryIndex::new();
//! assert_eq!(log.replay(&mut index)?.applied, 2);
//! assert_eq!(index.search("fox", 10)?[0].id, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod import;
mod log;
pub(crate) mod scan;

pub use import::{ImportCause, ImportError, SnapshotPolicy};
pub use log::BareLog;
pub use scan::Replay;
