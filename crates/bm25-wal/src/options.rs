//! How an index is opened.

use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::time::Duration;

use bm25_core::{Analyzer, Bm25, Language, Settings};
use refresh::Retry;

use crate::format::manifest::Identity;
use crate::{Error, Result};

/// Past this, the log append and the checkpoints set the pace, not analysis.
const MOST_DEFAULT_THREADS: usize = 8;

/// Where checkpoints and merges run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Maintenance {
    /// On three threads of the index's own, each started when it is first needed.
    #[default]
    Background,
    /// At the end of the call that made them due, so that the same calls always cause the same
    /// I/O. Only a [deadline](crate::Batch::deadline) or [`Options::threads`] starts a thread, and
    /// a deadline does not cut this work short.
    Inline,
}

/// How to open an index. The defaults are those of [`Index::open`](crate::Index::open).
///
/// ```
/// use bm25_wal::{Index, Language};
///
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path();
/// let index = Index::options().language(Language::English).open(path)?;
/// index.add_document(1, "running foxes")?;
/// assert_eq!(index.count("fox")?, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    analyzer: Option<Analyzer>,
    store_text: Option<bool>,
    threads: Option<usize>,
    pub(crate) bm25: Bm25,
    pub(crate) create: bool,
    pub(crate) read_only: bool,
    pub(crate) lock_wait: Duration,
    pub(crate) checkpoint_bytes: u64,
    pub(crate) checkpoint_on_close: bool,
    pub(crate) queue_limit: usize,
    pub(crate) token_window: u64,
    pub(crate) maintenance: Maintenance,
    pub(crate) refresh_retry: Retry,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            analyzer: None,
            store_text: None,
            threads: None,
            bm25: Bm25::default(),
            create: true,
            read_only: false,
            lock_wait: Duration::from_secs(2),
            checkpoint_bytes: 8 << 20,
            checkpoint_on_close: true,
            queue_limit: 1024,
            token_window: 250_000,
            maintenance: Maintenance::default(),
            refresh_retry: Retry::default(),
        }
    }
}

impl Options {
    /// Stems, and knows the stop words of, this language. See [`analyzer`](Self::analyzer).
    pub fn language(self, language: Language) -> Self {
        self.analyzer(Analyzer::for_language(language))
    }

    /// How text becomes terms. It is fixed at creation and remembered: a built-in analyser need
    /// not be given again, and giving a different one is an error.
    pub fn analyzer(mut self, analyzer: Analyzer) -> Self {
        self.analyzer = Some(analyzer);
        self
    }

    /// Whether segments keep the text, as they do by default. It is fixed at creation and
    /// remembered. Either way, the log holds the text until the next checkpoint.
    pub fn store_text(mut self, store_text: bool) -> Self {
        self.store_text = Some(store_text);
        self
    }

    /// The k1 and b of searches that do not set their own. They are not stored.
    pub fn bm25(mut self, bm25: Bm25) -> Self {
        self.bm25 = bm25;
        self
    }

    /// Whether an absent index is created, as it is by default, or is an [`Error::NoIndex`].
    pub fn create(mut self, create: bool) -> Self {
        self.create = create;
        self
    }

    /// Opens as [`Index::open_read_only`](crate::Index::open_read_only) does.
    pub fn read_only(mut self, read_only: bool) -> Self {
        self.read_only = read_only;
        self
    }

    /// How long to wait for another writer to go before [`Error::Locked`]. The default is 2 s.
    pub fn lock_wait(mut self, wait: Duration) -> Self {
        self.lock_wait = wait;
        self
    }

    /// The most threads that analyse one large batch, or replay the log. The default is one for
    /// each core up to 8, or just the caller's under [`Maintenance::Inline`].
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads.max(1));
        self
    }

    /// How much log starts a checkpoint. The default is 8 MiB, and each entry counts for 32 bytes
    /// more than its size. At twice as much, writes wait for the checkpoint, so this bounds both
    /// the memory for writing and the time to recover.
    pub fn checkpoint_bytes(mut self, size_bytes: u64) -> Self {
        self.checkpoint_bytes = size_bytes.max(1);
        self
    }

    /// Whether closing checkpoints, as it does by default, so that the next open replays nothing.
    pub fn checkpoint_on_close(mut self, checkpoint: bool) -> Self {
        self.checkpoint_on_close = checkpoint;
        self
    }

    /// The most writes that wait for the log before [`Error::QueueFull`]. The default is 1,024.
    pub fn queue_limit(mut self, writes: usize) -> Self {
        self.queue_limit = writes.max(1);
        self
    }

    /// For at least how many commits a generated token can be resolved. The default is 250,000.
    /// Each takes 37 bytes of disk.
    pub fn token_window(mut self, commits: u64) -> Self {
        self.token_window = commits;
        self
    }

    /// Where checkpoints and merges run.
    pub fn maintenance(mut self, maintenance: Maintenance) -> Self {
        self.maintenance = maintenance;
        self
    }

    /// How often a failing invalidator is tried. The default is 3 times with no back-off.
    pub fn refresh_retry(mut self, retry: Retry) -> Self {
        self.refresh_retry = retry;
        self
    }

    /// Counting the cores reads several files, so it waits until a batch is large enough to care.
    pub(crate) fn analysis_threads(&self) -> usize {
        static CORES: OnceLock<usize> = OnceLock::new();
        let count_cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.threads.unwrap_or_else(|| match self.maintenance {
            Maintenance::Background => MOST_DEFAULT_THREADS.min(*CORES.get_or_init(count_cores)),
            Maintenance::Inline => 1,
        })
    }

    pub(crate) fn new_identity(&self, index_id: u64) -> Identity {
        Identity {
            index_id,
            store_text: self.store_text.unwrap_or(true),
            analyzer: self.analyzer.clone().unwrap_or_default().identity(),
        }
    }

    /// The settings of an existing index, provided that these options agree with them.
    pub(crate) fn settings_for(&self, stored: &Identity) -> Result<Settings> {
        let analyzer = self.analyzer.clone();
        let analyzer = analyzer.or_else(|| Analyzer::from_identity(&stored.analyzer));
        let analyzer = analyzer.ok_or_else(|| Error::AnalyzerNeeded {
            identity: stored.analyzer.clone(),
        })?;
        let store_text = self.store_text.unwrap_or(stored.store_text);
        require_same("the analyser", &stored.analyzer, &analyzer.identity())?;
        require_same("store_text", &stored.store_text, &store_text)?;
        Ok(Settings {
            analyzer,
            store_text,
        })
    }
}

fn require_same<T: PartialEq + ToString>(
    setting: &'static str,
    stored: &T,
    requested: &T,
) -> Result<()> {
    if stored == requested {
        return Ok(());
    }
    Err(Error::SettingsMismatch {
        setting,
        stored: stored.to_string(),
        requested: requested.to_string(),
    })
}
