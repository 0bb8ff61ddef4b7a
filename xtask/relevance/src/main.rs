//! Measures ranking quality on judged collections.
#![forbid(unsafe_code)]
#![allow(clippy::print_stdout, reason = "a command")]

mod beir;
mod ndcg;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bm25_core::{Analyzer, Change, Document, Index, Language, Settings};
use clap::Parser;

const BATCH_DOCUMENTS: usize = 10_000;
/// Hits past the tenth are fetched so that ties around it can be broken as trec_eval does.
const RUN_DEPTH: usize = 100;

/// Print nDCG@10 for collections in BEIR layout, with title and text as fields
#[derive(Parser)]
#[command(bin_name = "cargo xtask relevance")]
struct Args {
    /// A collection, or a folder of them. Each holds corpus.jsonl, queries.jsonl and qrels.tsv
    /// (or qrels/test.tsv), plain or gzipped
    dir: PathBuf,
    /// The language of every collection, or of the one named; `none` is the default analysis
    #[arg(long, value_name = "[COLLECTION=]LANGUAGE", value_parser = parse_choice)]
    language: Vec<Choice>,
}

#[derive(Clone)]
struct Choice {
    collection: Option<String>,
    language: Option<Language>,
}

fn parse_choice(text: &str) -> Result<Choice> {
    let (collection, language) = match text.rsplit_once('=') {
        Some((collection, language)) => (Some(collection.to_owned()), language),
        None => (None, text),
    };
    let language = (language != "none").then(|| language.parse()).transpose()?;
    Ok(Choice {
        collection,
        language,
    })
}

fn main() -> Result<()> {
    let args = Args::parse();
    let collections = beir::collections(&args.dir)?;
    for name in args
        .language
        .iter()
        .filter_map(|choice| choice.collection.as_ref())
    {
        let dir = args.dir.display();
        ensure!(
            collections.contains_key(name),
            "{dir} holds no collection named {name}"
        );
    }
    let choice = |name| {
        args.language
            .iter()
            .rfind(|choice| choice.collection.as_ref() == name)
    };

    println!("| Collection | Language | Documents | Queries | nDCG@10 |\n|---|---|---|---|---|");
    let mut total = 0.0;
    for (name, dir) in &collections {
        let language = choice(Some(name))
            .or(choice(None))
            .and_then(|choice| choice.language);
        let index = load(dir, language)?;
        let scores = evaluate(dir, &index)?;
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        let language = language.map_or("none", Language::name);
        let (documents, queries) = (index.snapshot().len(), scores.len());
        println!("| {name} | {language} | {documents} | {queries} | {mean:.4} |");
        total += mean;
    }
    println!("| mean | | | | {:.4} |", total / collections.len() as f64);
    Ok(())
}

fn load(dir: &Path, language: Option<Language>) -> Result<Index> {
    let mut index = Index::with_settings(Settings {
        analyzer: language.map(Analyzer::for_language).unwrap_or_default(),
        store_text: false,
    });
    let mut batch = Vec::new();
    for record in beir::records(dir, "corpus.jsonl")? {
        let beir::Record { id, title, text } = record?;
        let document = Document::new().text("title", title.unwrap_or_default());
        batch.push(Change::Add(id.into(), document.text("text", text)));
        if batch.len() == BATCH_DOCUMENTS {
            index.write(&std::mem::take(&mut batch))?;
        }
    }
    index.write(&batch)?;
    Ok(index)
}

/// The nDCG@10 of each query that has judgements.
fn evaluate(dir: &Path, index: &Index) -> Result<Vec<f64>> {
    let mut judgements = beir::judgements(dir)?;
    let mut scores = Vec::new();
    for query in beir::records(dir, "queries.jsonl")? {
        let query = query?;
        if let Some(gains) = judgements.remove(&query.id) {
            let hits = index.search(&query.text, RUN_DEPTH)?.into_iter();
            let run = hits.map(|hit| (hit.score, hit.id.to_string())).collect();
            scores.push(ndcg::at_10(run, &gains));
        }
    }
    let (dir, missing) = (dir.display(), judgements.len());
    ensure!(
        missing == 0,
        "{dir}: {missing} judged queries are not in queries.jsonl"
    );
    ensure!(!scores.is_empty(), "{dir}: no query has judgements");
    Ok(scores)
}
