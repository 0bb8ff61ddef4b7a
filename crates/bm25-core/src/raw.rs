//! The parts of an [`Index`](crate::Index), for a caller that owns files and threads.
//!
//! ```
//! use bm25_core::raw::{Deletions, Merge, Prepared, Segment, Writer};
//! use bm25_core::{Change, Settings};
//!
//! let settings = Settings::default();
//! let mut writer = Writer::new(settings.clone());
//! writer.apply(Prepared::new(&settings, &[Change::Add(1.into(), "red fox".into())])?)?;
//!
//! // Save the whole index as one segment.
//! writer.freeze()?;
//! let mut saved = Vec::new();
//! Merge::new(writer.snapshot().segments()).write_to(&mut saved)?;
//!
//! // Load it again.
//! let segment = Segment::open(saved.into(), "saved")?;
//! let writer = Writer::from_segments(settings, vec![(segment, Deletions::default())])?;
//! assert_eq!(writer.snapshot().search("fox", 10)?.len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use crate::deletions::Deletions;
pub use crate::merge::{Merge, Pace, choose_merge};
pub use crate::part::{SegmentInfo, SegmentKey};
pub use crate::prepared::Prepared;
pub use crate::seal::Seal;
pub use crate::segment::write::MergeError;
pub use crate::segment::{LostDocument, Segment};
pub use crate::writer::Writer;
