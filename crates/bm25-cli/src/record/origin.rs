//! Marks a document with the file that it came from.
//!
//! An id that looks like a path proves nothing: a record may have such an id, and a relative path
//! means another file in another folder. So pruning goes by this mark alone.

use std::path::{MAIN_SEPARATOR, Path};

use bm25_wal::{Document, Filter, Member, Value};

/// An attribute: the file's absolute path.
pub(super) const FILE: &str = "_bm25_file";

/// A stored hash of the content, which shows a change even in an index that keeps no text.
pub(super) const DIGEST: &str = "_bm25_digest";

pub(crate) fn mark(document: Document, absolute_path: &str) -> Document {
    let digest = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(document.as_bytes()));
    document
        .attribute(FILE, absolute_path)
        .stored(DIGEST, digest)
}

pub(crate) fn file(document: &Document) -> Option<String> {
    match document.get_attribute(FILE)? {
        Value::Keyword(path) => Some(path),
        _ => None,
    }
}

fn digest(document: &Document) -> Option<Member<'_>> {
    (document.members()).find_map(|(name, member)| (name == DIGEST).then_some(member))
}

/// Whether two documents hold the same content of the same file.
pub(crate) fn is_same(old: &Document, new: &Document) -> bool {
    digest(old).is_some() && digest(old) == digest(new) && file(old) == file(new)
}

/// Passes the documents of the file with this absolute path.
pub(crate) fn at(file: &str) -> Filter {
    Filter::equals(FILE, file)
}

/// Passes the documents of files below a folder, which is given by its absolute path.
pub(crate) fn below(folder: &Path) -> Filter {
    let folder = folder.to_string_lossy();
    let folder = folder.trim_end_matches(MAIN_SEPARATOR);
    let past_separator = char::from(MAIN_SEPARATOR as u8 + 1);
    Filter::range(
        FILE,
        format!("{folder}{MAIN_SEPARATOR}")..format!("{folder}{past_separator}"),
    )
}
