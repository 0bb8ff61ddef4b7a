//! The options of the commands that write.

use std::time::Duration;

use bm25_wal::{Index, Language, Options, Token};

#[derive(clap::Args)]
#[command(next_help_heading = "Committing")]
pub(crate) struct WriteArgs {
    /// Name the write, so that running it again applies it at most once
    #[arg(long, value_name = "T")]
    pub(crate) token: Option<Token>,

    /// Write only if the index is still at this sequence number
    #[arg(long, value_name = "N")]
    pub(super) if_sequence: Option<u64>,

    /// Run a shell command after each commit, with the changed ids on its standard input
    #[arg(long, value_name = "COMMAND")]
    pub(super) on_commit: Option<String>,

    /// Give up on a batch after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(super) timeout: Option<Duration>,

    /// How long to wait for another writer to finish
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "2")]
    pub(super) wait: Duration,
}

/// What is fixed when an index is created.
#[derive(clap::Args)]
#[command(next_help_heading = "A new index")]
pub(crate) struct Creation {
    /// Stem words and know the stop words of a language, such as english
    #[arg(long, value_name = "L")]
    pub(crate) language: Option<Language>,

    /// Keep no copy of the text: a smaller index, without snippets or export
    #[arg(long)]
    no_store: bool,
}

impl Creation {
    pub(crate) fn options(&self) -> Options {
        let mut options = Index::options();
        if let Some(language) = self.language {
            options = options.language(language);
        }
        if self.no_store {
            options = options.store_text(false);
        }
        options
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    (text.parse().ok())
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds, such as 2 or 0.5")
}
