//! Times the library alone on a corpus, for comparison with `bm25 add`.
//!
//! Run it as `library_load DIR CORPUS.jsonl [DOCUMENTS_PER_BATCH]`. The corpus, of `id` and `text`,
//! is parsed into batches before the clock starts.

use std::error::Error;
use std::io::Write;
use std::time::Instant;

use bm25_wal::{Batch, DocId, Index};

#[derive(serde::Deserialize)]
struct Passage {
    id: DocId,
    text: String,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [dir, corpus, rest @ ..] = arguments.as_slice() else {
        return Err("usage: library_load DIR CORPUS.jsonl [DOCUMENTS_PER_BATCH]".into());
    };
    let per_batch: std::num::NonZeroUsize = rest.first().map_or("25000", |n| n).parse()?;
    let corpus = std::fs::read_to_string(corpus)?;
    let mut batches = Vec::new();
    for lines in corpus.lines().collect::<Vec<_>>().chunks(per_batch.get()) {
        let mut batch = Batch::new();
        for line in lines {
            let Passage { id, text } = serde_json::from_str(line)?;
            batch.add(id, text);
        }
        batches.push(batch);
    }

    let started = Instant::now();
    let index = Index::open(dir)?;
    for batch in &batches {
        index.write(batch)?;
    }
    index.close()?;
    let seconds = started.elapsed().as_secs_f64();
    writeln!(
        std::io::stdout(),
        "{} documents in {seconds:.3} s",
        index.len()
    )?;
    Ok(())
}
