//! The command line. The larger commands keep their options beside their code.

use std::io::Write;
use std::path::PathBuf;

use bm25_wal::{Language, Token};
use clap::error::ContextValue;
use clap::{ArgAction, ColorChoice, Parser, Subcommand};

use crate::add::Add;
use crate::print::safe::Safe;
use crate::remove::Remove;
use crate::search::SearchArgs;
use crate::write::Creation;

const AFTER_HELP: &str = "\
Examples:
  bm25 add notes.idx ~/notes                 index a folder, or bring it up to date
  bm25 add books.idx books.csv               index records: JSON Lines, JSON, CSV, TSV
  bm25 search notes.idx \"what's a quick fox?\"
  bm25 search books.idx whale --filter 'year < 1900' --json
  bm25 export books.idx | bm25 add copy.idx

Exit status:
  0  success, also when nothing is found
  1  confirmed failure, with nothing committed, or any other error
  2  usage
  3  indeterminate: `bm25 resolve` tells whether the last batch was committed
  4  committed, but the --on-commit command failed
  5  stopped after committing some batches";

/// Index files and folders, and search them, ranked by BM25
#[derive(Parser)]
#[command(name = "bm25", version, after_help = AFTER_HELP, max_term_width = 100)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,

    /// Print one JSON object a line
    #[arg(long, global = true, help_heading = "Global options")]
    pub(crate) json: bool,

    /// When to use colour; auto heeds NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    #[arg(help_heading = "Global options")]
    pub(crate) color: ColorChoice,

    /// Print the index's events on standard error; repeat for more
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "Global options")]
    pub(crate) verbose: u8,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Add or replace documents from files, folders or standard input
    Add(Box<Add>),
    /// Remove documents by id or by filter, in one atomic batch
    Remove(Box<Remove>),
    /// Print the best documents for a query
    Search(Box<SearchArgs>),
    /// Print documents by id, as JSON that `add` reads
    Get {
        /// The index
        dir: PathBuf,
        /// The ids
        #[arg(value_name = "ID", required = true, allow_negative_numbers = true)]
        ids: Vec<String>,
    },
    /// Print every document, as JSON that `add` makes an equal index from
    Export {
        /// The index
        dir: PathBuf,
        /// Print only ids and the members that the index keeps, without "_bm25"
        #[arg(long)]
        bare: bool,
    },
    /// Print the size and the settings of an index
    Stats {
        /// The index
        dir: PathBuf,
    },
    /// Tell whether the write with a token was committed
    Resolve {
        /// The index
        dir: PathBuf,
        /// A token that was given to a write, or printed by one
        #[arg(allow_hyphen_values = true)]
        token: Token,
    },
    /// Move the log's entries into a segment, so that the next open replays none
    Checkpoint {
        /// The index
        dir: PathBuf,
        /// Also forget the tokens of writes up to this sequence number
        #[arg(long, value_name = "SEQUENCE")]
        forget_tokens_through: Option<u64>,
    },
    /// Merge the index into one segment, and free the space of removed documents
    Compact {
        /// The index
        dir: PathBuf,
    },
    /// Verify every byte, change nothing, and exit with 1 on damage
    Check {
        /// The index
        dir: PathBuf,
    },
    /// Salvage a damaged index, keeping the damaged files, and say what was lost
    Repair {
        /// The index
        dir: PathBuf,
        /// The index's language, for when the manifest that recorded it is lost
        #[arg(long, value_name = "L")]
        language: Option<Language>,
    },
    /// Print the entries that are in the log, with sequence numbers and offsets
    Log {
        /// The index
        dir: PathBuf,
    },
    /// Make a consistent copy of an index, even while it is written to
    Backup {
        /// The index
        dir: PathBuf,
        /// A new or empty folder
        to: PathBuf,
    },
    /// Apply the entries of a VelesDB bm25.wal file
    ImportVelesdb {
        /// The index, which is created if absent
        dir: PathBuf,
        /// The bm25.wal file
        file: PathBuf,
        /// Go on although a bm25.snapshot shows that the file lacks older documents
        #[arg(long)]
        ignore_snapshot: bool,
        #[command(flatten)]
        creation: Creation,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
}

impl Arguments {
    /// Reads the process's arguments, or ends it.
    pub(crate) fn read() -> Self {
        let mut arguments: Vec<_> = std::env::args_os().collect();
        // A query may begin with a hyphen, so the parser would take `-k5` for one.
        let of_search = (arguments.iter_mut())
            .skip_while(|argument| *argument != "search")
            .take_while(|argument| *argument != "--");
        for argument in of_search {
            let count = argument.to_str().and_then(|text| text.strip_prefix("-k"));
            if let Some(Ok(count)) = count.map(|k| k.trim_start_matches('=').parse::<usize>()) {
                *argument = format!("--limit={count}").into();
            }
        }
        Self::try_parse_from(arguments).unwrap_or_else(|error| exit(error))
    }
}

/// Ends the process with help, or with a usage error whose quotations are safe to print.
fn exit(mut error: clap::Error) -> ! {
    if !error.use_stderr() {
        error.exit();
    }
    let quoted: Vec<_> = (error.context())
        .filter_map(|(kind, value)| match value {
            ContextValue::String(text) => Some((kind, Safe(text).to_string())),
            _ => None,
        })
        .collect();
    for (kind, text) in quoted {
        error.insert(kind, ContextValue::String(text));
    }
    for line in error.render().to_string().lines() {
        let _ = writeln!(std::io::stderr(), "{}", Safe(line));
    }
    std::process::exit(error.exit_code())
}
