//! The crate through its public interface.
#![cfg(test)]

mod attempts;
mod causes;
mod several_targets;
