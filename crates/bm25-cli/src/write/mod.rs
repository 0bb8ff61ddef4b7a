//! What `add` and `remove` share: options, acknowledgements and the account of a run.

mod hook;
mod options;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use bm25_wal::{Batch, Commit, Index, MutationError, Options, Token};
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::out::{Out, json_line};
use crate::print::{self, counted};

pub(crate) use options::{Creation, WriteArgs};

/// The line of JSON that ends a batch.
#[derive(Default, Serialize)]
struct Acknowledgement {
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<u64>,
    documents: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    repeated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// A run of batches, written one after another.
pub(crate) struct Run<'a> {
    args: &'a WriteArgs,
    index: Option<Index>,
    /// Whether batch n's token is `T/n`.
    numbers_tokens: bool,
    pub(crate) batches: u64,
    /// Batches that an earlier run had committed under the same token.
    pub(crate) repeated_batches: u64,
    sequence: Option<u64>,
    unrefreshed: Option<MutationError>,
    /// Whether the batch that ended the run has had its line.
    has_failed: bool,
    output_failure: Option<Failure>,
}

impl<'a> Run<'a> {
    pub(crate) fn new(args: &'a WriteArgs, numbers_tokens: bool) -> Self {
        Self {
            args,
            index: None,
            numbers_tokens,
            batches: 0,
            repeated_batches: 0,
            sequence: None,
            unrefreshed: None,
            has_failed: false,
            output_failure: None,
        }
    }

    /// The index, which the first call opens.
    pub(crate) fn open(&mut self, dir: &Path, options: Options) -> Result<Index> {
        if let Some(index) = &self.index {
            return Ok(index.clone());
        }
        let index = open_for_writing(dir, options.lock_wait(self.args.wait))?;
        if let Some(command) = self.args.on_commit.clone() {
            index.add_invalidator(move |change: &bm25_wal::Invalidation| {
                Ok(hook::run(&command, change)?)
            });
        }
        Ok(self.index.insert(index).clone())
    }

    /// Writes a batch and, with `--json`, acknowledges it. A failed hook does not end the run.
    pub(crate) fn write(
        &mut self,
        index: &Index,
        batch: &mut Batch,
        documents: u64,
        out: &mut Out,
    ) -> Result<Commit> {
        let token = self.next_token()?;
        if let Some(token) = &token {
            batch.token(token.clone());
        }
        if let Some(deadline) = self
            .args
            .timeout
            .and_then(|time| Instant::now().checked_add(time))
        {
            batch.deadline(deadline);
        }
        if let Some(first) = self.args.if_sequence {
            batch.only_at_sequence(self.sequence.unwrap_or(first));
        }
        let written = index.write(batch);
        let (commit, error) = match &written {
            Ok(commit) => (Some(commit), None),
            Err(error) => (error.commit(), Some(error)),
        };
        let token = (commit.map(|commit| &commit.token))
            .or(error.and_then(MutationError::token))
            .or(token.as_ref());
        let is_absent = error.is_some_and(MutationError::is_safe_to_retry);
        let line = Acknowledgement {
            outcome: error.map_or("success", |error| error.outcome().as_str()),
            sequence: commit.map(|commit| commit.sequence),
            documents: if is_absent {
                0
            } else {
                documents + commit.map_or(0, |c| c.removed_by_filter)
            },
            token: token.map(Token::to_string),
            repeated: commit.is_some_and(|commit| commit.repeated),
            error: error.map(MutationError::to_string),
        };
        self.acknowledge(&line, out);
        let commit = match written {
            Ok(commit) => commit,
            Err(error) => {
                let Some(commit) = error.commit().cloned() else {
                    self.has_failed = true;
                    return Err(Box::new(error).into());
                };
                self.unrefreshed = Some(error);
                commit
            }
        };
        self.batches += 1;
        self.repeated_batches += u64::from(commit.repeated);
        self.sequence = Some(commit.sequence);
        Ok(commit)
    }

    fn next_token(&self) -> Result<Option<Token>> {
        Ok(match &self.args.token {
            Some(token) if self.numbers_tokens => Some(numbered_token(token, self.batches + 1)?),
            token => token.clone(),
        })
    }

    fn acknowledge(&mut self, line: &Acknowledgement, out: &mut Out) {
        if out.look.is_json {
            self.print(out, |out| out.text(&json_line(line)?));
        }
    }

    /// Prints at once. Output is a by-product of writing, so losing it does not end the run.
    pub(crate) fn print(&mut self, out: &mut Out, print: impl FnOnce(&mut Out) -> Result) {
        if self.output_failure.is_none() {
            self.output_failure = print(out).and_then(|()| out.flush()).err();
        }
    }

    /// Closes the index. A failure gains an account of what was `committed` before it.
    pub(crate) fn finish(
        mut self,
        dir: &Path,
        ended: Result,
        committed: &str,
        out: &mut Out,
    ) -> Result {
        if let Err(failure) = &ended
            && !self.has_failed
        {
            let line = Acknowledgement {
                outcome: "confirmed_failure",
                token: self
                    .next_token()
                    .ok()
                    .flatten()
                    .map(|token| token.to_string()),
                error: Some(failure.to_string()),
                ..Acknowledgement::default()
            };
            self.acknowledge(&line, out);
        }
        let closed = self.index.take().map_or(Ok(()), |index| index.close());
        let so_far = match self.sequence {
            None => "nothing was committed".into(),
            Some(sequence) => {
                let batches = counted(self.batches, "batch");
                format!("committed {batches}, up to sequence {sequence}: {committed}")
            }
        };
        let (cause, account) = match ended {
            Err(Failure::Write(error)) if let Some(token) = error.token().cloned() => {
                let account = format!(
                    "the last batch may or may not be committed, and `{}` tells which; before it, {so_far}",
                    resolve_command(dir, &token)
                );
                (Failure::Write(error), account)
            }
            Err(cause) if matches!(&cause, Failure::Input { place, problem } if place.line > 0 && !problem.is_fatal()) => {
                (
                    cause,
                    format!("{so_far}; --skip-bad passes over bad records"),
                )
            }
            Err(cause @ Failure::Write(_)) if self.batches == 0 => return Err(cause),
            Err(cause) => (cause, so_far),
            Ok(()) => {
                let unrefreshed = self.unrefreshed.map(|error| Box::new(error).into());
                let unprinted = self
                    .output_failure
                    .filter(|failure| !failure.is_closed_pipe());
                let Some(cause) = unrefreshed
                    .or(closed.err().map(Failure::from))
                    .or(unprinted)
                else {
                    return Ok(());
                };
                (cause, format!("every write was made; {so_far}"))
            }
        };
        Err(Failure::Stopped {
            cause: Box::new(cause),
            has_commits: self.batches > 0,
            account,
        })
    }
}

/// A command to paste into a shell.
fn resolve_command(dir: &Path, token: &Token) -> String {
    let words = ["bm25", "resolve", &dir.to_string_lossy(), token.as_str()];
    // Only a NUL cannot be quoted, and no argument holds one.
    shlex::try_join(words).unwrap_or_default()
}

/// The token of batch `number` in a run that has both `--token` and `--batch`.
pub(crate) fn numbered_token(run: &Token, number: u64) -> bm25_wal::Result<Token> {
    Token::new(&format!("{run}/{number}"))
}

/// Opens the index as its writer, and says what recovery had to leave behind.
pub(crate) fn open_for_writing(dir: &Path, options: Options) -> Result<Index> {
    // A file-size limit would otherwise kill the process before it could report an outcome.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())
        .map_err(Failure::System)?;
    let index = options.open(dir)?;
    let recovery = index.recovery();
    if recovery.cut_bytes > 0 {
        let bytes = counted(recovery.cut_bytes, "byte");
        print::say(format_args!(
            "recovered: cut {bytes} of what looks like a write that a crash interrupted"
        ));
    }
    for skipped in &recovery.skipped {
        print::say(format_args!("recovered: skipped an entry at {skipped}"));
    }
    Ok(index)
}

/// A flag that Ctrl-C and SIGTERM set. A second signal ends the process at once.
pub(crate) fn watch_for_interrupt() -> Result<Arc<AtomicBool>> {
    use signal_hook::{consts, flag};
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in [consts::SIGINT, consts::SIGTERM] {
        flag::register_conditional_default(signal, interrupted.clone())
            .and_then(|_| flag::register(signal, interrupted.clone()))
            .map_err(Failure::System)?;
    }
    Ok(interrupted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advised_command_keeps_its_arguments_whole() {
        let token = Token::new("May's import; $HOME").unwrap();
        let words = shlex::split(&resolve_command(Path::new("my notes"), &token));
        assert_eq!(
            words.unwrap(),
            ["bm25", "resolve", "my notes", token.as_str()]
        );
    }
}
