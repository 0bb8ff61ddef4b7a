//! All that a simulated disk holds, behind its one lock.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;

use super::content::Content;
use super::faults::{Faults, Operation};
use super::names::{Names, Node};
use super::survival::{Lottery, Survival};

/// What outlives a process.
#[derive(Clone)]
pub(super) struct Machine {
    pub(super) names: Names,
    pub(super) contents: BTreeMap<u64, Content>,
    pub(super) capacity_bytes: Option<u64>,
    pub(super) rng: Rng,
    next_id: u64,
}

pub(super) struct State {
    pub(super) machine: Machine,
    pub(super) faults: Faults,
    pub(super) calls: u64,
    pub(super) locks: BTreeSet<PathBuf>,
    /// How many handles each file has, for the files that have any.
    pub(super) handles: BTreeMap<u64, usize>,
    /// While recording: the machine before each call that could change it.
    pub(super) history: Option<Vec<(u64, Machine)>>,
    pub(super) hook: Option<Hook>,
}

type Hook = Arc<dyn Fn(Operation, &Path) -> io::Result<()> + Send + Sync>;

/// Whether a call is to meet a planned fault.
pub(super) type Verdict = io::Result<()>;

impl Machine {
    pub(super) fn new(seed: u64) -> Self {
        let rng = Rng::with_seed(seed);
        Self {
            names: Names::default(),
            contents: BTreeMap::new(),
            capacity_bytes: None,
            rng,
            next_id: 0,
        }
    }

    pub(super) fn add(&mut self, content: Content) -> u64 {
        self.next_id += 1;
        self.contents.insert(self.next_id, content);
        self.next_id
    }

    pub(super) fn content(&mut self, id: u64) -> &mut Content {
        self.contents.entry(id).or_default()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (&PathBuf, &Content)> {
        self.names
            .visible
            .iter()
            .filter_map(|(path, node)| match node {
                Node::File(id) => Some((path, self.contents.get(id)?)),
                Node::Directory => None,
            })
    }

    pub(super) fn used_bytes(&self) -> u64 {
        self.files()
            .map(|(_, content)| content.cached.len() as u64)
            .sum()
    }

    pub(super) fn free_bytes(&self) -> u64 {
        self.capacity_bytes.map_or(u64::MAX, |capacity| {
            capacity.saturating_sub(self.used_bytes())
        })
    }

    pub(super) fn after_power_cut(&self, survival: Survival) -> Self {
        let mut lottery = Lottery::new(survival);
        let names = self.names.after_power_cut(&mut lottery);
        let contents = self
            .contents
            .iter()
            .map(|(&id, content)| (id, content.after_power_cut(&mut lottery)));
        let contents = contents.filter(|&(id, _)| names.may_name(id)).collect();
        let rng = Rng::with_seed(self.rng.get_seed() ^ lottery.rng.u64(..));
        Self {
            names,
            contents,
            rng,
            ..*self
        }
    }
}

impl State {
    pub(super) fn new(machine: Machine) -> Self {
        let (locks, handles) = (BTreeSet::new(), BTreeMap::new());
        Self {
            machine,
            faults: Faults::default(),
            calls: 0,
            locks,
            handles,
            history: None,
            hook: None,
        }
    }

    /// Counts a call and looks up its fate. Without power it fails having done nothing.
    pub(super) fn begin(&mut self, operation: Operation, path: &Path) -> io::Result<Verdict> {
        let call = self.calls;
        self.calls += 1;
        if self.faults.power_cut_at.is_some_and(|cut| call >= cut) {
            return Err(io::Error::other("the simulated disk has lost power"));
        }
        if let Some(history) = self
            .history
            .as_mut()
            .filter(|_| operation.can_change_disk())
        {
            history.push((call, self.machine.clone()));
        }
        Ok(self
            .faults
            .take(call, operation, path)
            .map_or(Ok(()), |kind| Err(kind.into())))
    }

    /// The name that a file goes by now, or an empty path.
    pub(super) fn path_of(&self, id: u64) -> PathBuf {
        let named = self
            .machine
            .names
            .visible
            .iter()
            .find(|(_, node)| **node == Node::File(id));
        named.map(|(path, _)| path.clone()).unwrap_or_default()
    }

    pub(super) fn drop_unreachable_files(&mut self) {
        let Machine {
            names, contents, ..
        } = &mut self.machine;
        contents.retain(|id, _| self.handles.contains_key(id) || names.may_name(*id));
    }
}
