//! A writer driven step by step, beside a model of what it should hold.

use bm25_core::raw::{Deletions, Merge, Prepared, Segment, Writer};
use bm25_core::{Analyzer, Change, DocId, Document, Error, Hit, Search, Settings, Snapshot};
use bm25_model::Model;

pub(crate) struct History {
    pub(crate) model: Model,
    writer: Writer,
    settings: Settings,
    /// Merges that have run and are not yet installed.
    merges: Vec<(Merge, Segment)>,
}

impl History {
    pub(crate) fn new(analyzer: Analyzer) -> Self {
        let settings = Settings {
            analyzer: analyzer.clone(),
            ..Settings::default()
        };
        Self {
            model: Model::new(analyzer),
            writer: Writer::new(settings.clone()),
            settings,
            merges: Vec::new(),
        }
    }

    /// The texts, with ids from 1, under the default analyser.
    pub(crate) fn of(texts: &[&str]) -> Self {
        let mut history = Self::new(Analyzer::default());
        for (id, text) in (1..).zip(texts) {
            history.add(id, *text);
        }
        history
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        self.writer.snapshot()
    }

    pub(crate) fn add(&mut self, id: u64, document: impl Into<Document>) {
        self.write(&[Change::Add(id.into(), document.into())]);
    }

    pub(crate) fn write(&mut self, changes: &[Change]) {
        changes.iter().for_each(|change| self.model.apply(change));
        let prepared = Prepared::new(&self.settings, changes).unwrap();
        self.writer.apply(prepared).unwrap();
    }

    pub(crate) fn freeze(&mut self) {
        self.writer.freeze().unwrap();
    }

    /// Merges the segments that `chosen` picks, through bytes as a file would hold them.
    pub(crate) fn start_merge(&mut self, mut chosen: impl FnMut() -> bool) {
        let mut segments = self.snapshot().segments();
        segments.retain(|_| chosen());
        let merge = Merge::new(segments);
        let mut bytes = Vec::new();
        merge.write_to(&mut bytes).unwrap();
        let output = Segment::open(bytes.into(), "merged").unwrap();
        self.merges.push((merge, output));
    }

    pub(crate) fn finish_merges(&mut self) {
        for (number, (merge, output)) in self.merges.drain(..).enumerate() {
            match self.writer.install(merge, output) {
                // An earlier merge may have taken one of its inputs.
                Err(Error::StaleMerge) if number > 0 => {}
                installed => drop(installed.unwrap()),
            }
        }
    }

    pub(crate) fn compact(&mut self) {
        self.finish_merges();
        self.freeze();
        self.start_merge(|| true);
        self.finish_merges();
    }

    pub(crate) fn reopen(&mut self) {
        self.freeze();
        self.merges.clear();
        let segments = self.snapshot().segments().into_iter().map(|info| {
            let bytes = info.deletions.to_bytes();
            let deletions = Deletions::from_bytes(&bytes, info.segment.documents()).unwrap();
            (info.segment, deletions)
        });
        self.writer = Writer::from_segments(self.settings.clone(), segments.collect()).unwrap();
    }

    /// Runs `check` as things are, then frozen, reopened, and merged into one segment.
    pub(crate) fn in_every_form(mut self, check: impl Fn(&Snapshot)) {
        check(&self.snapshot());
        for step in [Self::freeze, Self::reopen, Self::compact] {
            step(&mut self);
            check(&self.snapshot());
        }
    }
}

/// Hits in a form whose equality is that of their score bits.
pub(crate) fn bits(hits: &[Hit]) -> Vec<(DocId, u32)> {
    hits.iter()
        .map(|hit| (hit.id.clone(), hit.score.to_bits()))
        .collect()
}

/// The ids of the best ten hits.
pub(crate) fn ids(snapshot: &Snapshot, search: impl Into<Search>) -> Vec<u64> {
    let hits = snapshot.search(search, 10).unwrap();
    hits.iter().map(|hit| hit.id.as_u64().unwrap()).collect()
}
