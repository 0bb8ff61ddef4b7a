//! Analysing a run of changes, on several threads if it is large.

use std::{panic, thread};

use bm25_core::raw::Prepared;
use bm25_core::{Change, Settings};

use crate::format::entry::change_size_bytes;
use crate::{Options, Result};

/// A smaller slice is not worth a thread and a segment of its own.
pub(crate) const SLICE_BYTES: usize = 512 << 10;

/// Validates and analyses `changes`, whose size is `size_bytes`. The parts are applied in order.
pub(crate) fn prepare(
    settings: &Settings,
    options: &Options,
    changes: &[Change],
    size_bytes: usize,
) -> Result<Vec<Prepared>> {
    let threads = match size_bytes / SLICE_BYTES {
        0 | 1 => 1,
        slices => slices.min(options.analysis_threads()),
    };
    if threads == 1 {
        return Ok(vec![Prepared::new(settings, changes)?]);
    }
    let slices = split(changes, size_bytes.div_ceil(threads));
    thread::scope(|scope| {
        let start = |(position, &slice)| {
            let builder = thread::Builder::new().name("bm25-analyse".into());
            let work = move || Prepared::new(settings, slice);
            let helper = (position > 0).then(|| builder.spawn_scoped(scope, work).ok());
            (work, helper.flatten())
        };
        let started: Vec<_> = slices.iter().enumerate().map(start).collect();
        let finished = started.into_iter().map(|(work, helper)| match helper {
            Some(helper) => helper
                .join()
                .unwrap_or_else(|panic| panic::resume_unwind(panic)),
            None => work(),
        });
        Ok(finished.collect::<Result<_, _>>()?)
    })
}

fn split(changes: &[Change], slice_bytes: usize) -> Vec<&[Change]> {
    let mut filled_bytes = 0;
    let ends_slice = |change: &Change| {
        filled_bytes += change_size_bytes(change);
        let is_full = filled_bytes >= slice_bytes;
        if is_full {
            filled_bytes = 0;
        }
        is_full
    };
    changes.split_inclusive(ends_slice).collect()
}
