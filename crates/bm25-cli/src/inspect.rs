//! The commands that only read: `get`, `export`, `stats` and `log`.

use std::path::Path;

use anstyle::Style;
use bm25_wal::{Change, DocId, Document, Entry, Index, Recovery, Stats};
use indicatif::{HumanBytes, HumanCount};
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::out::{Out, json_line};
use crate::print::safe::{self, Safe};
use crate::print::{self, counted};
use crate::record::{self, Detail, id_json, is_reserved};

fn print_document(id: &DocId, document: &Document, detail: Detail<'_>, out: &mut Out) -> Result {
    out.text(&(safe::json(record::to_json(id, document, detail)) + "\n"))
}

/// Prints the documents that exist, and then fails for the first that does not.
pub(crate) fn get(dir: &Path, ids: &[String], out: &mut Out) -> Result {
    let snapshot = Index::open_read_only(dir)?.snapshot();
    if !snapshot.settings().store_text {
        print::say("the index stores no text, so text fields are left out");
    }
    let mut missing = None;
    for id in ids.iter().map(|id| DocId::from(id.as_str())) {
        match snapshot.get(&id)? {
            Some(document) => print_document(&id, &document, Detail::Roles, out)?,
            None => missing = missing.or(Some(id)),
        }
    }
    missing.map_or(Ok(()), |id| Err(Failure::NoDocument(id)))
}

pub(crate) fn export(dir: &Path, is_bare: bool, out: &mut Out) -> Result {
    let snapshot = Index::open_read_only(dir)?.snapshot();
    if !is_bare && !snapshot.settings().store_text {
        return Err(Failure::NoStoredText);
    }
    let mut language = snapshot.settings().analyzer.language();
    for entry in snapshot.documents() {
        let (id, document) = entry?;
        let detail = if is_bare {
            Detail::Members(&[])
        } else {
            Detail::Everything(language.take())
        };
        print_document(&id, &document, detail, out)?;
    }
    Ok(())
}

#[derive(Serialize)]
struct Overview {
    #[serde(flatten)]
    stats: Stats,
    language: Option<String>,
    fields: Vec<String>,
    attributes: Vec<String>,
    recovery: Recovery,
}

pub(crate) fn stats(dir: &Path, out: &mut Out) -> Result {
    let index = Index::open_read_only(dir)?;
    let snapshot = index.snapshot();
    let mut attributes = snapshot.attribute_names()?;
    attributes.retain(|name| !is_reserved(name));
    let overview = Overview {
        stats: index.stats(),
        language: snapshot
            .settings()
            .analyzer
            .language()
            .map(|language| language.to_string()),
        fields: snapshot.field_names()?,
        attributes,
        recovery: index.recovery(),
    };
    if out.look.is_json {
        return out.text(&json_line(&overview)?);
    }
    let Overview {
        stats,
        language,
        fields,
        attributes,
        recovery,
    } = overview;
    let list = |names: Vec<String>| {
        if names.is_empty() {
            "none".into()
        } else {
            names.join(", ")
        }
    };
    let rows = [
        ("documents", HumanCount(stats.documents).to_string()),
        (
            "removed",
            format!(
                "{}, until their segments merge",
                HumanCount(stats.deleted_documents)
            ),
        ),
        ("words", HumanCount(stats.tokens).to_string()),
        ("text fields", list(fields)),
        ("attributes", list(attributes)),
        ("language", language.unwrap_or("none".into())),
        (
            "stored text",
            if stats.store_text { "yes" } else { "no" }.into(),
        ),
        (
            "sequence",
            format!(
                "{} (checkpoint at {})",
                stats.sequence, stats.checkpoint_sequence
            ),
        ),
        (
            "segments",
            format!("{}, {}", stats.segments, HumanBytes(stats.segment_bytes)),
        ),
        (
            "log",
            format!(
                "{}, {} to replay",
                HumanBytes(stats.log_bytes),
                counted(recovery.replayed_entries, "entry")
            ),
        ),
    ];
    for (name, value) in rows {
        let name = out
            .look
            .paint(Style::new().bold(), format_args!("{name:12}"));
        out.text(&format!("{name} {}\n", Safe(value)))?;
    }
    Ok(())
}

#[derive(Serialize)]
struct LogLine {
    sequence: u64,
    file: String,
    offset: u64,
    entry: &'static str,
    #[serde(flatten)]
    details: serde_json::Value,
}

pub(crate) fn log(dir: &Path, out: &mut Out) -> Result {
    use serde_json::json;
    for record in bm25_wal::read_log(dir)? {
        let record = record?;
        let (entry, details) = match &record.entry {
            Entry::Change(Change::Add(id, document)) => (
                "add",
                json!({"id": id_json(id), "size_bytes": document.size_bytes()}),
            ),
            Entry::Change(Change::Remove(id)) => ("remove", json!({"id": id_json(id)})),
            Entry::Token { token, .. } => ("token", json!({"token": token.to_string()})),
            Entry::Metadata(bytes) => ("metadata", json!({"size_bytes": bytes.len()})),
            Entry::Unknown { opcode } => ("unknown", json!({"opcode": opcode})),
            _ => ("unknown", json!({})),
        };
        let file = record
            .path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let (sequence, file, offset) = (record.sequence, file.into_owned(), record.offset);
        let mut text = format!("{sequence:>6}  {file}:{offset:<8} {entry:8}");
        for (name, value) in details.as_object().into_iter().flatten() {
            text += &format!(" {name}={value}");
        }
        out.result(
            &LogLine {
                sequence,
                file,
                offset,
                entry,
                details,
            },
            text,
        )?;
    }
    Ok(())
}
