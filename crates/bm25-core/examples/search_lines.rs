//! Ranks the lines of a text file: `cargo run --example search_lines -- FILE QUERY`.
//!
//! With no arguments, it searches this crate's README.
#![allow(clippy::print_stdout)]

use bm25_core::{Change, Index};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let text = match arguments.next() {
        Some(path) => std::fs::read_to_string(path)?,
        None => include_str!("../README.md").into(),
    };
    let query = arguments.next().unwrap_or_else(|| "exact scores".into());

    let lines = text.lines().zip(1..);
    let changes: Vec<_> = lines
        .map(|(line, number): (_, u64)| Change::Add(number.into(), line.into()))
        .collect();
    let mut index = Index::new();
    index.write(&changes)?;

    let snapshot = index.snapshot();
    println!(
        "{} of {} lines match",
        snapshot.count(&query)?,
        snapshot.len()
    );
    for hit in snapshot.search(&query, 5)? {
        let document = snapshot.get(&hit.id)?.unwrap_or_default();
        println!(
            "{:>6.3}  line {}: {:?}",
            hit.score,
            hit.id,
            document.as_plain_text().unwrap_or_default()
        );
    }
    Ok(())
}
