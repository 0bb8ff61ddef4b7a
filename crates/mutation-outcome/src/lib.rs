//! The four outcomes of a write, and a classifier that never guesses.
