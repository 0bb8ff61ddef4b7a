//! Makes a JSON Lines corpus with one document for each entry of two dictionaries.
//!
//! A dictd dictionary is a gzip file of text, and an index whose lines hold a headword, an offset
//! and a length, separated by tabs. The two numbers are written in base 64.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::read::MultiGzDecoder;
use xshell::cmd;

use crate::workspace;

const DICTIONARIES: [&str; 2] = ["gcide", "wn"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file to write [default: target/corpus.jsonl]
    output: Option<PathBuf>,
    /// A folder with gcide.index, gcide.dict.dz, wn.index and wn.dict.dz. Without it the Debian
    /// packages are downloaded with apt-get, and not installed
    #[arg(long, value_name = "DIR")]
    dictd: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let shell = workspace::shell()?;
    let downloads = shell.create_temp_dir()?;
    let dictd = match &args.dictd {
        Some(folder) => folder.clone(),
        None => unpack_packages(downloads.path()).context(
            "cannot fetch the dictionaries: run `apt-get update` first, or name a folder with --dictd",
        )?,
    };
    let output = match &args.output {
        Some(path) => path.clone(),
        None => shell.create_dir("target")?.join("corpus.jsonl"),
    };

    let mut texts = Vec::new();
    for name in DICTIONARIES {
        let index = dictd.join(name).with_extension("index");
        texts.extend(read(&index).with_context(|| format!("cannot read {}", index.display()))?);
    }
    let file =
        File::create(&output).with_context(|| format!("cannot write {}", output.display()))?;
    let mut file = BufWriter::new(file);
    for (id, text) in texts.iter().enumerate() {
        writeln!(file, "{}", serde_json::json!({ "id": id, "text": text }))?;
    }
    file.flush()?;
    eprintln!("{} documents in {}", texts.len(), output.display());
    Ok(())
}

fn unpack_packages(folder: &Path) -> Result<PathBuf> {
    let shell = workspace::shell()?;
    shell.change_dir(folder);
    let packages = DICTIONARIES.map(|name| format!("dict-{name}"));
    cmd!(shell, "apt-get download {packages...}").run()?;
    for package in shell.read_dir(".")? {
        cmd!(shell, "dpkg-deb --extract {package} unpacked").run()?;
    }
    Ok(folder.join("unpacked/usr/share/dictd"))
}

fn read(index: &Path) -> Result<Vec<String>> {
    let mut body = Vec::new();
    MultiGzDecoder::new(File::open(index.with_extension("dict.dz"))?).read_to_end(&mut body)?;
    entries(&String::from_utf8_lossy(&fs::read(index)?), &body)
}

/// Each entry once, however many headwords lead to it, with its layout reduced to single spaces.
fn entries(index: &str, body: &[u8]) -> Result<Vec<String>> {
    let describes_the_file =
        |line: &str| line.starts_with("00-database") || line.starts_with("00database");
    let mut spans = BTreeSet::new();
    for line in index.lines().filter(|line| !describes_the_file(line)) {
        spans.insert(span(line).with_context(|| format!("malformed index line {line:?}"))?);
    }
    spans
        .into_iter()
        .map(|(start, end)| {
            let entry = body
                .get(start..end)
                .context("an entry lies outside the dictionary")?;
            Ok(String::from_utf8_lossy(entry)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "))
        })
        .collect()
}

fn span(line: &str) -> Option<(usize, usize)> {
    let mut numbers = line.split('\t').skip(1).map(base64_number);
    let (start, length) = (numbers.next()??, numbers.next()??);
    Some((start, start.checked_add(length)?))
}

fn base64_number(digits: &str) -> Option<usize> {
    let alphabet = ('A'..='Z')
        .chain('a'..='z')
        .chain('0'..='9')
        .chain(['+', '/']);
    digits.chars().try_fold(0usize, |number, digit| {
        let value = alphabet.clone().position(|letter| letter == digit)?;
        number.checked_mul(64)?.checked_add(value)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_big_endian_base_64() {
        assert_eq!(base64_number("B/"), Some(127));
        assert_eq!(base64_number("B!"), None);
    }

    #[test]
    fn an_entry_with_two_headwords_comes_once() {
        let index = "00-database-url\tA\tD\nowl\tL\tD\nfox\tD\tI\nvixen\tD\tI\n";
        assert_eq!(
            entries(index, b"urlred\n foxowl").unwrap(),
            ["red fox", "owl"]
        );
        assert!(entries(index, b"short").is_err());
    }
}
