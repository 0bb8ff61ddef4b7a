//! Which files hold which segments, and the manifest that says so.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};

use bm25_core::raw::{self, Deletions, Merge, MergeError, Segment, SegmentInfo, SegmentKey};
use bytes::Bytes;

use super::contents::Contents;
use super::directory::{Directory, FileName};
use crate::format::manifest::{LogMark, Manifest, SegmentFile, Tokens};
use crate::{Error, Options, Result, Snapshot};

#[derive(Clone)]
pub(crate) struct MappedSegment {
    pub(crate) number: u64,
    pub(crate) bytes: Bytes,
    pub(crate) segment: Segment,
}

impl MappedSegment {
    pub(crate) fn new(directory: &Directory, number: u64, bytes: Bytes) -> Result<Self> {
        let name = directory.path_of(FileName::Segment(number));
        Ok(Self {
            segment: Segment::open(bytes.clone(), name.display().to_string())?,
            number,
            bytes,
        })
    }

    pub(crate) fn open(directory: &Directory, file: &SegmentFile) -> Result<Self> {
        let name = FileName::Segment(file.number);
        let bytes = directory.map(name, Some(file.size_bytes))?;
        let mapped = Self::new(directory, file.number, bytes)?;
        if !mapped.is(file) {
            let problem = "it is not the segment that the manifest records";
            return Err(Error::damaged(&directory.path_of(name), problem));
        }
        Ok(mapped)
    }

    /// Writes a merge's output.
    pub(crate) fn write(directory: &Directory, number: u64, merge: &Merge) -> Result<Self> {
        Self::write_until(directory, number, merge, || false)
    }

    /// Fails, and leaves no file, as soon as `should_stop`.
    pub(crate) fn write_until(
        directory: &Directory,
        number: u64,
        merge: &Merge,
        should_stop: impl FnMut() -> bool,
    ) -> Result<Self> {
        let bytes = directory.write_file(FileName::Segment(number), |file| {
            let merged = merge.write_to(&mut Interruptible(&mut *file, should_stop));
            merged.map(drop).map_err(|error| match error {
                MergeError::Io(error) => Error::io("write", &file.path)(error),
                MergeError::Index(error) => error.into(),
            })
        })?;
        Self::new(directory, number, bytes)
    }

    fn is(&self, file: &SegmentFile) -> bool {
        (
            self.number,
            self.segment.size_bytes(),
            self.segment.checksum(),
        ) == (file.number, file.size_bytes, file.checksum)
    }

    pub(crate) fn describe(&self, deletions: &Deletions) -> SegmentFile {
        SegmentFile {
            number: self.number,
            size_bytes: self.segment.size_bytes(),
            checksum: self.segment.checksum(),
            deletions: deletions.to_bytes(),
        }
    }

    /// How a manifest lists a file that was just written, unless it is empty.
    pub(crate) fn describe_new(&self) -> Option<SegmentFile> {
        (self.segment.documents() > 0).then(|| self.describe(&Deletions::default()))
    }

    pub(crate) fn deletions(&self, directory: &Directory, file: &SegmentFile) -> Result<Deletions> {
        Deletions::from_bytes(&file.deletions, self.segment.documents()).map_err(|_| {
            let path = directory.path_of(FileName::Segment(self.number));
            Error::damaged(&path, "the manifest's deletions do not fit it")
        })
    }
}

struct Interruptible<W, F>(W, F);

impl<W: Write, F: FnMut() -> bool> Write for Interruptible<W, F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if (self.1)() {
            return Err(io::ErrorKind::Other.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub(crate) struct Catalog {
    /// The last one read or written, except that its two counters may have run ahead.
    pub(crate) manifest: Manifest,
    pub(crate) files: HashMap<SegmentKey, MappedSegment>,
    /// Complete files that some manifest may name. They go once a durable one does not.
    owned: BTreeSet<FileName>,
    /// Whether there are files or tokens that the manifest does not reflect yet.
    pub(crate) is_ahead: bool,
}

impl Catalog {
    /// Maps a manifest's segments. Those in `previous` keep what has been verified of them.
    pub(crate) fn load(
        directory: &Directory,
        manifest: Manifest,
        options: &Options,
        previous: Option<&Self>,
    ) -> Result<(Self, Contents)> {
        let settings = options.settings_for(&manifest.identity)?;
        let mut mapped = Vec::new();
        let mut segments = Vec::new();
        for file in &manifest.segments {
            let known = previous.and_then(|old| old.files.values().find(|known| known.is(file)));
            let opened = known
                .cloned()
                .map_or_else(|| MappedSegment::open(directory, file), Ok)?;
            segments.push((opened.segment.clone(), opened.deletions(directory, file)?));
            mapped.push(opened);
        }
        let writer = raw::Writer::from_segments(settings.clone(), segments)?;
        // Keys rise in the order that segments are given, and empty ones are dropped.
        let mut keys: Vec<_> = writer
            .snapshot()
            .segments()
            .iter()
            .map(|info| info.key)
            .collect();
        keys.sort_unstable();
        mapped.retain(|file| file.segment.documents() > 0);
        let contents = Contents::new(writer, settings, &manifest);
        let catalog = Self {
            files: keys.into_iter().zip(mapped).collect(),
            owned: FileName::all_in(&manifest).into_iter().collect(),
            manifest,
            is_ahead: false,
        };
        Ok((catalog, contents))
    }

    pub(crate) fn new_file_number(&mut self) -> u64 {
        self.manifest.next_file += 1;
        self.manifest.next_file - 1
    }

    pub(crate) fn own(&mut self, name: FileName) {
        self.manifest.next_file = self.manifest.next_file.max(name.number().saturating_add(1));
        self.owned.insert(name);
    }

    /// Takes charge of what earlier writers left in the directory, whose listing this is.
    pub(crate) fn own_every_file(&mut self, names: &[String]) {
        names
            .iter()
            .filter_map(|name| FileName::parse(name))
            .for_each(|name| self.own(name));
    }

    /// Swaps a merge's inputs for its output.
    pub(crate) fn install(
        &mut self,
        contents: &mut Contents,
        merge: Merge,
        output: MappedSegment,
    ) -> Result<()> {
        self.own(FileName::Segment(output.number));
        self.is_ahead = true;
        let key = contents.writer.install(merge, output.segment.clone())?;
        self.files.insert(key, output);
        Ok(())
    }

    /// A snapshot's segment files, and the merge that makes one more file of the rest.
    pub(crate) fn describe(&self, snapshot: &Snapshot) -> (Vec<SegmentFile>, Option<Merge>) {
        let mut files = Vec::new();
        let mut in_memory: Vec<SegmentInfo> = Vec::new();
        for info in snapshot.segments() {
            match self.files.get(&info.key) {
                Some(file) => files.push(file.describe(&info.deletions)),
                None => in_memory.push(info),
            }
        }
        (
            files,
            (!in_memory.is_empty()).then(|| Merge::new(in_memory)),
        )
    }

    /// The manifest of a checkpoint at `snapshot`.
    pub(crate) fn draft(
        &self,
        snapshot: &Snapshot,
        segments: Vec<SegmentFile>,
        tokens: Tokens,
        newest_log_file: u64,
    ) -> Manifest {
        Manifest {
            identity: self.manifest.identity.clone(),
            generation: self.manifest.generation,
            next_file: self.manifest.next_file,
            sequence: snapshot.sequence,
            log: LogMark {
                newest_file: newest_log_file,
                synced_through: snapshot.sequence,
            },
            metadata: snapshot.metadata(),
            segments,
            tokens,
        }
    }

    pub(crate) fn commit(&mut self, directory: &Directory, mut manifest: Manifest) -> Result<()> {
        // Readers may see a manifest whose write fails, so its generation is spent either way.
        self.manifest.generation += 1;
        manifest.generation = self.manifest.generation;
        // Directory entries can reach the disk in any order, and a manifest must not precede its files.
        let named = FileName::all_in(&self.manifest);
        if !FileName::all_in(&manifest)
            .iter()
            .all(|name| named.contains(name))
        {
            directory.sync()?;
        }
        directory.write_manifest(&manifest)?;
        self.manifest = manifest;
        Ok(())
    }

    /// Records what the log holds, if that is news.
    pub(crate) fn commit_log_mark(&mut self, directory: &Directory, log: LogMark) -> Result<()> {
        if log == self.manifest.log {
            return Ok(());
        }
        self.commit(
            directory,
            Manifest {
                log,
                ..self.manifest.clone()
            },
        )
    }

    pub(crate) fn has_unused_files(&self) -> bool {
        self.owned.len() > self.manifest.file_numbers().count()
    }

    /// Removes the files that the manifest does not name. It must be durable and up to date.
    pub(crate) fn sweep(&mut self, directory: &Directory) {
        let named = FileName::all_in(&self.manifest);
        self.files
            .retain(|_, file| named.contains(&FileName::Segment(file.number)));
        self.owned
            .retain(|&name| named.contains(&name) || !directory.remove(name));
    }
}
