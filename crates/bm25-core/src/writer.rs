//! The one mutable state of an index.

use std::sync::Arc;

use crate::deletions::Deletions;
use crate::memtable::Memtable;
use crate::merge::Merge;
use crate::part::{MemtablePart, SegmentKey, SegmentPart};
use crate::prepared::Prepared;
use crate::seal::FullMemtable;
use crate::segment::Segment;
use crate::source::Source;
use crate::{DocId, Error, Result, Settings, Snapshot};

/// Applies changes and installs merges, and leaves files, threads and the timing of merges to its
/// owner.
#[derive(Debug)]
pub struct Writer {
    current: Snapshot,
    next_key: u64,
    /// Segments with a lower key have passed [`ensure_writable`](Self::ensure_writable).
    first_unchecked_key: u64,
}

impl Writer {
    /// An empty index.
    pub fn new(settings: Settings) -> Self {
        Self {
            current: Snapshot::empty(settings),
            next_key: 0,
            first_unchecked_key: 0,
        }
    }

    /// The index that these segments made up in an earlier snapshot, whose memtable was empty.
    pub fn from_segments(settings: Settings, segments: Vec<(Segment, Deletions)>) -> Result<Self> {
        let mut writer = Self::new(settings);
        for (segment, deletions) in segments {
            if !deletions.fits(segment.documents()) || deletions.tokens() > segment.tokens() {
                return Err(Error::Malformed {
                    what: "set of deletions for this segment",
                });
            }
            writer.push(segment, deletions);
        }
        Ok(writer)
    }

    /// The index as it is now. Later changes do not show in it.
    pub fn snapshot(&self) -> Snapshot {
        self.current.clone()
    }

    pub(crate) fn current(&self) -> &Snapshot {
        &self.current
    }

    /// The heap that the memtable and the segments built in memory hold.
    pub fn memory_bytes(&self) -> u64 {
        let in_memory = self
            .current
            .segments
            .iter()
            .filter(|part| part.info.in_memory);
        let memtable: u64 = self
            .current
            .memtables()
            .map(|part| part.memtable.memory_bytes())
            .sum();
        in_memory
            .map(|part| part.info.segment.size_bytes())
            .sum::<u64>()
            + memtable
    }

    /// Verifies the checksums of all that [`apply`](Self::apply) reads, once for each segment, so
    /// that a caller can learn of damage before it logs a change.
    pub fn ensure_writable(&mut self) -> Result<()> {
        for part in self
            .current
            .segments
            .iter()
            .filter(|part| part.info.key.0 >= self.first_unchecked_key)
        {
            check_writable(&part.info.segment)?;
        }
        self.first_unchecked_key = self.next_key;
        Ok(())
    }

    /// Applies all of the changes or, if it meets damage, none. They must have been prepared with
    /// this index's settings. They may leave a [`Seal`](crate::raw::Seal) due.
    pub fn apply(&mut self, prepared: Prepared) -> Result<()> {
        let Prepared {
            replaced,
            documents,
            segments,
        } = prepared;
        if (self.current.memtable.as_ref())
            .is_some_and(|part| !part.memtable.has_room(documents.len()))
        {
            self.set_memtable_aside()?;
        } else if self
            .current
            .full
            .as_ref()
            .is_some_and(FullMemtable::is_sealed)
        {
            self.install_seal()?;
        }
        self.remove(&replaced)?;
        for segment in segments {
            self.push(segment, Deletions::default());
        }
        for (id, stored, mut analysed) in documents {
            let empty = || MemtablePart {
                memtable: Memtable::new(),
                deletions: Deletions::default(),
            };
            self.current
                .memtable
                .get_or_insert_with(empty)
                .memtable
                .append(id, stored, &mut analysed);
        }
        Ok(())
    }

    /// All that can fail comes before the first change.
    fn remove(&mut self, ids: &[DocId]) -> Result<()> {
        let mut in_segments = Vec::new();
        for (index, part) in self.current.segments.iter().enumerate() {
            let segment = &part.info.segment;
            for id in ids {
                if let Some(doc) = segment
                    .find(id.borrowed())?
                    .filter(|doc| !part.info.deletions.contains(*doc))
                {
                    in_segments.push((index, doc, segment.lengths()?.get(doc)));
                }
            }
        }
        let full = self.current.full.as_mut().map(|full| &mut full.part);
        for part in full.into_iter().chain(&mut self.current.memtable) {
            for id in ids {
                if let Some(doc) = part.view().find_live(id.borrowed())? {
                    part.deletions.insert(doc, part.memtable.length(doc));
                }
            }
        }
        for (index, doc, length) in in_segments {
            Arc::make_mut(&mut self.current.segments)[index].remove(doc, length);
        }
        Ok(())
    }

    /// Turns the memtable into a segment in memory, so that the segments hold the whole index.
    pub fn freeze(&mut self) -> Result<()> {
        self.set_memtable_aside()?;
        self.install_seal()
    }

    fn set_memtable_aside(&mut self) -> Result<()> {
        self.install_seal()?;
        self.current.full = self.current.memtable.take().map(FullMemtable::new);
        Ok(())
    }

    pub(crate) fn install_seal(&mut self) -> Result<()> {
        let sealed = self
            .current
            .full
            .as_ref()
            .map(FullMemtable::sealed)
            .transpose()?;
        if let Some((segment, deletions)) = sealed.flatten() {
            self.push(segment, deletions);
        }
        self.current.full = None;
        Ok(())
    }

    /// Swaps a merge's inputs for its output. What was removed from them since the merge was
    /// planned is removed from the output. An output without documents is dropped.
    pub fn install(&mut self, merge: Merge, output: Segment) -> Result<SegmentKey> {
        if merge.live_documents() != u64::from(output.documents()) {
            return Err(Error::StaleMerge);
        }
        check_writable(&output)?;
        let (lengths, mut deletions, mut first_doc) = (output.lengths()?, Deletions::default(), 0);
        for planned in merge.inputs() {
            let now = self
                .current
                .segments
                .iter()
                .map(|part| &part.info)
                .find(|info| info.key == planned.key);
            // Another writer gives the same keys to other segments.
            let now = now
                .filter(|now| now.segment.checksum() == planned.segment.checksum())
                .ok_or(Error::StaleMerge)?;
            for (_, moved) in now.deletions.since(&planned.deletions) {
                deletions.insert(first_doc + moved, lengths.get(first_doc + moved));
            }
            first_doc += planned.live_documents() as u32;
        }
        drop(lengths);
        let is_input = |key| merge.inputs().iter().any(|input| input.key == key);
        Arc::make_mut(&mut self.current.segments).retain(|part| !is_input(part.info.key));
        Ok(self.push(output, deletions))
    }

    /// Keeps the largest segments first: they set a search's threshold soonest.
    fn push(&mut self, segment: Segment, deletions: Deletions) -> SegmentKey {
        let key = SegmentKey(self.next_key);
        self.next_key += 1;
        if segment.documents() > 0 {
            let segments = Arc::make_mut(&mut self.current.segments);
            let at = segments
                .partition_point(|part| part.info.segment.documents() >= segment.documents());
            segments.insert(at, SegmentPart::new(key, segment, deletions));
        }
        key
    }
}

fn check_writable(segment: &Segment) -> Result<()> {
    segment.lengths()?;
    segment.ids().touch()
}
