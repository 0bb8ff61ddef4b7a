//! The files of a folder, and the ids that paths make.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

/// The options that say which of a folder's files are read.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Folders")]
pub(crate) struct Walk {
    /// Also remove the documents of the folders' files that have gone, or are no longer text
    #[arg(long, requires = "paths", conflicts_with = "token")]
    pub(crate) prune: bool,

    /// Read hidden files and folders too
    #[arg(long)]
    hidden: bool,

    /// Pay no heed to .gitignore and .ignore files
    #[arg(long)]
    no_ignore: bool,
}

impl Walk {
    /// The regular files below a folder, in order of name, leaving out the index.
    ///
    /// Symbolic links are not followed, so nothing outside the folder is read.
    pub(crate) fn files(
        &self,
        folder: &Path,
        index: &Path,
    ) -> impl Iterator<Item = Result<DirEntry, ignore::Error>> + use<> {
        let index = index.to_owned();
        // Outside a repository, an ignore file above the folder was written for something else.
        let absolute = folder.canonicalize().unwrap_or_default();
        let in_repository = absolute
            .ancestors()
            .any(|above| above.join(".git").exists());
        WalkBuilder::new(folder)
            .standard_filters(!self.no_ignore)
            .hidden(!self.hidden)
            .parents(in_repository && !self.no_ignore)
            .require_git(in_repository)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(move |entry| {
                let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                !(is_folder && (entry.file_name() == ".git" || is_inside(entry.path(), &index)))
            })
            .build()
            .filter(|entry| match entry {
                Ok(entry) => entry.file_type().is_some_and(|kind| kind.is_file()),
                Err(_) => true,
            })
    }
}

/// Whether a path is a folder or lies below it, however either is spelled.
pub(crate) fn is_inside(path: &Path, folder: &Path) -> bool {
    match (path.canonicalize(), folder.canonicalize()) {
        (Ok(path), Ok(folder)) => path.starts_with(folder),
        _ => false,
    }
}

/// A path as an id: as it was given, without `./`, and with `/` on every system.
pub(crate) fn path_id(path: &Path) -> String {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let path: PathBuf = parts.collect();
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
