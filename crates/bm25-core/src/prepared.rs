//! The expensive half of a write, which needs no access to the index.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::build::{Analysed, Draft};
use crate::segment::Segment;
use crate::{Change, DocId, Document, Result, Settings, memtable};

/// A batch up to this size goes to the memtable. A larger one is worth a segment of its own.
const SMALL_BYTES: usize = 64 << 10;
const SMALL_DOCUMENTS: usize = memtable::CAPACITY_DOCUMENTS / 4;
/// A large batch is inverted in runs of this size, which bounds the working memory.
const RUN_BYTES: usize = 4 << 20;
/// What a document counts for in a run, beyond its content.
const ROW_BYTES: usize = 64;
const BYTES_PER_TOKEN: usize = 6;

/// Changes that are validated and analysed, ready for [`Writer::apply`](crate::raw::Writer::apply).
///
/// Preparing takes no lock and may run on any thread. To use several threads on one large batch,
/// prepare consecutive slices of it and apply them in order.
pub struct Prepared {
    /// Every id that the changes name, once.
    pub(crate) replaced: Vec<DocId>,
    pub(crate) documents: Vec<(DocId, Document, Analysed)>,
    pub(crate) segments: Vec<Segment>,
}

impl Prepared {
    /// Prepares changes for an index with these settings.
    pub fn new(settings: &Settings, changes: &[Change]) -> Result<Self> {
        changes.iter().try_for_each(Change::validate)?;
        let changes = last_of_each_id(changes);
        let replaced = changes.iter().map(|change| change.id().clone()).collect();
        let mut prepared = Self {
            replaced,
            documents: Vec::new(),
            segments: Vec::new(),
        };
        let added: Vec<_> = (changes.into_iter())
            .filter_map(|change| match change {
                Change::Add(id, document) => Some((id, document)),
                Change::Remove(_) => None,
            })
            .collect();

        let size_bytes: usize = added
            .iter()
            .map(|(_, document)| document.as_bytes().len())
            .sum();
        if size_bytes <= SMALL_BYTES && added.len() <= SMALL_DOCUMENTS {
            for (id, document) in added {
                let mut analysed = Analysed::default();
                analysed.analyse(&settings.analyzer, document);
                prepared.documents.push((
                    id.clone(),
                    settings.stored_form(document).into_owned(),
                    analysed,
                ));
            }
            return Ok(prepared);
        }

        let total_bytes = size_bytes + added.len() * ROW_BYTES;
        let even_run_bytes = total_bytes.div_ceil(total_bytes.div_ceil(RUN_BYTES));
        let (mut start, mut run_bytes) = (0, 0);
        for (index, (_, document)) in added.iter().enumerate() {
            run_bytes += document.as_bytes().len() + ROW_BYTES;
            if run_bytes >= even_run_bytes || index + 1 == added.len() {
                prepared
                    .segments
                    .push(invert(settings, &added[start..=index], run_bytes)?);
                (start, run_bytes) = (index + 1, 0);
            }
        }
        Ok(prepared)
    }
}

fn last_of_each_id(changes: &[Change]) -> Vec<&Change> {
    if changes.is_sorted_by(|a, b| a.id() < b.id()) {
        return changes.iter().collect();
    }
    let mut seen =
        HashSet::with_capacity_and_hasher(changes.len(), foldhash::fast::RandomState::default());
    let mut last: Vec<_> = changes
        .iter()
        .rev()
        .filter(|change| seen.insert(change.id()))
        .collect();
    last.reverse();
    last
}

fn invert(
    settings: &Settings,
    added: &[(&DocId, &Document)],
    size_bytes: usize,
) -> Result<Segment> {
    let (mut draft, mut analysed) = (
        Draft::new(size_bytes / BYTES_PER_TOKEN),
        Analysed::default(),
    );
    let rows: Vec<_> = (added.iter())
        .map(|(id, document)| {
            analysed.analyse(&settings.analyzer, document);
            draft.add(
                Cow::Borrowed(*id),
                settings.stored_form(document),
                &mut analysed,
            )
        })
        .collect();
    draft.to_segment(&rows.iter().collect::<Vec<_>>())
}

impl std::fmt::Debug for Prepared {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Prepared")
            .field("ids", &self.replaced.len())
            .finish_non_exhaustive()
    }
}
