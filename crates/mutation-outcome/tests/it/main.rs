//! The crate through its public interface.
#![cfg(test)]

mod obligations;
mod sanitiser;
#[cfg(feature = "serde")]
mod serialisation;
mod table;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
