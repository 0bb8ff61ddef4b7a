//! The commands that look after an index.

use std::path::Path;

use bm25_wal::bare::{BareLog, ImportCause, SnapshotPolicy};
use bm25_wal::{Error, Index, Language, Options, Resolution, Token};
use indicatif::HumanBytes;
use serde_json::json;

use crate::failure::{Failure, Result};
use crate::input::{Place, Problem};
use crate::out::{Out, json_line};
use crate::print::{self, counted};
use crate::write::{Creation, numbered_token, open_for_writing};

fn open_existing(dir: &Path) -> Result<Index> {
    open_for_writing(dir, Index::options().create(false))
}

pub(crate) fn resolve(dir: &Path, token: &Token, out: &mut Out) -> Result {
    // Only the writer can settle a write, since opening as the writer is what recovers the log.
    let writer = Index::options().create(false).checkpoint_on_close(false);
    let (index, obstacle) = match open_for_writing(dir, writer) {
        Err(Failure::Index(Error::Locked { .. })) => {
            let obstacle = "another process is writing to the index: ask again when it has ended";
            (Index::open_read_only(dir)?, Some(obstacle.to_owned()))
        }
        Err(Failure::Index(error)) if error.io_kind().is_some() => {
            (Index::open_read_only(dir)?, Some(error.to_string()))
        }
        opened => (opened?, None),
    };
    let resolution = index.resolve(token)?;
    if !matches!(resolution, Resolution::Committed { .. })
        && let Ok(first) = numbered_token(token, 1)
        && let Resolution::Committed { .. } = index.resolve(&first)?
    {
        print::say(format_args!(
            "note: \"{first}\" is committed: with --batch, each batch has a token of its own"
        ));
    }
    let mut object = json!({"resolution": resolution.as_str()});
    let line = match resolution {
        Resolution::Committed { sequence } => {
            object["sequence"] = sequence.into();
            format!("committed, at sequence {sequence}")
        }
        Resolution::NotCommitted => "not committed: it is safe to write again".into(),
        Resolution::Unknown(reason) => {
            let reason = obstacle.unwrap_or_else(|| reason.to_string());
            object["reason"] = reason.as_str().into();
            format!("unknown: {reason}")
        }
    };
    out.result(&object, line)
}

pub(crate) fn checkpoint(dir: &Path, forget_tokens_through: Option<u64>, out: &mut Out) -> Result {
    let index = open_existing(dir)?;
    if let Some(sequence) = forget_tokens_through {
        index.prune_tokens(sequence)?;
    }
    index.checkpoint()?;
    close_and_describe(&index, out)
}

pub(crate) fn compact(dir: &Path, out: &mut Out) -> Result {
    let index = open_existing(dir)?;
    index.compact()?;
    close_and_describe(&index, out)
}

fn close_and_describe(index: &Index, out: &mut Out) -> Result {
    index.close()?;
    let stats = index.stats();
    let (documents, segments) = (
        counted(stats.documents, "document"),
        counted(stats.segments, "segment"),
    );
    let (size, sequence) = (HumanBytes(stats.segment_bytes), stats.sequence);
    out.result(
        &stats,
        format_args!("{documents} in {segments}, {size}, at sequence {sequence}"),
    )
}

pub(crate) fn check(dir: &Path, out: &mut Out) -> Result {
    let report = bm25_wal::check(dir)?;
    let damage: Vec<_> = report.damage.iter().map(ToString::to_string).collect();
    let object = json!({
        "sound": report.is_sound(),
        "damage": damage,
        "documents": report.documents,
        "sequence": report.sequence,
        "files": report.files,
        "bytes": report.bytes,
        "torn_tail_bytes": report.torn_tail_bytes,
    });
    let (files, size) = (counted(report.files, "file"), HumanBytes(report.bytes));
    if !report.is_sound() {
        damage.iter().for_each(print::say);
        // The verdict is in the status, which a closed pipe must not turn into success.
        let _ = out.result(&object, format_args!("damaged: checked {files}, {size}"));
        return Err(Failure::Damage(damage.len() as u64));
    }
    let mut line = format!(
        "sound: {} in {files}, {size}",
        counted(report.documents, "document")
    );
    if report.torn_tail_bytes > 0 {
        let bytes = counted(report.torn_tail_bytes, "byte");
        line += &format!(
            "; the log ends in {bytes} of what looks like a write that a crash interrupted"
        );
    }
    out.result(&object, line)
}

pub(crate) fn repair(dir: &Path, language: Option<Language>, out: &mut Out) -> Result {
    let options = language
        .into_iter()
        .fold(Index::options(), Options::language);
    let report = options.repair(dir)?;
    if !out.look.is_json {
        return report
            .to_string()
            .lines()
            .try_for_each(|line| out.line(line));
    }
    let losses: Vec<_> = report.losses.iter().map(ToString::to_string).collect();
    let object =
        json!({"documents": report.documents, "losses": losses, "kept_files": report.kept_files});
    out.text(&json_line(&object)?)
}

pub(crate) fn backup(dir: &Path, to: &Path, out: &mut Out) -> Result {
    let sequence = Index::open_read_only(dir)?.backup(to)?;
    let line = format!(
        "copied the index, as of sequence {sequence}, to {}",
        to.display()
    );
    out.result(&json!({"sequence": sequence}), line)
}

pub(crate) fn import_velesdb(
    dir: &Path,
    file: &Path,
    ignores_snapshot: bool,
    creation: &Creation,
    out: &mut Out,
) -> Result {
    // To the library a missing file is an empty log, and so is a pipe, which has no size.
    let problem = match file.metadata() {
        Ok(metadata) => (!metadata.is_file()).then_some(Problem::NotALogFile),
        Err(error) => Some(Problem::Open(error)),
    };
    if let Some(problem) = problem {
        let place = Place::whole(file);
        return Err(Failure::Input { place, problem });
    }
    let policy = if ignores_snapshot {
        SnapshotPolicy::Ignore
    } else {
        SnapshotPolicy::Refuse
    };
    let log = BareLog::new(file);
    log.check_importable(policy)?;
    let index = open_for_writing(dir, creation.options())?;
    let stopped = |cause: Failure, entries| Failure::Stopped {
        cause: Box::new(cause),
        has_commits: entries > 0,
        account: format!("committed {}", counted(entries, "entry")),
    };
    let replay = log.import(&index, policy).map_err(|error| {
        let cause = match error.cause {
            ImportCause::Read(cause) => cause.into(),
            ImportCause::Write(cause) => Box::new(cause).into(),
        };
        stopped(cause, error.committed_entries)
    })?;
    index
        .close()
        .map_err(|cause| stopped(cause.into(), replay.applied))?;
    for skipped in &replay.skipped {
        print::say(format_args!(
            "{}: skipped an entry at {skipped}",
            file.display()
        ));
    }
    let object = json!({"applied": replay.applied, "skipped": replay.skipped_entries, "documents": index.len()});
    let (applied, documents) = (
        counted(replay.applied, "entry"),
        counted(index.len(), "document"),
    );
    out.result(
        &object,
        format_args!(
            "applied {applied}, skipped {}; the index has {documents}",
            replay.skipped_entries
        ),
    )
}
