//! The frame codec, a synced append, and replay.

use std::hint::black_box;

use bytes::BytesMut;
use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use wal_framing::Log;
use wal_framing::frame::{Codec, Frame};

fn codec(criterion: &mut Criterion) {
    let codec = Codec::new(1);
    let mut group = criterion.benchmark_group("codec");
    for size_bytes in [256, 64 << 10] {
        let (frame, mut buffer) = (Frame::new(1, vec![7; size_bytes]), BytesMut::new());
        group.throughput(Throughput::Bytes(size_bytes as u64));
        codec.encode(&frame, &mut buffer).unwrap();
        group.bench_function(format!("decode {size_bytes} bytes"), |b| {
            let decode = |buffer: &mut BytesMut| codec.decode(buffer).unwrap().unwrap();
            b.iter_batched_ref(|| buffer.clone(), decode, BatchSize::NumIterations(64));
        });
        group.bench_function(format!("encode {size_bytes} bytes"), |b| {
            b.iter(|| {
                buffer.clear();
                codec.encode(&frame, black_box(&mut buffer)).unwrap();
            });
        });
    }
}

fn log(criterion: &mut Criterion) {
    const ENTRIES: u64 = 2000;
    const PAYLOAD: [u8; 256] = [7; 256];
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let mut group = criterion.benchmark_group("log");

    let log = Log::open(folder.path(), |_| {}).unwrap();
    for _ in 0..ENTRIES {
        log.append(PAYLOAD).unwrap();
    }
    log.close().unwrap();
    let replay = || Log::open(folder.path(), |entry| _ = black_box(entry.payload)).unwrap();
    group.throughput(Throughput::Elements(ENTRIES));
    group.bench_function("open, replay and close", |b| {
        b.iter(|| replay().close().unwrap())
    });

    let log = replay();
    group.throughput(Throughput::Elements(1));
    group.bench_function("append 256 bytes", |b| {
        b.iter(|| log.append(PAYLOAD).unwrap())
    });
}

criterion_group!(benches, codec, log);
criterion_main!(benches);
