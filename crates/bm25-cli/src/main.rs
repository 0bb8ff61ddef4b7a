//! The bm25 command: index files and search them.

fn main() {}
