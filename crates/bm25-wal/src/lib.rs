//! An embedded, crash-safe BM25 full-text index.
