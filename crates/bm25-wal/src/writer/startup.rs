//! From files to a writer's state: at open, and again after the log has failed.

use std::io::ErrorKind::{QuotaExceeded, StorageFull};

use wal_framing::WriterLock;

use crate::format::manifest::{LogMark, Manifest};
use crate::store::catalog::Catalog;
use crate::store::contents::Contents;
use crate::store::directory::{Directory, expected_log};
use crate::store::replay::{Replay, Replayed};
use crate::store::tokens::Committed;
use crate::{Error, Options, Result};

/// Takes the lock, and creates the index if it is absent.
pub(crate) fn lock_or_create(directory: &Directory, options: &Options) -> Result<WriterLock> {
    if !options.create {
        directory.require_index()?;
    } else if !directory.holds_index()? {
        match directory.create_empty() {
            Err(Error::NotEmpty { .. }) if directory.holds_index()? => {}
            created => created?,
        }
        let lock = directory.lock(options.lock_wait)?;
        if !directory.holds_index()? {
            // The manifest comes first, since log files without one are an error.
            let identity = options.new_identity(directory.storage.random_u64());
            directory.write_manifest(&Manifest::empty(identity))?;
        }
        return Ok(lock);
    }
    directory.lock(options.lock_wait)
}

pub(crate) struct Started {
    pub(crate) catalog: Catalog,
    pub(crate) contents: Contents,
    pub(crate) log: wal_framing::Writer,
    pub(crate) tokens: Committed,
    pub(crate) replayed: Replayed,
}

/// `shown` is the last sequence number that this process has published, if it has.
pub(crate) fn start(
    directory: &Directory,
    lock: &WriterLock,
    options: &Options,
    shown: Option<u64>,
) -> Result<Started> {
    let manifest = directory.read_manifest()?;
    let tokens = Committed::load(directory, &manifest.tokens)?;
    let (mut catalog, mut contents) = Catalog::load(directory, manifest, options, None)?;

    let mut recovery = directory
        .log
        .recover(lock, expected_log(&catalog.manifest))?;
    let mut replay = Replay::new(&mut contents, options, shown);
    while let Some(frame) = recovery.next_frame()? {
        replay.feed(&frame)?;
    }
    let mut replayed = replay.finish()?;
    // Leftovers go first, since sealing the log may need their space.
    remove_leftovers(directory, lock, &mut catalog)?;
    let (log, found) = recovery.finish()?;

    replayed.durable_through = found.synced_through;
    let report = &mut replayed.report;
    report.cut_bytes = found.torn_tail.map_or(0, |torn| torn.size_bytes);
    report.writable = log.failure().is_none();
    if report.writable {
        record_log_file(directory, &mut catalog, &log)?;
    }
    tracing::info!(
        path = %directory.path.display(),
        contents.sequence,
        report.replayed_batches,
        report.replayed_entries,
        report.skipped_entries,
        report.cut_bytes,
        report.writable,
        "recovered the index"
    );
    Ok(Started {
        catalog,
        contents,
        log,
        tokens,
        replayed,
    })
}

/// Removes what an interrupted checkpoint or merge left behind.
fn remove_leftovers(directory: &Directory, lock: &WriterLock, catalog: &mut Catalog) -> Result<()> {
    let names = directory.list()?;
    catalog.own_every_file(&names);
    let has_several_logs = names.iter().filter(|name| name.ends_with(".log")).count() > 1;
    // The last writer may have died before its manifest was durable, and the one before that still
    // needs these files.
    if (has_several_logs || catalog.has_unused_files()) && directory.sync().is_ok() {
        catalog.sweep(directory);
        truncate_log(directory, lock, catalog.manifest.sequence);
    }
    Ok(())
}

/// A covered log file that stays only wastes space, and the next checkpoint tries again.
pub(crate) fn truncate_log(directory: &Directory, lock: &WriterLock, sequence: u64) {
    if let Err(error) = directory.log.remove_through(lock, sequence) {
        tracing::warn!(%error, "could not remove a log file that a checkpoint covers");
    }
}

/// Names the newest log file in the manifest, so that its loss would be noticed.
fn record_log_file(
    directory: &Directory,
    catalog: &mut Catalog,
    log: &wal_framing::Writer,
) -> Result<()> {
    let mark = LogMark {
        newest_file: log.file_number(),
        ..catalog.manifest.log
    };
    match catalog.commit_log_mark(directory, mark) {
        // A full disk must not keep anyone from searching. The next checkpoint records the file.
        Err(error) if matches!(error.io_kind(), Some(StorageFull | QuotaExceeded)) => {
            catalog.is_ahead = true;
            Ok(())
        }
        recorded => recorded,
    }
}
