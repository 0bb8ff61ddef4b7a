//! Sequences of writes, checkpoints, reopenings and disk faults, with crashes at some I/O steps,
//! against the simulator's model.
#![no_main]

use simulate::{Plan, Totals};

libfuzzer_sys::fuzz_target!(|plan: Plan| simulate::run(&plan, &mut Totals::default()).unwrap());
