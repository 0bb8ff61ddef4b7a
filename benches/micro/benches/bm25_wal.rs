//! Durable writes, opening, and taking a snapshot.

use bm25_wal::{Batch, Index};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use micro::passages;
use tempfile::TempDir;

/// Not the system's temporary folder: that is often in memory, where a sync costs nothing.
fn folder() -> TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

fn batches(count: usize, size: usize) -> Vec<Batch> {
    let mut batches = vec![Batch::new(); count];
    for (id, text) in passages(count * size).into_iter().enumerate() {
        batches[id / size].add(id, text);
    }
    batches
}

fn writing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("write");
    for size in [1, 100] {
        let (folder, batches) = (folder(), batches(50_000 / size, size));
        let (index, mut batches) = (Index::open(folder.path()).unwrap(), batches.iter().cycle());
        group.throughput(Throughput::Elements(size as u64));
        group.bench_function(format!("batch of {size}"), |b| {
            b.iter(|| index.write(batches.next().unwrap()).unwrap());
        });
    }
}

fn reading(criterion: &mut Criterion) {
    let folder = folder();
    let index = Index::open(folder.path()).unwrap();
    for batch in batches(100, 100) {
        index.write(&batch).unwrap();
    }
    let open = || Index::open_read_only(folder.path()).unwrap();
    criterion.bench_function("open/replay 10,000 documents", |b| b.iter(open));
    index.checkpoint().unwrap();
    criterion.bench_function("open/after a checkpoint", |b| b.iter(open));
    let reader = open();
    criterion.bench_function("catch up with nothing", |b| {
        b.iter(|| reader.catch_up().unwrap())
    });
    criterion.bench_function("snapshot", |b| b.iter(|| index.snapshot()));
}

criterion_group!(benches, writing, reading);
criterion_main!(benches);
