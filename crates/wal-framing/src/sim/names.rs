//! The simulated directory tree: the names that calls see, and those that are durable.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use super::survival::Lottery;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Node {
    Directory,
    File(u64),
}

/// One create, rename or removal, which survives a power cut whole or not at all.
#[derive(Clone)]
struct Change {
    directory: PathBuf,
    unlink: Option<PathBuf>,
    link: Option<(PathBuf, Node)>,
}

impl Change {
    fn apply(&self, tree: &mut BTreeMap<PathBuf, Node>) {
        if let Some(path) = &self.unlink {
            tree.remove(path);
        }
        tree.extend(self.link.clone());
    }
}

#[derive(Clone, Default)]
pub(super) struct Names {
    pub(super) visible: BTreeMap<PathBuf, Node>,
    durable: BTreeMap<PathBuf, Node>,
    unsynced: Vec<Change>,
}

/// The one spelling of a path. The working directory is the root.
pub(super) fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::from("/");
    for component in path.components() {
        match component {
            Component::Normal(name) => normal.push(name),
            Component::ParentDir => drop(normal.pop()),
            Component::Prefix(_) | Component::RootDir | Component::CurDir => {}
        }
    }
    normal
}

fn node_in(tree: &BTreeMap<PathBuf, Node>, path: &Path) -> Option<Node> {
    if path.parent().is_none() {
        Some(Node::Directory)
    } else {
        tree.get(path).copied()
    }
}

impl Names {
    pub(super) fn node(&self, path: &Path) -> Option<Node> {
        node_in(&self.visible, path)
    }

    pub(super) fn file(&self, path: &Path) -> io::Result<u64> {
        match self.node(path).ok_or(ErrorKind::NotFound)? {
            Node::File(id) => Ok(id),
            Node::Directory => Err(ErrorKind::IsADirectory.into()),
        }
    }

    pub(super) fn require_directory(&self, path: &Path) -> io::Result<()> {
        match self.node(path).ok_or(ErrorKind::NotFound)? {
            Node::File(_) => Err(ErrorKind::NotADirectory.into()),
            Node::Directory => Ok(()),
        }
    }

    pub(super) fn list(&self, directory: &Path) -> io::Result<Vec<String>> {
        self.require_directory(directory)?;
        let children = self
            .visible
            .keys()
            .filter(|path| path.parent() == Some(directory));
        Ok(children
            .filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned()))
            .collect())
    }

    pub(super) fn change(
        &mut self,
        unlink: Option<&Path>,
        link: Option<(&Path, Node)>,
    ) -> io::Result<()> {
        let subject = link.map(|(path, _)| path).or(unlink);
        let directory = subject
            .and_then(Path::parent)
            .ok_or(ErrorKind::InvalidInput)?;
        self.require_directory(directory)?;
        let change = Change {
            directory: directory.to_owned(),
            unlink: unlink.map(Path::to_owned),
            link: link.map(|(path, node)| (path.to_owned(), node)),
        };
        change.apply(&mut self.visible);
        self.unsynced.push(change);
        Ok(())
    }

    pub(super) fn sync(&mut self, directory: &Path) -> io::Result<()> {
        self.require_directory(directory)?;
        for change in self
            .unsynced
            .extract_if(.., |change| change.directory == directory)
        {
            change.apply(&mut self.durable);
        }
        Ok(())
    }

    /// Gives a name, and every directory above it, at once and durably.
    pub(super) fn plant(&mut self, path: &Path, node: Node) {
        let directories = path
            .ancestors()
            .skip(1)
            .filter(|ancestor| ancestor.parent().is_some());
        for (path, node) in directories
            .map(|directory| (directory, Node::Directory))
            .chain([(path, node)])
        {
            self.visible.insert(path.to_owned(), node);
            self.durable.insert(path.to_owned(), node);
        }
    }

    pub(super) fn unsynced_count(&self) -> usize {
        self.unsynced.len()
    }

    /// Whether the file has a name now, or could have one after a power cut.
    pub(super) fn may_name(&self, id: u64) -> bool {
        let pending = self
            .unsynced
            .iter()
            .filter_map(|change| Some(&change.link.as_ref()?.1));
        self.visible
            .values()
            .chain(self.durable.values())
            .chain(pending)
            .any(|&node| node == Node::File(id))
    }

    pub(super) fn after_power_cut(&self, lottery: &mut Lottery) -> Self {
        let mut tree = self.durable.clone();
        for change in self
            .unsynced
            .iter()
            .filter(|_| lottery.keeps_directory_operation())
        {
            change.apply(&mut tree);
        }
        // Parents sort before their children, so a lost directory takes everything below it.
        let mut visible = BTreeMap::new();
        for (path, node) in tree {
            if path
                .parent()
                .is_some_and(|parent| node_in(&visible, parent) == Some(Node::Directory))
            {
                visible.insert(path, node);
            }
        }
        Self {
            durable: visible.clone(),
            visible,
            unsynced: Vec::new(),
        }
    }
}
