//! What the paths on the command line stand for.

use std::path::{Path, PathBuf};

use crate::failure::{Failure, Result};
use crate::input::{Place, Problem, folder};

#[derive(PartialEq)]
pub(super) enum Source {
    StandardInput,
    /// A named pipe or a device, such as a shell's `<(command)`.
    Pipe(PathBuf),
    File {
        path: PathBuf,
        size_bytes: u64,
    },
    Folder(PathBuf),
}

impl Source {
    /// Looks at every path first, so that a mistyped one is found before anything is written.
    pub(super) fn list(paths: &[PathBuf], index: &Path) -> Result<Vec<Self>> {
        if paths.is_empty() {
            return Ok(vec![Self::StandardInput]);
        }
        let mut sources = Vec::new();
        for path in paths {
            let failure = |problem| Failure::Input {
                place: Place::whole(path),
                problem,
            };
            if path == Path::new("-") || path == Path::new("/dev/stdin") {
                sources.push(Self::StandardInput);
                continue;
            }
            let metadata = path
                .metadata()
                .map_err(|error| failure(Problem::Open(error)))?;
            // A shell's `*` names the index along with everything else.
            if folder::is_inside(path, index) {
                if paths.len() == 1 || !metadata.is_dir() {
                    return Err(failure(Problem::OwnFile));
                }
                continue;
            }
            let (path, size_bytes) = (path.clone(), metadata.len());
            sources.push(match metadata.file_type() {
                kind if kind.is_dir() => Self::Folder(path),
                kind if kind.is_file() => Self::File { path, size_bytes },
                _ => Self::Pipe(path),
            });
        }
        Ok(sources)
    }

    pub(super) fn is_pipe(&self) -> bool {
        matches!(self, Self::StandardInput | Self::Pipe(_))
    }
}
