//! Verifying every byte of an index.

use std::path::Path;
use std::sync::Arc;

use wal_framing::storage::Storage;

use crate::follower::Follower;
use crate::format::entry::decode_batch;
use crate::format::manifest::{Manifest, SegmentFile};
use crate::store::catalog::MappedSegment;
use crate::store::directory::{Directory, expected_log};
use crate::store::token_file::MappedTokens;
use crate::{Error, Options, Result};

/// What [`check`] found.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct CheckReport {
    /// The manifest, segment and token files found intact.
    pub files: u64,
    /// Their size, and that of the batches in the log.
    pub bytes: u64,
    /// The live documents, if there is no damage.
    pub documents: u64,
    /// The last batch's sequence number, if there is no damage.
    pub sequence: u64,
    /// The size of an unfinished write at the log's end. That is not damage: it was never
    /// acknowledged, and the next writer cuts it off.
    pub torn_tail_bytes: u64,
    /// The first damage in each file.
    #[cfg_attr(feature = "serde", serde(serialize_with = "as_messages"))]
    pub damage: Vec<Error>,
}

#[cfg(feature = "serde")]
fn as_messages<S: serde::Serializer>(errors: &[Error], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(errors.iter().map(Error::to_string))
}

impl CheckReport {
    /// Whether no damage was found.
    pub fn is_sound(&self) -> bool {
        self.damage.is_empty()
    }

    /// Lists damage, and passes on any other error: a file that cannot be read may be intact.
    fn note<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if error.is_damage() => {
                self.damage.push(error);
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    fn note_file(&mut self, size_bytes: Result<usize>) -> Result<()> {
        if let Some(size_bytes) = self.note(size_bytes)? {
            self.files += 1;
            self.bytes += size_bytes as u64;
        }
        Ok(())
    }
}

/// Verifies every checksum and structure of an index. It changes nothing and takes no lock, so it
/// may run beside a writer.
///
/// # Errors
///
/// There is no index, or a file cannot be read. Damage is in the report.
pub fn check(path: impl AsRef<Path>) -> Result<CheckReport> {
    Options::default().check(path)
}

impl Options {
    /// A [`check`] of an index that needs options, such as an analyser of the caller's own.
    pub fn check(&self, path: impl AsRef<Path>) -> Result<CheckReport> {
        check_directory(&Directory::real(path.as_ref())?, self)
    }

    /// A [`check`] on other storage than the file system.
    pub fn check_on(
        &self,
        storage: Arc<dyn Storage>,
        path: impl AsRef<Path>,
    ) -> Result<CheckReport> {
        check_directory(&Directory::on(storage, path.as_ref()), self)
    }
}

pub(super) fn check_directory(directory: &Directory, options: &Options) -> Result<CheckReport> {
    let (mut report, mut files) = Default::default();
    let opened = directory.read_consistently(|| {
        report = CheckReport::default();
        files = open_files(directory, &mut report)?;
        // A file that a checkpoint has just removed looks like damage, so damage must be an error here.
        report.damage.first().cloned().map_or(Ok(()), Err)
    });
    if let Err(error) = opened
        && !error.is_damage()
    {
        return Err(error);
    }
    // This is the long part. A map outlasts its name, so no checkpoint can disturb it.
    for mapped in files.segments {
        let verified = mapped.segment.verify().map_err(Error::from);
        report.note_file(verified.map(|()| mapped.bytes.len()))?;
    }
    for mapped in files.tokens {
        report.note_file(mapped.verify().map(|()| mapped.bytes.len()))?;
    }
    if report.is_sound()
        && let Some(follower) = report.note(Follower::open(directory.clone(), options.clone()))?
    {
        let snapshot = &follower.view.published.load().snapshot;
        (report.documents, report.sequence) = (snapshot.len(), snapshot.sequence);
    }
    Ok(report)
}

/// The files of one manifest, not yet verified.
#[derive(Default)]
struct Files {
    segments: Vec<MappedSegment>,
    tokens: Vec<MappedTokens>,
}

/// Does all that needs a file's name: checks the manifest and the log, and maps the rest.
fn open_files(directory: &Directory, report: &mut CheckReport) -> Result<Files> {
    let mut files = Files::default();
    let manifest = directory
        .require_index()
        .and_then(|()| directory.read_manifest());
    let Some(manifest) = report.note(manifest)? else {
        return Ok(files);
    };
    report.note_file(Ok(manifest.encode().len()))?;
    for file in &manifest.segments {
        files
            .segments
            .extend(report.note(open_listed(directory, file))?);
    }
    for &file in &manifest.tokens.files {
        files
            .tokens
            .extend(report.note(MappedTokens::open(directory, file))?);
    }
    let log = check_log(directory, &manifest, report);
    report.note(log)?;
    Ok(files)
}

fn open_listed(directory: &Directory, file: &SegmentFile) -> Result<MappedSegment> {
    let mapped = MappedSegment::open(directory, file)?;
    mapped.deletions(directory, file)?;
    Ok(mapped)
}

pub(super) fn open_verified(directory: &Directory, file: &SegmentFile) -> Result<MappedSegment> {
    let mapped = open_listed(directory, file)?;
    mapped.segment.verify()?;
    Ok(mapped)
}

fn check_log(directory: &Directory, manifest: &Manifest, report: &mut CheckReport) -> Result<()> {
    let mut log = directory.log.read(expected_log(manifest))?;
    while let Some(frame) = log.next_frame()? {
        decode_batch(frame.sequence, frame.payload).try_for_each(|entry| entry.map(drop))?;
        report.bytes += frame.payload.len() as u64;
    }
    report.torn_tail_bytes = log.report().torn_tail.map_or(0, |torn| torn.size_bytes);
    Ok(())
}
