//! `--queries`: many queries on all cores, printed in the order of the file.

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use bm25_wal::DocId;

use super::Searcher;
use crate::failure::{Failure, Result};
use crate::input::{self, Dialect, Format, Place, Problem};
use crate::out::Out;
use crate::record::{Record, Roles};

/// Queries are answered in rounds of about this many hits, which bounds the memory for output.
const ROUND_HITS: usize = 50_000;

struct Entry {
    line: u64,
    id: DocId,
    text: String,
}

pub(super) fn run(searcher: &Searcher<'_>, path: &Path, out: &mut Out) -> Result {
    let file = Place::whole(path);
    let at = |line, problem| Failure::Input {
        place: file.at(line),
        problem,
    };
    let format = Format::named_by(path).unwrap_or(Format::Jsonl);
    let records = input::open(path).and_then(|reader| {
        let stream = input::decode(reader, None, false)?;
        input::records(stream, format, &Dialect::default(), &Roles::default())
    });
    let mut records = records.map_err(|problem| at(0, problem))?;
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let round_queries = (ROUND_HITS / searcher.args.k.max(10)).max(cores);
    loop {
        let mut round = Vec::new();
        while round.len() < round_queries
            && let Some((line, record)) = records.next()
        {
            round.push(
                record
                    .and_then(|record| entry(line, record))
                    .map_err(|problem| at(line, problem))?,
            );
        }
        if round.is_empty() {
            return Ok(());
        }
        for (entry, answer) in round.iter().zip(answer_all(searcher, &round, cores)) {
            let in_query = |cause| Failure::InQuery {
                place: file.at(entry.line),
                cause: Box::new(cause),
            };
            out.text(&answer.map_err(in_query)?)?;
        }
    }
}

fn entry(line: u64, record: Record<'_>) -> std::result::Result<Entry, Problem> {
    let roles = Roles {
        text: vec!["text".into()],
        ..Roles::default()
    };
    let built = roles.build(record)?;
    let text = built
        .document
        .members()
        .find_map(|(_, member)| match member {
            bm25_wal::Member::Text(text) => Some(text.to_owned()),
            _ => None,
        });
    let (Some(id), Some(text)) = (built.id, text) else {
        return Err(Problem::NoQuery);
    };
    Ok(Entry { line, id, text })
}

fn answer_all(
    searcher: &Searcher<'_>,
    round: &[Entry],
    cores: usize,
) -> impl Iterator<Item = Result<String>> + use<> {
    let answers: Vec<OnceLock<_>> = round.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(Entry { id, text, .. }) = round.get(position) else {
                return;
            };
            let search = searcher.template.search(Some(text));
            answers[position]
                .get_or_init(|| search.and_then(|search| searcher.answer(search, Some(id))));
        }
    };
    thread::scope(|scope| {
        for _ in 1..cores.min(round.len()) {
            // If no thread can be had, this one does all of the work.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    answers.into_iter().filter_map(OnceLock::into_inner)
}
