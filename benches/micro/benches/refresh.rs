//! What the retry adds to an invalidator's own work.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use refresh::{BoxError, Invalidate, NoOp, Retry};

fn retry(criterion: &mut Criterion) {
    let fails = |_: &u64| -> Result<(), BoxError> { Err("down".into()) };
    let targets: [(_, &dyn Invalidate<u64>); 2] = [("succeed", &NoOp), ("fail", &fails)];
    for (name, target) in targets {
        criterion.bench_function(&format!("8 targets that {name}"), |b| {
            b.iter(|| Retry::default().refresh_all(black_box([target; 8]), &1));
        });
    }
}

criterion_group!(benches, retry);
criterion_main!(benches);
