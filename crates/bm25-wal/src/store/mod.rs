//! An index's files, and the state in memory that mirrors them. Writers, read-only handles and the
//! tools all build on this, and it knows none of them.

pub(crate) mod analysis;
pub(crate) mod catalog;
pub(crate) mod contents;
pub(crate) mod directory;
pub(crate) mod image;
pub(crate) mod ledger;
pub(crate) mod replay;
pub(crate) mod token_file;
pub(crate) mod tokens;
pub(crate) mod view;
