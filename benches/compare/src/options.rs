//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

const DEFAULT_CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/corpus.jsonl");

/// Time the index beside its peers, and print Markdown tables
#[derive(clap::Parser)]
#[command(bin_name = "cargo xtask bench")]
pub struct Options {
    /// JSON Lines with a "text" member [default: what `cargo xtask corpus` writes]
    #[arg(default_value = DEFAULT_CORPUS, hide_default_value = true)]
    pub corpus: PathBuf,
    /// Also time these queries, in the JSON Lines of search-benchmark-game
    #[arg(long, value_name = "FILE")]
    pub queries: Option<PathBuf>,
    /// Run only these rows or groups
    #[arg(long, value_name = "ROW,...", value_delimiter = ',')]
    pub only: Vec<String>,
    /// List the groups and their rows
    #[arg(long)]
    pub list: bool,
    /// Keep N passages, evenly spaced through the corpus
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroUsize>,
    /// Make long documents, by joining each N passages
    #[arg(long, value_name = "N", default_value = "1")]
    pub join: NonZeroUsize,
    /// Make the corpus N times as large. Each added passage is the first half of one random passage
    /// and the second half of another, so the vocabulary does not grow
    #[arg(long, value_name = "N", default_value = "1")]
    pub multiply: NonZeroUsize,
    /// The seed for drawing queries [default: a fresh one]
    #[arg(long, value_name = "S", default_value_t = fastrand::u32(..).into(), hide_default_value = true)]
    pub seed: u64,
    /// The least time for which each search row repeats its queries
    #[arg(long, value_name = "S", default_value_t = 0.3)]
    pub seconds: f64,
    /// Bytes of text in each batch of our bulk loads
    #[arg(long, value_name = "N", default_value_t = 4 << 20)]
    pub batch_bytes: usize,
    /// Work in this folder, and keep the peers' search indexes there for later runs. It must be on
    /// a real disk [default: a temporary folder under benches/target]
    #[arg(long, value_name = "DIR")]
    pub work: Option<PathBuf>,
    /// Reuse our search indexes too. Only right while the code that writes them is unchanged
    #[arg(long, requires = "work")]
    pub reuse_ours: bool,
    /// Leave the peers out, for profiling
    #[arg(long)]
    pub ours_only: bool,
    /// Makes this process the one that the crash rows kill
    #[arg(long, hide = true)]
    pub crash: Option<String>,
}
