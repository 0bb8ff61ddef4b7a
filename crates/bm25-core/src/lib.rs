//! An in-memory BM25 full-text index with exact scores.
