//! Times this workspace beside its peers, and prints Markdown. Run `cargo xtask bench --help`.

mod bench;
mod corpus;
mod engine;
mod heap;
mod machine;
mod measure;
mod options;
mod queries;
mod report;
mod rows;

use anyhow::{Result, ensure};
use clap::Parser;

use crate::bench::Bench;
use crate::options::Options;

fn main() -> Result<()> {
    let options = Options::parse();
    if options.list {
        rows::list();
        return Ok(());
    }
    rows::check_names(&options.only)?;
    let bench = Bench::new(options)?;
    if let Some(orders) = &bench.options.crash {
        return rows::crash::load_until_killed(&bench, orders);
    }

    println!("- Machine: {}", machine::describe(bench.folder()));
    println!(
        "- Peers: {}, SQLite {}",
        tantivy::version(),
        rusqlite::version()
    );
    println!("- Corpus: {}", bench.corpus);
    println!("- Query seed: {}", bench.options.seed);
    println!("- A ratio above 1 is in our favour. Latencies are mean / p99.");
    rows::run(&bench)?;
    println!("\n{}", bench.report.summary());
    ensure!(
        bench.report.all_comparable(),
        "the engines' hit counts differ in the rows marked void"
    );
    Ok(())
}
