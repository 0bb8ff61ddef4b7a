//! The progress bar, which exists only on a terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};

use super::source::Source;
use crate::input::folder::Walk;
use crate::print;

const WITH_TOTAL: &str = "{wide_bar} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left";
const WITHOUT_TOTAL: &str = "{spinner} {bytes}, {bytes_per_sec}";

/// Counts the bytes read from the input files.
#[derive(Clone)]
pub(super) struct Progress(ProgressBar);

pub(super) struct ClearOnDrop(ProgressBar);

impl Drop for ClearOnDrop {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

impl Progress {
    pub(super) fn start(is_wanted: bool, sources: &[Source], walk: &Walk, index: &Path) -> Self {
        if !is_wanted || !io::stderr().is_terminal() {
            return Self(ProgressBar::hidden());
        }
        let size_bytes = |source: &Source| match source {
            Source::StandardInput | Source::Pipe(_) => None,
            Source::File { size_bytes, .. } => Some(*size_bytes),
            Source::Folder(folder) => {
                let files = walk.files(folder, index).flatten();
                Some(
                    files
                        .flat_map(|file| file.metadata())
                        .map(|file| file.len())
                        .sum(),
                )
            }
        };
        let (bar, template) = match sources.iter().map(size_bytes).sum() {
            Some(total_bytes) => (ProgressBar::new(total_bytes), WITH_TOTAL),
            None => (ProgressBar::no_length(), WITHOUT_TOTAL),
        };
        let style = ProgressStyle::with_template(template);
        Self(bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
    }

    pub(super) fn clear_on_drop(&self) -> ClearOnDrop {
        ClearOnDrop(self.0.clone())
    }

    pub(super) fn watch(&self, reader: impl Read + Send + 'static) -> impl Read + Send + 'static {
        self.0.wrap_read(reader)
    }

    pub(super) fn say(&self, line: impl Display) {
        self.0.suspend(|| print::say(line));
    }
}
