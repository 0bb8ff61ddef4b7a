//! A durable index on the simulated disk.

use std::collections::BTreeMap;
use std::sync::Arc;

use bm25_wal::wal_framing::sim::SimDisk;
use bm25_wal::{DocId, Document, Index, Maintenance, Options, Result};

use crate::log::DIRECTORY;

pub fn options() -> Options {
    Index::options()
        .maintenance(Maintenance::Inline)
        .threads(1)
        .checkpoint_on_close(false)
}

pub fn open(disk: &SimDisk) -> Result<Index> {
    options().open_on(Arc::new(disk.clone()), DIRECTORY)
}

pub fn documents(index: &Index) -> Result<BTreeMap<DocId, Document>> {
    Ok(index.snapshot().documents().collect::<Result<_, _>>()?)
}

pub fn passes_check(disk: &SimDisk) -> bool {
    options()
        .check_on(Arc::new(disk.clone()), DIRECTORY)
        .is_ok_and(|report| report.is_sound())
}
