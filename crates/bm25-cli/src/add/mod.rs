//! `bm25 add`: one thread reads and parses while this one writes.

mod feed;
mod progress;
mod prune;
mod queue;
mod seen;
mod source;
mod tally;

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Instant;

use bm25_wal::{Index, Snapshot};

use crate::failure::{Failure, Result};
use crate::input::folder::Walk;
use crate::input::{Dialect, Place};
use crate::out::Out;
use crate::print::{self, counted};
use crate::record::Roles;
use crate::write::{Creation, Run, WriteArgs, watch_for_interrupt};
use feed::Feed;
use progress::Progress;
use queue::{Chunk, Cut, Delivery};
use source::Source;
use tally::Tally;

#[derive(clap::Args)]
#[command(after_help = "\
Strings become text fields, which are searched. Numbers, booleans and lists become attributes,
which filters test. Each file of a folder is one document, and its id is its path.

Examples:
  bm25 add notes.idx ~/notes --prune
  bm25 add books.idx books.csv --id isbn --attribute genre --language english
  echo '{\"id\":1,\"text\":\"the quick brown fox\"}' | bm25 add notes.idx
  tail -f events.jsonl | bm25 add events.idx --batch 1 --json")]
pub(crate) struct Add {
    /// The index, which is created if absent
    dir: PathBuf,

    /// Files and folders. With none, or with -, JSON Lines is read from standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Commit every N documents [default: by size and time; with --token, all as one]
    #[arg(long, value_name = "N")]
    batch: Option<NonZeroUsize>,

    /// Skip and count bad records, instead of stopping at the first
    #[arg(long)]
    skip_bad: bool,

    /// Print no progress bar and no summary
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    creation: Creation,
    #[command(flatten)]
    roles: Roles,
    #[command(flatten)]
    dialect: Dialect,
    #[command(flatten)]
    walk: Walk,
    #[command(flatten)]
    write: WriteArgs,
}

/// What the batches so far have committed.
#[derive(Default)]
struct Committed {
    added: u64,
    removed: u64,
    through: Option<Place>,
}

impl Add {
    pub(crate) fn run(&self, out: &mut Out) -> Result {
        let started = Instant::now();
        let mut run = Run::new(&self.write, self.batch.is_some());
        let mut committed = Committed::default();
        let ended = self.load(&mut run, &mut committed, out);
        let mut account = format!("added {}", counted(committed.added, "document"));
        if committed.removed > 0 || self.walk.prune {
            account += &format!(", removed {}", indicatif::HumanCount(committed.removed));
        }
        match (&ended, &committed.through) {
            (Ok(tally), _) if !self.quiet => {
                let seconds = started.elapsed().as_secs_f64();
                let summary = format!(
                    "{account} in {seconds:.2} s{}",
                    tally.remarks(run.repeated_batches)
                );
                if out.look.is_json {
                    print::say(summary);
                } else {
                    run.print(out, |out| out.line(summary));
                }
            }
            (Err(_), Some(place)) => account += &format!(", the last from {place}"),
            _ => {}
        }
        run.finish(&self.dir, ended.map(drop), &account, out)
    }

    fn load(&self, run: &mut Run<'_>, committed: &mut Committed, out: &mut Out) -> Result<Tally> {
        let sources = Source::list(&self.paths, &self.dir)?;
        // A new index waits for the first batch, whose first record may name a language.
        let creates_now = self.creation.language.is_some();
        let before = match run.open(&self.dir, self.creation.options().create(creates_now)) {
            Ok(index) => Some(index.snapshot()),
            Err(Failure::Index(bm25_wal::Error::NoIndex { .. })) => None,
            Err(failure) => return Err(failure),
        };
        let has_pipe = sources.iter().any(Source::is_pipe);
        let is_typed = sources.contains(&Source::StandardInput) && io::stdin().is_terminal();
        if is_typed && !self.quiet {
            print::say("reading standard input, one JSON object a line; Ctrl-D ends it");
        }
        let interrupted = watch_for_interrupt()?;
        let acknowledges = out.look.is_json || (self.batch.is_some() && has_pipe && !self.quiet);
        let shares_screen = is_typed || (acknowledges && out.look.is_terminal);
        let progress = Progress::start(
            !self.quiet && !shares_screen,
            &sources,
            &self.walk,
            &self.dir,
        );
        let (sender, receiver) = queue::new(match self.batch {
            Some(count) => Cut::Count(count.get()),
            None if self.write.token.is_some() => Cut::Never,
            None => Cut::Size { or_time: has_pipe },
        });
        let feed = Feed::new(self, before, sender, progress.clone());
        // The thread is never joined, since it may be waiting on a pipe that stays open.
        (thread::Builder::new().spawn(move || feed.run(&sources))).map_err(Failure::System)?;
        let _clears_the_bar = progress.clear_on_drop();
        loop {
            let delivery = receiver.wait();
            // Ctrl-C also ends the program that feeds a pipe, which must not pass for its end.
            if interrupted.load(Ordering::SeqCst) {
                return Err(Failure::Interrupted);
            }
            match delivery {
                None => {}
                Some(Delivery::Chunk(chunk)) => {
                    let (index, mut chunk) = (self.index(run, &chunk)?, chunk);
                    let documents = chunk.batch.len() as u64;
                    let commit = run.write(&index, &mut chunk.batch, documents, out)?;
                    committed.added += documents - chunk.removals;
                    committed.removed += chunk.removals;
                    committed.through = chunk.last.or(committed.through.take());
                    if acknowledges && !out.look.is_json {
                        let (documents, sequence) =
                            (counted(documents, "document"), commit.sequence);
                        let line = format!("committed {documents} at sequence {sequence}");
                        run.print(out, |out| out.line(line));
                    }
                }
                Some(Delivery::End(tally)) => {
                    let tally = tally?;
                    let snapshot = self.index(run, &Chunk::default())?.snapshot();
                    if committed.added > 0 {
                        warn_of_mixed_types(&snapshot, &progress);
                    }
                    return Ok(tally);
                }
            }
        }
    }

    fn index(&self, run: &mut Run<'_>, first: &Chunk) -> Result<Index> {
        let mut options = self.creation.options();
        if let Some(language) = self.creation.language.or(first.language) {
            options = options.language(language);
        }
        run.open(&self.dir, options)
    }
}

/// A number that some records spell as a string is text there, and a filter passes it by.
fn warn_of_mixed_types(snapshot: &Snapshot, progress: &Progress) {
    let attributes = snapshot.attribute_names().unwrap_or_default();
    if attributes.is_empty() {
        return;
    }
    let fields = snapshot.field_names().unwrap_or_default();
    if let Some(name) = fields.iter().find(|name| attributes.contains(name)) {
        progress.say(format_args!(
            "warning: \"{name}\" is text in some documents and an attribute in others, and a \
             filter tests only the latter; --text or --attribute makes it one kind"
        ));
    }
}
