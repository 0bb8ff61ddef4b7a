//! The faults that are waiting to happen.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// A kind of call to the storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// Creating a directory.
    CreateDir,
    /// Listing a directory.
    List,
    /// Creating a file.
    Create,
    /// Opening a file.
    Open,
    /// Mapping a file.
    Map,
    /// Renaming a file, known by its new name.
    Rename,
    /// Removing a file.
    Remove,
    /// Syncing a directory.
    SyncDir,
    /// Taking a lock.
    Lock,
    /// Asking a file's size.
    Size,
    /// Reading from a file.
    Read,
    /// Writing to a file.
    Write,
    /// Setting a file's size.
    SetSize,
    /// Syncing a file.
    Sync,
}

impl Operation {
    pub(super) fn can_change_disk(self) -> bool {
        !matches!(
            self,
            Self::List | Self::Open | Self::Map | Self::Size | Self::Read
        )
    }
}

#[derive(Default)]
pub(super) struct Faults {
    pub(super) by_call: BTreeMap<u64, ErrorKind>,
    pub(super) by_operation: Vec<(Operation, String, ErrorKind)>,
    pub(super) power_cut_at: Option<u64>,
    pub(super) hang: Option<Arc<Gate>>,
    pub(super) has_short_writes: bool,
}

impl Faults {
    /// Uses up the fault that is planned for this call, if there is one.
    pub(super) fn take(
        &mut self,
        call: u64,
        operation: Operation,
        path: &Path,
    ) -> Option<ErrorKind> {
        self.by_call.remove(&call).or_else(|| {
            let position = self.by_operation.iter().position(|(planned, suffix, _)| {
                *planned == operation
                    && path
                        .as_os_str()
                        .as_encoded_bytes()
                        .ends_with(suffix.as_bytes())
            })?;
            Some(self.by_operation.remove(position).2)
        })
    }
}

#[derive(Debug, Default)]
pub(super) struct Gate {
    reached: OnceLock<()>,
    released: OnceLock<()>,
}

impl Gate {
    pub(super) fn pass(&self) {
        self.reached.get_or_init(|| ());
        self.released.wait();
    }
}

/// Holds up one sync until it is released or dropped, from
/// [`SimDisk::hang_next_sync`](super::SimDisk::hang_next_sync).
#[derive(Debug)]
#[must_use = "dropping it releases the sync"]
pub struct Hang(pub(super) Arc<Gate>);

impl Hang {
    /// Waits until a thread is stuck in the sync.
    pub fn wait_until_reached(&self) {
        self.0.reached.wait();
    }

    /// Lets the sync go on, to succeed or to meet whatever fault is planned by then.
    pub fn release(self) {}
}

impl Drop for Hang {
    fn drop(&mut self) {
        self.0.released.get_or_init(|| ());
    }
}
