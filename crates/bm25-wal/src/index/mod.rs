//! The front door.

mod maintain;
mod read;
mod write;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use wal_framing::storage::Storage;

use crate::follower::Follower;
use crate::store::directory::Directory;
use crate::store::view::View;
use crate::writer::Writer;
use crate::{Error, Options, Result};

/// A durable BM25 index in a directory.
///
/// Clones share one open index and may be used from any thread. Concurrent writes share syncs, and
/// searches never wait for them. Dropping the last clone [closes](Self::close) the index.
///
/// ```
/// use bm25_wal::Index;
///
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path();
/// let index = Index::open(path)?;
/// index.add_document(1, "the quick brown fox")?;
/// assert_eq!(index.search("what's a quick fox?", 10)?[0].id, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Index {
    view: Arc<View>,
    role: Role,
}

#[derive(Clone)]
enum Role {
    Writer(Arc<Writer>),
    Follower(Arc<Follower>),
}

impl Index {
    /// Opens the index in a directory for writing, and creates it if it is absent.
    ///
    /// After a crash this replays the log, as [`recovery`](Self::recovery) then reports.
    ///
    /// # Errors
    ///
    /// [`Error::Locked`] if another writer keeps it open, [`Error::NotEmpty`] if the directory
    /// holds other files and no index, and [damage](Error::is_damage), which is left untouched.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Options::default().open(path)
    }

    /// Opens an index for searching, in any process, beside its writer or on read-only media.
    ///
    /// It creates and changes nothing, and shows later writes when it
    /// [catches up](Self::catch_up).
    ///
    /// # Errors
    ///
    /// [`Error::NoIndex`] if there is none, and [damage](Error::is_damage).
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self> {
        Options::default().read_only(true).open(path)
    }

    /// The default options, to change and then [open](Options::open) with.
    pub fn options() -> Options {
        Options::default()
    }

    fn open_in(directory: Directory, options: Options) -> Result<Self> {
        let (view, role) = if options.read_only {
            let follower = Follower::open(directory, options)?;
            (follower.view.clone(), Role::Follower(follower.into()))
        } else {
            let writer = Writer::open(directory, options)?;
            (writer.view().clone(), Role::Writer(writer.into()))
        };
        Ok(Self { view, role })
    }

    pub(crate) fn writer(&self) -> Result<&Writer> {
        match &self.role {
            Role::Writer(writer) => Ok(writer),
            Role::Follower(_) => Err(Error::ReadOnly),
        }
    }
}

impl Options {
    /// Opens the index in a directory, as [`Index::open`] does but with these options.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Index> {
        Index::open_in(Directory::real(path.as_ref())?, self.clone())
    }

    /// Opens an index on other storage than the file system, such as a simulated disk.
    pub fn open_on(&self, storage: Arc<dyn Storage>, path: impl AsRef<Path>) -> Result<Index> {
        Index::open_in(Directory::on(storage, path.as_ref()), self.clone())
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index")
            .field("read_only", &self.writer().is_err())
            .field("sequence", &self.sequence())
            .finish_non_exhaustive()
    }
}
