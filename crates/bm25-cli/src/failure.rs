//! Why a command did not succeed, and the exit status for it.

use std::io;
use std::path::PathBuf;

use bm25_wal::{DocId, IndexError, MutationError};

use crate::input::{Place, Problem};
use crate::print::safe::Safe;
use crate::print::{self, counted};

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Index(#[from] bm25_wal::Error),
    #[error(transparent)]
    Write(#[from] Box<MutationError>),
    #[error("{place}: {problem}")]
    Input { place: Place, problem: Problem },
    #[error("{place}: {cause}")]
    InQuery { place: Place, cause: Box<Failure> },
    #[error("\"{0}\" is not a text field of any document: `bm25 stats` lists the fields")]
    NoField(String),
    #[error("cannot write to standard output: {0}")]
    Output(io::Error),
    #[error("cannot start a thread or watch for signals: {0}")]
    System(io::Error),
    #[error("interrupted")]
    Interrupted,
    #[error("unexpected argument '{0}': to search for it, put `--` before the query")]
    UnknownOption(String),
    #[error("invalid {what}: {problem}")]
    Syntax {
        what: &'static str,
        expression: String,
        offset: usize,
        problem: &'static str,
    },
    #[error("invalid option: {0}")]
    Parameter(IndexError),
    #[error("there is no document with the id \"{0}\"")]
    NoDocument(DocId),
    #[error("the index stores no text, so a copy would have none: `--bare` prints what it keeps")]
    NoStoredText,
    #[error("a TREC run cannot hold the id \"{0}\", which is empty or has white space: use --json")]
    NotTrec(String),
    #[error("{} does not hold the output of --print-statistics: {cause}", path.display())]
    Statistics {
        path: PathBuf,
        cause: serde_json::Error,
    },
    #[error("the shard {} has another language than the first", .0.display())]
    UnlikeShards(PathBuf),
    #[error("the batch is over the limit of 1 GiB: choose a size with --batch")]
    BatchTooLarge,
    #[error("found {}: restore a backup, or run `bm25 repair`", counted(*.0, "damaged part"))]
    Damage(u64),
    /// A run of writes that ended early, with what it had committed.
    #[error("{cause} ({account})")]
    Stopped {
        cause: Box<Failure>,
        has_commits: bool,
        account: String,
    },
}

impl From<IndexError> for Failure {
    fn from(error: IndexError) -> Self {
        Self::Index(error.into())
    }
}

impl Failure {
    /// Turns a parser's error into one that points at the place.
    pub(crate) fn in_expression(what: &'static str, expression: &str, error: IndexError) -> Self {
        match error {
            IndexError::Syntax { offset, problem } => Self::Syntax {
                what,
                expression: expression.into(),
                offset,
                problem,
            },
            other => other.into(),
        }
    }

    pub(crate) fn status(&self) -> u8 {
        match self {
            Self::UnknownOption(_) | Self::Syntax { .. } | Self::Parameter(_) => 2,
            Self::Write(error) => match **error {
                MutationError::ConfirmedFailure { .. } => 1,
                MutationError::Indeterminate { .. } => 3,
                MutationError::RefreshIncomplete { .. } => 4,
            },
            Self::Stopped {
                cause, has_commits, ..
            } => match cause.status() {
                1 | 2 if *has_commits => 5,
                status => status,
            },
            _ => 1,
        }
    }

    /// Whether the reader of the output has all that it wanted, as with `| head`.
    pub(crate) fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe)
    }

    pub(crate) fn report(&self) {
        print::say(format_args!("error: {self}"));
        let cause = match self {
            Self::Stopped { cause, .. } => cause,
            cause => cause,
        };
        match cause {
            Self::Syntax {
                expression, offset, ..
            } => point_at(expression, *offset),
            Self::Index(bm25_wal::Error::NoIndex { .. }) => print::say("`bm25 add` makes one"),
            Self::Index(bm25_wal::Error::SnapshotBesideLog { .. }) => {
                print::say("--ignore-snapshot imports the log all the same");
            }
            Self::Index(bm25_wal::Error::Index(IndexError::UnknownAttribute { .. })) => print::say(
                "`bm25 stats` lists the attributes, and `bm25 add --attribute NAME` makes one of a string",
            ),
            Self::Index(error) if error.io_kind() == Some(io::ErrorKind::NotADirectory) => {
                print::say("an index is a folder, and is named first: `bm25 add notes.idx FILE`");
            }
            // `check` and `repair` work on an index, and can do nothing for a VelesDB log.
            Self::Index(bm25_wal::Error::MalformedBareLog { .. }) => {}
            Self::Index(error) if error.is_damage() => {
                print::say("`bm25 check` lists the damage, and `bm25 repair` salvages the rest");
            }
            _ => {}
        }
    }
}

fn point_at(expression: &str, offset: usize) {
    const CONTEXT_BYTES: usize = 40;
    let offset = expression.floor_char_boundary(offset);
    let start = expression.floor_char_boundary(offset.saturating_sub(CONTEXT_BYTES));
    let end = expression.floor_char_boundary(offset + CONTEXT_BYTES);
    let columns = print::width(&Safe(&expression[start..offset]).to_string());
    print::say(format_args!("  {}", &expression[start..end]));
    print::say(format_args!("  {:columns$}^", ""));
}
