//! Which documents `--prune` removes.

use std::io::ErrorKind;
use std::path::Path;

use bm25_wal::{DocId, Filter, IndexError, Snapshot};

use crate::failure::Result;
use crate::record::origin;

/// The documents read from below a folder, given by its absolute path, whose files are gone.
pub(super) fn gone_from(folder: &Path, index: &Snapshot) -> Result<Vec<DocId>> {
    let mut gone = Vec::new();
    for id in marked(&origin::below(folder), index)? {
        let file = index.get(&id)?.as_ref().and_then(origin::file);
        if file.is_some_and(|file| is_gone(Path::new(&file))) {
            gone.push(id);
        }
    }
    Ok(gone)
}

/// The documents read from a file, under whatever spelling of its path.
pub(super) fn read_from(file: &Path, index: &Snapshot) -> Result<Vec<DocId>> {
    let Ok(Some(absolute)) = (file.canonicalize()).map(|path| path.to_str().map(origin::at)) else {
        return Ok(Vec::new());
    };
    marked(&absolute, index)
}

fn marked(filter: &Filter, index: &Snapshot) -> Result<Vec<DocId>> {
    match index.matching_ids(filter) {
        Err(IndexError::UnknownAttribute { .. }) => Ok(Vec::new()),
        ids => Ok(ids?),
    }
}

/// `file` had no symbolic link in it when it was read, and a walk follows none that it has now.
fn is_gone(file: &Path) -> bool {
    let is_replaced = |real: &Path| Ok(real != file || !real.metadata()?.is_file());
    let found = file.canonicalize().and_then(|real| is_replaced(&real));
    // A file that cannot be looked at has not been shown to be gone.
    found.unwrap_or_else(|error| {
        matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
    })
}
