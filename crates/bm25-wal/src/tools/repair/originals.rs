//! Keeping the files that a repair replaces.

use wal_framing::storage;

use super::Repair;
use crate::format::manifest::Manifest;
use crate::store::directory::{Directory, FileName, unless_absent};
use crate::{Error, Result};

const KEPT_SUFFIX: &str = ".damaged";

impl Repair<'_> {
    /// Keeps each original that `manifest` does not name. Only the lost manifest could have told a
    /// leftover from the last copy of something.
    pub(super) fn keep_unnamed_originals(&mut self, manifest: &Manifest) -> Result<()> {
        let named = FileName::all_in(manifest);
        let mut unnamed = self.originals.clone();
        unnamed.retain(|name| !named.contains(name));
        unnamed.iter().try_for_each(|name| self.keep(&name.text()))
    }

    /// Copies a file, if it exists, to a name that nothing removes.
    pub(super) fn keep(&mut self, name: &str) -> Result<()> {
        self.originals.retain(|original| original.text() != name);
        let Directory { storage, path, .. } = self.directory;
        let original = path.join(name);
        let Some(bytes) =
            unless_absent(storage.map(&original)).map_err(Error::io("read", &original))?
        else {
            return Ok(());
        };
        let taken = self.directory.list()?;
        let mut kept = format!("{name}{KEPT_SUFFIX}");
        for attempt in 2.. {
            if !taken.contains(&kept) {
                break;
            }
            kept = format!("{name}.{attempt}{KEPT_SUFFIX}");
        }
        let copy = path.join(&kept);
        storage::replace_file(&**storage, &copy, &bytes).map_err(Error::io("write", &copy))?;
        self.report.kept_files.push(kept);
        Ok(())
    }
}
