//! Internals for the fuzz targets and the simulator. Not part of the stable interface.

use std::path::Path;

use bm25_core::Change;

use crate::bare::scan::Scan;
use crate::format::entry;
use crate::format::manifest::{self, Manifest};
use crate::{Entry, Index, Result, Skipped};

/// The entries of a frame's payload.
pub fn decode_batch(payload: &[u8]) -> Result<Vec<Entry>> {
    entry::decode_batch(1, payload)
        .map(|decoded| Ok(decoded?.1))
        .collect()
}

/// The payload that holds these entries.
pub fn encode_batch(entries: &[Entry]) -> Vec<u8> {
    let mut out = Vec::new();
    for entry in entries {
        match entry {
            Entry::Change(change) => entry::put_change(&mut out, change),
            Entry::Token { token, digest } => entry::put_token(&mut out, token, *digest),
            Entry::Metadata(metadata) => entry::put_metadata(&mut out, metadata),
            Entry::Unknown { opcode } => entry::put_entry(&mut out, *opcode, |_| {}),
        }
    }
    out
}

/// The changes in a bare log, and what was skipped.
pub fn decode_bare(bytes: &[u8]) -> Result<(Vec<Change>, Vec<Skipped>)> {
    let mut scan = Scan::new(bytes, bytes.len() as u64, Path::new("bm25.wal"));
    let changes = std::iter::from_fn(|| scan.next_change().transpose()).collect::<Result<_>>()?;
    Ok((changes, scan.report.skipped))
}

/// Decodes a manifest and encodes it again, which gives the same bytes.
pub fn reencode_manifest(bytes: &[u8]) -> Result<Vec<u8>> {
    Ok(Manifest::decode(bytes, Path::new("manifest"))?.encode())
}

/// Recomputes the checksums of a manifest whose other bytes were changed.
pub fn reseal_manifest(bytes: &mut [u8]) {
    manifest::reseal(bytes);
}

/// Checkpoints as the background thread does beside a merge, unless that would have to wait. Gives
/// whether it did.
pub fn try_checkpoint(index: &Index) -> Result<bool> {
    index.writer()?.engine().try_checkpoint()
}
