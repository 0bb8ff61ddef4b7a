//! The simulated disk's controls.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::content::Content;
use super::faults::{Faults, Gate, Hang, Operation};
use super::names::{Node, normalise};
use super::state::{Machine, State};
use super::survival::{Survival, Unsynced};

/// A [`Storage`](crate::storage::Storage) in memory, with faults on demand. Clones are the same disk.
///
/// Its controls are not counted as calls, and meet no faults.
#[derive(Clone)]
pub struct SimDisk {
    state: Arc<Mutex<State>>,
}

impl SimDisk {
    /// An empty disk, on which only `/` exists.
    pub fn new(seed: u64) -> Self {
        Self::boot(Machine::new(seed))
    }

    fn boot(machine: Machine) -> Self {
        Self {
            state: Arc::new(Mutex::new(State::new(machine))),
        }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// How many calls have been made, which is also the number of the next one.
    pub fn calls(&self) -> u64 {
        self.state().calls
    }

    /// Makes the call with this number fail. A failed write may have written a part of its bytes,
    /// unless it failed for lack of space.
    pub fn fail_call(&self, call: u64, kind: ErrorKind) {
        self.state().faults.by_call.insert(call, kind);
    }

    /// Makes the next call of this kind fail, on a path that ends in `path_suffix`.
    pub fn fail_next(&self, operation: Operation, path_suffix: &str, kind: ErrorKind) {
        self.state()
            .faults
            .by_operation
            .push((operation, path_suffix.to_owned(), kind));
    }

    /// Makes the call with this number, and every later one, fail without any effect.
    /// [`after_power_cut`](Self::after_power_cut) then shows what is left.
    pub fn cut_power_at(&self, call: u64) {
        self.state().faults.power_cut_at = Some(call);
    }

    /// Makes the next sync of a file block its thread. Other calls go on meanwhile.
    pub fn hang_next_sync(&self) -> Hang {
        let gate = Arc::new(Gate::default());
        self.state().faults.hang = Some(gate.clone());
        Hang(gate)
    }

    /// Runs `hook` before each call, on the caller's thread and outside the disk's lock, in place of
    /// any earlier hook. By blocking there, a test decides how the I/O of its threads interleaves.
    /// An error fails the call before it is counted or has any effect.
    pub fn before_each_call(
        &self,
        hook: impl Fn(Operation, &Path) -> io::Result<()> + Send + Sync + 'static,
    ) {
        self.state().hook = Some(Arc::new(hook));
    }

    /// Lets reads and writes transfer only a random part of what they are asked to.
    pub fn set_short_writes(&self, enabled: bool) {
        self.state().faults.has_short_writes = enabled;
    }

    /// Forgets every planned fault, and restores the power.
    pub fn clear_faults(&self) {
        self.state().faults = Faults::default();
    }

    /// Limits the total size of all files, or with `None` lifts the limit.
    pub fn set_capacity(&self, capacity_bytes: Option<u64>) {
        self.state().machine.capacity_bytes = capacity_bytes;
    }

    /// The total size of all files.
    pub fn used_bytes(&self) -> u64 {
        self.state().machine.used_bytes()
    }

    /// Drops clean sectors from the cache, so that reads show what a failed sync really left.
    pub fn evict_cache(&self) {
        self.state()
            .machine
            .contents
            .values_mut()
            .for_each(Content::evict_cache);
    }

    /// What a power cut now could take.
    pub fn unsynced(&self) -> Unsynced {
        let machine = &self.state().machine;
        Unsynced {
            sectors: machine
                .contents
                .values()
                .map(|content| content.unsynced_sectors().len())
                .sum(),
            directory_operations: machine.names.unsynced_count(),
        }
    }

    /// A new disk, as this one would be after a power cut now. This one does not change.
    #[must_use]
    pub fn after_power_cut(&self, survival: Survival) -> Self {
        Self::boot(self.state().machine.after_power_cut(survival))
    }

    /// A new disk, as this one would be after its process was killed now: the locks are free, and
    /// what was unsynced still is. This one does not change.
    #[must_use]
    pub fn after_kill(&self) -> Self {
        Self::boot(self.state().machine.clone())
    }

    /// From now on, remembers the disk as it is before each call that could change it.
    pub fn record_history(&self) {
        self.state().history.get_or_insert_default();
    }

    /// Takes what has been remembered: each call's number, and the disk as if the process had
    /// been killed just before it. One run so yields a crash at every step.
    pub fn take_history(&self) -> Vec<(u64, Self)> {
        let history = self
            .state()
            .history
            .as_mut()
            .map(std::mem::take)
            .unwrap_or_default();
        history
            .into_iter()
            .map(|(call, machine)| (call, Self::boot(machine)))
            .collect()
    }

    /// Every file and its bytes, as reads see them.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        self.state()
            .machine
            .files()
            .map(|(path, content)| (path.clone(), content.cached.to_vec()))
            .collect()
    }

    /// A file's bytes, as reads see them.
    pub fn contents(&self, path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
        self.with_content(path.as_ref(), |content| content.cached.to_vec())
    }

    /// Durably replaces a file's bytes, creating it and its directories if need be.
    pub fn set_contents(&self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        let (path, content) = (
            normalise(path.as_ref()),
            Content::synced(Arc::new(bytes.into())),
        );
        let machine = &mut self.state().machine;
        if let Ok(id) = machine.names.file(&path) {
            *machine.content(id) = content;
        } else {
            let id = machine.add(content);
            machine.names.plant(&path, Node::File(id));
        }
    }

    /// Flips one bit of a file, on the platter and in the cache. Existing maps keep the old bit.
    pub fn flip_bit(&self, path: impl AsRef<Path>, bit: u64) -> io::Result<()> {
        self.with_content(path.as_ref(), |content| {
            let is_in_file = bit / 8 < content.cached.len() as u64;
            is_in_file
                .then(|| content.flip_bit(bit))
                .ok_or(ErrorKind::UnexpectedEof.into())
        })?
    }

    fn with_content<T>(&self, path: &Path, act: impl FnOnce(&mut Content) -> T) -> io::Result<T> {
        let machine = &mut self.state().machine;
        let id = machine.names.file(&normalise(path))?;
        Ok(act(machine.content(id)))
    }
}

impl fmt::Debug for SimDisk {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = self.state();
        let sizes = state
            .machine
            .files()
            .map(|(path, content)| (path, content.cached.len()));
        formatter.debug_map().entries(sizes).finish()
    }
}
