//! A checksummed, length-prefixed write-ahead log with group commit.
