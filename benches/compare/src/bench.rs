//! What every row is given: the options, the corpus, folders, compacted indexes and the report.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use crate::corpus::{Corpus, Passage};
use crate::engine::{Layout, ours, tantivy};
use crate::measure::{Contender, interleave};
use crate::options::Options;
use crate::queries::Draw;
use crate::report::{Figure, Line, Report};

/// Not the system's temporary folder: that is often in memory, where a sync costs nothing.
const DEFAULT_WORK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../target");

pub struct Bench {
    pub options: Options,
    pub corpus: Corpus,
    pub report: Report,
    temporary: TempDir,
    built: RefCell<HashSet<PathBuf>>,
}

/// The same documents in each engine, merged to one segment.
pub struct Pair {
    pub ours: bm25_wal::Index,
    pub our_folder: PathBuf,
    /// `None` when the peers are left out.
    pub tantivy: Option<tantivy::Reader>,
}

impl Bench {
    pub fn new(options: Options) -> Result<Self> {
        let work = options.work.as_deref().unwrap_or(Path::new(DEFAULT_WORK));
        fs::create_dir_all(work)?;
        Ok(Self {
            corpus: Corpus::load(&options)?,
            report: Report::default(),
            temporary: tempfile::tempdir_in(work.canonicalize()?)?,
            built: RefCell::default(),
            options,
        })
    }

    /// Whether `row` of `group` is to run.
    pub fn wants(&self, group: &str, row: &str) -> bool {
        self.options.only.is_empty() || self.names(group) || self.names(row)
    }

    pub fn names(&self, name: &str) -> bool {
        self.options.only.iter().any(|only| only == name)
    }

    /// Ours and then the peers, unless they are left out.
    pub fn entrants<T>(&self, ours: T, peers: impl IntoIterator<Item = T>) -> Vec<T> {
        let peers = peers.into_iter().filter(|_| !self.options.ours_only);
        [ours].into_iter().chain(peers).collect()
    }

    pub fn folder(&self) -> &Path {
        self.temporary.path()
    }

    /// An empty folder on the disk under test.
    pub fn scratch(&self) -> Result<TempDir> {
        Ok(tempfile::tempdir_in(self.folder())?)
    }

    pub fn draw<'a>(&self, corpus: &'a Corpus, row: &str) -> Draw<'a> {
        Draw::new(corpus, self.options.seed, row)
    }

    /// The passages in each batch of our bulk loads.
    pub fn bulk_batch(&self) -> usize {
        self.corpus.passages_in(self.options.batch_bytes)
    }

    /// Times `cases` cases. The first contender is ours.
    pub fn race(
        &self,
        row: &str,
        work: &str,
        cases: usize,
        contenders: &[Contender],
    ) -> Result<Line> {
        let samples = interleave(contenders, cases, self.options.seconds)?;
        let figures = contenders
            .iter()
            .zip(&samples)
            .map(|(it, samples)| (it.name, samples.into()));
        Ok(Line::new(row, work, Figure::from(&samples[0])).peers(figures.skip(1)))
    }

    pub fn pair(&self, corpus: &Corpus, layout: Layout) -> Result<Pair> {
        self.pair_of(
            &format!("{:08x}-{layout:?}", corpus.fingerprint),
            &corpus.passages,
            layout,
        )
    }

    /// `name` must identify the passages and the layout.
    pub fn pair_of(&self, name: &str, passages: &[Passage], layout: Layout) -> Result<Pair> {
        let our_folder =
            self.index(&format!("ours-{name}"), self.options.reuse_ours, |folder| {
                ours::build(folder, layout, passages, self.bulk_batch())
            })?;
        let build = |folder: &Path| tantivy::build(folder, layout, passages);
        let open = || {
            tantivy::Reader::open(
                &self.index(&format!("tantivy-{name}"), true, build)?,
                layout,
            )
        };
        Ok(Pair {
            ours: bm25_wal::Index::open_read_only(&our_folder)?,
            our_folder,
            tantivy: (!self.options.ours_only).then(open).transpose()?,
        })
    }

    fn index(
        &self,
        name: &str,
        reuse: bool,
        build: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let folder = self
            .options
            .work
            .as_deref()
            .unwrap_or(self.folder())
            .join(name);
        let first_use = self.built.borrow_mut().insert(folder.clone());
        if first_use && !reuse && folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        if !folder.exists() {
            // Renamed into place when whole, so that an interrupted build is never reused.
            let unfinished = self.scratch()?;
            build(unfinished.path())?;
            fs::rename(unfinished.keep(), &folder)?;
        }
        Ok(folder)
    }
}
