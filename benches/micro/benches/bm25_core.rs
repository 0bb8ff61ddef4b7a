//! Analysis, building, merging and searching, in memory.

use bm25_core::raw::{Merge, Prepared};
use bm25_core::{Analyzer, Change, Document, Filter, Index, Language, Query, Search, Settings};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use micro::{passages, word};

fn changes(count: usize) -> Vec<Change> {
    let add = |(id, text): (u64, String)| {
        Change::Add(
            id.into(),
            Document::from(text).attribute("percent", (id % 100) as i64),
        )
    };
    (0..).zip(passages(count)).map(add).collect()
}

fn analysis(criterion: &mut Criterion) {
    let ascii = passages(100).join(" ");
    let mut group = criterion.benchmark_group("analysis");
    for (name, analyzer, text) in [
        ("ascii", Analyzer::default(), ascii.clone()),
        ("accents", Analyzer::default(), ascii.replace('e', "é")),
        ("english", Analyzer::for_language(Language::English), ascii),
    ] {
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(name, |b| b.iter(|| analyzer.words(&text)));
    }
}

fn building(criterion: &mut Criterion) {
    let changes = changes(10_000);
    let mut group = criterion.benchmark_group("build");
    group
        .sample_size(20)
        .throughput(Throughput::Elements(changes.len() as u64));
    group.bench_function("one batch", |b| {
        b.iter(|| Prepared::new(&Settings::default(), &changes).unwrap())
    });
    let in_batches = |size| {
        let mut index = Index::new();
        changes
            .chunks(size)
            .for_each(|batch| index.write(batch).unwrap());
        index
    };
    group.bench_function("single writes", |b| b.iter(|| in_batches(1)));
    let merge = Merge::new(in_batches(2500).snapshot().segments());
    group.throughput(Throughput::Elements(merge.live_documents()));
    group.bench_function("merge", |b| b.iter(|| merge.run_in_memory().unwrap()));
}

fn searching(criterion: &mut Criterion) {
    let mut index = Index::new();
    index.write(&changes(100_000)).unwrap();
    index.compact().unwrap();
    let snapshot = index.snapshot();
    let words = |ranks: &[u32]| {
        ranks
            .iter()
            .map(|&rank| word(rank))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let short = words(&[3, 80, 900]);

    let mut group = criterion.benchmark_group("search");
    for (name, search) in [
        ("term", Search::new(word(80))),
        ("or", Search::new(&short)),
        ("and", Query::all(&short).into()),
        ("phrase", Query::phrase(words(&[3, 80])).into()),
        (
            "sentence",
            words(&[1, 2, 5, 9, 30, 80, 200, 900, 2500, 9000]).into(),
        ),
        ("prefix", Query::prefix(&word(80)[..3]).into()),
        ("fuzzy", Query::fuzzy(word(900), 1).into()),
        (
            "filtered",
            Search::new(&short).filter(Filter::range("percent", 0..10i64)),
        ),
    ] {
        assert!(
            snapshot.count(&search).unwrap() > 0,
            "{name} must have work to do"
        );
        group.bench_function(name, |b| b.iter(|| snapshot.search(&search, 10).unwrap()));
    }
    group.bench_function("count", |b| b.iter(|| snapshot.count(&short).unwrap()));
    group.bench_function("get", |b| {
        b.iter(|| snapshot.get(fastrand::u64(..100_000)).unwrap())
    });
    group.bench_function("parse", |b| {
        b.iter(|| Query::parse(r#"+quick "brown fox"~2 -dog (a b)^2"#).unwrap())
    });
}

criterion_group!(benches, analysis, building, searching);
criterion_main!(benches);
