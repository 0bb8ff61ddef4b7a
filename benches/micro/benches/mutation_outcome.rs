//! The path of every successful write, and the sanitiser.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use mutation_outcome::{Evidence, Message, Status, classify};

fn outcomes(criterion: &mut Criterion) {
    criterion.bench_function("classify and settle", |b| {
        let reply = Evidence::Reply {
            identity: 7,
            status: Status::Committed(42),
        };
        b.iter(|| classify(&7, black_box(reply.clone())).settle(|_| Ok(())));
    });
    let text = "login\twith hunter2 was refused\n".repeat(64);
    criterion.bench_function("sanitise 2 KiB", |b| {
        b.iter(|| Message::new(black_box(&text), &["hunter2", "key-5f2a"]));
    });
}

criterion_group!(benches, outcomes);
criterion_main!(benches);
