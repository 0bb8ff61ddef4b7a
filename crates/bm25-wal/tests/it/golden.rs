//! A stored index of format version 1 still opens and answers as it did when it was written.
//!
//! Setting `BM25_WAL_WRITE_GOLDEN` makes this write the index and its answers first. That is for a
//! format that has not been released: a released one's files never change.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use bm25_wal::{Batch, Document, Filter, Index, Language, Query, Resolution, Search, check};

use crate::support::*;

const TEXTS: [&str; 6] = [
    "The running foxes jumped over sleeping dogs",
    "Café crème at the naïve Straße",
    "明天去北京开会用zoom",
    "Η γρήγορη καφέ αλεπού",
    "Быстрая лиса, 빠른 여우, すばやい狐",
    "node-07 doesn't generously respond",
];
const QUERIES: [&str; 16] = [
    "fox run",
    "cafe strasse",
    "北京",
    "用",
    "αλεπου",
    "ЛИСА 여우",
    "狐",
    "generous respond",
    "\"sleeping dog\"",
    "title:report -fox",
    "jump*",
    "node 07",
    "rare",
    "common w17",
    "+rare +common +filler",
    "\"filler rare\"",
];

fn document(id: u64) -> Document {
    Document::new()
        .text("title", format!("report {}", id % 7))
        .text(
            "body",
            [TEXTS[id as usize % 6]]
                .repeat(1 + id as usize % 5)
                .join(" "),
        )
        .attribute("year", 2000 + id as i64 % 25)
        .attribute("weight", id as f64 / 4.0)
        .attribute("tags", ["all", ["even", "odd"][id as usize % 2]])
        .attribute("draft", id.is_multiple_of(5))
        .stored("source", format!("row {id}"))
}

/// Enough documents and terms for each layout of a list, and for the guide to the terms.
fn filler() -> Batch {
    let mut batch = Batch::new();
    for id in 1000..5000u64 {
        let sometimes = |word: &'static str, period: u64| {
            word.repeat((id % period == 0) as usize * (1 + id as usize % 7))
        };
        let text = format!(
            "filler {}{}w{}",
            sometimes("rare ", 30),
            sometimes("common ", 20),
            id % 300
        );
        batch.add(id, text);
    }
    batch
}

fn repeatable_batch() -> Batch {
    let filter = Filter::range("year", 2023..).and(!Filter::equals("draft", true));
    let filter = filter.or(Filter::ids([100]));
    adding("notes/a.md", TEXTS[1])
        .remove_matching(filter)
        .metadata("position 9")
        .token(token("last"))
        .clone()
}

fn write_index(path: &Path) {
    let index = inline()
        .language(Language::English)
        .checkpoint_on_close(false)
        .open(path)
        .unwrap();
    for id in 0..300u64 {
        index
            .write(
                Batch::new()
                    .add(id, document(id))
                    .token(token(&format!("row {id}"))),
            )
            .unwrap();
    }
    index.write(&filler()).unwrap();
    index.checkpoint().unwrap();
    index
        .write(
            adding(u64::MAX, TEXTS[2])
                .add("007", document(3))
                .remove(6)
                .add(12, ""),
        )
        .unwrap();
    index.checkpoint().unwrap();
    index
        .write(adding(1, TEXTS[0]).add(2, document(4)).remove("007"))
        .unwrap();
    index.write(&repeatable_batch()).unwrap();
    index.close().unwrap();
}

fn answers(index: &Index) -> String {
    let mut text = format!(
        "{} documents at {}, {:?}\n",
        index.len(),
        index.sequence(),
        index.metadata()
    );
    for query in QUERIES {
        let all = Search::new(Query::parse(query).unwrap()).weight("title", 2.0);
        let recent = all.clone().filter(Filter::range("year", 2010..));
        write!(text, "{query}: {} hits;", index.count(&all).unwrap()).unwrap();
        for hit in [all, recent]
            .iter()
            .flat_map(|search| index.search(search, 3).unwrap())
        {
            write!(text, " {}={}", hit.id, hit.score).unwrap();
        }
        text.push('\n');
    }
    text
}

#[test]
fn version_1_answers_as_it_always_has() {
    let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden");
    let (stored, stored_answers) = (golden.join("v1"), golden.join("v1-answers.txt"));
    if std::env::var_os("BM25_WAL_WRITE_GOLDEN").is_some() {
        let _absent_the_first_time = fs::remove_dir_all(&stored);
        write_index(&stored);
        fs::write(
            &stored_answers,
            answers(&Index::open_read_only(&stored).unwrap()),
        )
        .unwrap();
    }
    let expected = fs::read_to_string(stored_answers)
        .unwrap()
        .replace("\r\n", "\n");
    assert!(!expected.contains(": 0 hits"));

    let directory = tempfile::tempdir().unwrap();
    let (copy, rebuilt) = (
        directory.path().join("copy"),
        directory.path().join("rebuilt"),
    );
    fs::create_dir(&copy).unwrap();
    for file in fs::read_dir(stored).unwrap().map(Result::unwrap) {
        fs::write(copy.join(file.file_name()), fs::read(file.path()).unwrap()).unwrap();
    }
    assert!(check(&copy).unwrap().is_sound());
    let index = Index::open(&copy).unwrap();
    assert_eq!(
        (answers(&index), index.recovery().replayed_batches),
        (expected.clone(), 2)
    );
    assert_eq!(
        index.resolve(&token("row 41")).unwrap(),
        Resolution::Committed { sequence: 42 }
    );
    assert!(index.write(&repeatable_batch()).unwrap().repeated);
    index.compact().unwrap();
    assert_eq!(answers(&index), expected);

    // Today's analyser must give the terms that the stored segments hold.
    write_index(&rebuilt);
    let rebuilt = Index::open(rebuilt).unwrap();
    assert_eq!(
        (answers(&rebuilt), documents(&rebuilt)),
        (expected, documents(&index))
    );
}
