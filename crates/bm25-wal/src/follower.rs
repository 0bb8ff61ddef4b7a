//! A read-only handle: it follows the files of a writer that may be in another process.

use std::sync::Arc;

use bm25_core::raw::Pace;

use crate::format::manifest::Manifest;
use crate::invalidation::Advance;
use crate::store::catalog::Catalog;
use crate::store::contents::{Contents, choose_memory_merge};
use crate::store::directory::{Directory, expected_log};
use crate::store::image::Image;
use crate::store::replay::{Replay, Replayed};
use crate::store::tokens::Committed;
use crate::store::view::View;
use crate::sync::{Mutex, lock};
use crate::{Options, Result, Uncertainty};

pub(crate) struct Follower {
    directory: Directory,
    options: Options,
    pub(crate) view: Arc<View>,
    position: Mutex<Position>,
}

struct Position {
    catalog: Catalog,
    contents: Contents,
    /// `None` after an error, when `contents` may lack batches that the reader has passed.
    log: Option<wal_framing::Reader>,
}

impl Position {
    fn load(
        directory: &Directory,
        options: &Options,
        previous: Option<&Catalog>,
        shown: Option<u64>,
    ) -> Result<(Self, Committed, Replayed)> {
        directory.read_consistently(|| {
            let manifest = directory.read_manifest()?;
            let tokens = Committed::load(directory, &manifest.tokens)?;
            let mut log = directory.log.read(expected_log(&manifest))?;
            let (catalog, mut contents) = Catalog::load(directory, manifest, options, previous)?;
            let replayed = read_on(&mut log, &mut contents, options, shown)?;
            let log = Some(log);
            Ok((
                Self {
                    catalog,
                    contents,
                    log,
                },
                tokens,
                replayed,
            ))
        })
    }
}

fn read_on(
    log: &mut wal_framing::Reader,
    contents: &mut Contents,
    options: &Options,
    shown: Option<u64>,
) -> Result<Replayed> {
    let mut replay = Replay::new(contents, options, shown);
    while let Some(frame) = log.next_frame()? {
        replay.feed(&frame)?;
    }
    let mut replayed = replay.finish()?;
    replayed.durable_through = log.report().synced_through;
    Ok(replayed)
}

/// Whether all that was shown is a checkpoint which both manifests hold.
fn is_same_checkpoint(old: &Manifest, new: &Manifest, shown: u64) -> bool {
    old.sequence == shown && new.sequence == shown && old.segments == new.segments
}

impl Follower {
    pub(crate) fn open(directory: Directory, options: Options) -> Result<Self> {
        directory.require_index()?;
        let (position, tokens, replayed) = Position::load(&directory, &options, None, None)?;
        let view = View::new(&position.contents, &options, directory.storage.random_u64());
        view.restart(
            &position.contents,
            tokens,
            &replayed,
            Some(Uncertainty::ReadOnly),
        );
        Ok(Self {
            position: Mutex::new(position),
            directory,
            options,
            view,
        })
    }

    pub(crate) fn catch_up(&self) -> Result<u64> {
        let advance = self.advance(&mut lock(&self.position))?;
        let sequence = advance.sequence;
        self.view.invalidators.run_for(advance)?;
        Ok(sequence)
    }

    fn advance(&self, position: &mut Position) -> Result<Advance> {
        let shown = self.view.sequence();
        let is_same_manifest =
            self.directory.read_stamp()? == Some(position.catalog.manifest.stamp());
        let followed = position.log.take().filter(|_| is_same_manifest);
        // Whatever goes wrong here, loading afresh either gets past it or reports it.
        if let Some(advance) = followed.and_then(|log| self.follow(position, log, shown).ok()) {
            return Ok(advance);
        }
        let (fresh, tokens, replayed) = Position::load(
            &self.directory,
            &self.options,
            Some(&position.catalog),
            Some(shown),
        )?;
        let (old, new) = (&position.catalog.manifest, &fresh.catalog.manifest);
        let is_continuation = new.continues(old)
            && (is_same_checkpoint(old, new, shown)
                || self.still_stands(shown, &tokens, &replayed));
        *position = fresh;
        self.view.restart(
            &position.contents,
            tokens,
            &replayed,
            Some(Uncertainty::ReadOnly),
        );
        let mut advance = replayed.advance_from(shown, &position.contents);
        advance.ids = advance.ids.filter(|_| is_continuation);
        Ok(advance)
    }

    /// Whether the last batch shown is known to be in a fresh load too. A recovery may have denied
    /// it, or a backup been restored, and its sequence number given to another.
    fn still_stands(&self, shown: u64, tokens: &Committed, replayed: &Replayed) -> bool {
        let last = self.view.ledger().committed.recent_at(shown);
        last.is_some_and(|record| {
            replayed.records.contains(&record)
                || tokens
                    .find(record.key)
                    .is_ok_and(|found| found == Some(record))
        })
    }

    /// Applies only what the log has gained.
    fn follow(
        &self,
        position: &mut Position,
        mut log: wal_framing::Reader,
        shown: u64,
    ) -> Result<Advance> {
        let contents = &mut position.contents;
        let replayed = read_on(&mut log, contents, &self.options, Some(shown))?;
        if contents.sequence != shown {
            while let Some(merge) = choose_memory_merge(&contents.writer.snapshot(), Pace::Lazy) {
                let output = merge.run_in_memory()?;
                contents.writer.install(merge, output)?;
            }
            self.view.publish(contents);
        }
        self.view
            .ledger()
            .learn(&replayed.records, replayed.durable_through);
        position.log = Some(log);
        Ok(replayed.advance_from(shown, contents))
    }

    pub(crate) fn image(&self) -> Result<Image> {
        loop {
            let mut position = lock(&self.position);
            if let Position {
                catalog,
                contents,
                log: Some(_),
            } = &mut *position
            {
                return Image::capture(catalog, contents, &self.view);
            }
            drop(position);
            self.catch_up()?;
        }
    }
}
