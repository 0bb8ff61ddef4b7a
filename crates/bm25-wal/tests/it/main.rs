//! The index as its users see it, one scenario a module.
#![allow(clippy::expect_used, clippy::print_stdout, clippy::unwrap_used)]

mod all_at_once;
mod background;
mod backup;
mod bare;
mod beside_a_writer;
mod checkpoints;
mod damage;
mod durability;
mod events;
mod every_fault;
mod filters;
mod golden;
mod heap;
mod history;
mod invalidators;
mod model;
mod opening;
mod outcomes;
mod readers;
mod repair;
mod restore;
mod sigkill;
mod support;
mod tokens;
