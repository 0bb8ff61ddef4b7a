//! Reads collections in the layout of the BEIR benchmark.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use flate2::read::MultiGzDecoder;

use crate::ndcg::Gains;

/// A document or a query.
#[derive(serde::Deserialize)]
pub(crate) struct Record {
    #[serde(rename = "_id", alias = "id")]
    pub(crate) id: String,
    pub(crate) title: Option<String>,
    pub(crate) text: String,
}

/// The collection at `dir`, or else those directly inside it, by name.
pub(crate) fn collections(dir: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let dir = fs::canonicalize(dir).with_context(|| format!("cannot open {}", dir.display()))?;
    let is_collection = |dir: &PathBuf| find(dir, "corpus.jsonl").is_some();
    let mut dirs = vec![dir.clone()];
    if !is_collection(&dir) {
        let entries = fs::read_dir(&dir)?.map(|entry| Ok(entry?.path()));
        dirs = entries.collect::<Result<_>>()?;
        dirs.retain(is_collection);
    }
    ensure!(
        !dirs.is_empty(),
        "no corpus.jsonl in {} or its folders",
        dir.display()
    );
    let name = |dir: &Path| dir.file_name().unwrap_or_default().display().to_string();
    Ok(dirs.into_iter().map(|dir| (name(&dir), dir)).collect())
}

fn find(dir: &Path, name: &str) -> Option<PathBuf> {
    let paths = [dir.join(name), dir.join(format!("{name}.gz"))];
    paths.into_iter().find(|path| path.is_file())
}

fn open(path: &Path) -> Result<BufReader<Box<dyn Read>>> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    Ok(BufReader::new(match path.extension() {
        Some(extension) if extension == "gz" => Box::new(MultiGzDecoder::new(file)),
        _ => Box::new(file),
    }))
}

pub(crate) fn records(dir: &Path, name: &str) -> Result<impl Iterator<Item = Result<Record>>> {
    let path = find(dir, name).with_context(|| format!("no {name} in {}", dir.display()))?;
    let records = serde_json::Deserializer::from_reader(open(&path)?).into_iter();
    Ok(records.map(move |record| record.with_context(|| format!("in {}", path.display()))))
}

/// The judged documents of each query.
pub(crate) fn judgements(dir: &Path) -> Result<HashMap<String, Gains>> {
    let path = find(dir, "qrels.tsv").or_else(|| find(dir, "qrels/test.tsv"));
    let path =
        path.with_context(|| format!("no qrels.tsv or qrels/test.tsv in {}", dir.display()))?;
    let mut judgements: HashMap<String, Gains> = HashMap::new();
    for (number, line) in (1..).zip(open(&path)?.lines()) {
        let place = || format!("{}:{number}", path.display());
        let line = line.with_context(place)?;
        match line.split('\t').collect::<Vec<_>>()[..] {
            [""] | ["query-id", ..] => {}
            [query, document, grade] => {
                let gains = judgements.entry(query.into()).or_default();
                gains.insert(document.into(), grade.trim().parse().with_context(place)?);
            }
            _ => bail!(
                "{}: expected a query, a document and a grade, between tabs",
                place()
            ),
        }
    }
    Ok(judgements)
}
