//! Changing a log: recovering it, appending to it, and starting new files.

mod new_file;
mod recovery;
mod space;
mod writer;

pub(crate) use new_file::NewFile;
pub use recovery::Recovery;
pub use writer::Writer;
pub(crate) use writer::require_framable;
