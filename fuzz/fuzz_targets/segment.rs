//! A damaged segment, with its checksums recomputed so that the decoders behind them are reached.
//!
//! It may then answer differently, but only with typed errors and well-formed results. One that
//! still verifies must be readable, and must merge into one that verifies.
#![no_main]

use std::sync::LazyLock;

use arbitrary::Arbitrary;
use bm25_core::raw::{Deletions, Merge, Prepared, Segment, Writer};
use bm25_core::{Change, Document, Error, Index, Result, Settings, Snapshot};
use bm25_model::{Generator, Model};

const CHUNK_BYTES: usize = 4096;
const K: usize = 5;

#[derive(Arbitrary, Debug)]
struct Input {
    original: u8,
    seed: u16,
    damage: (Damage, Option<Damage>, Option<Damage>),
}

#[derive(Arbitrary, Debug)]
struct Damage {
    /// One value in eight picks the footer, which is small and would otherwise seldom be hit.
    part: u8,
    offset: u32,
    edit: Edit,
}

#[derive(Arbitrary, Debug)]
enum Edit {
    Add(u8),
    Fill { byte: u8, length: u8 },
}

struct Original {
    bytes: Vec<u8>,
    model: Model,
    ids: u64,
}

/// What one padding document in so many says. Among 5,000, that makes a list of each layout: gaps
/// in several blocks, a bitmap, and a bitmap with impacts.
const PADDING: [(u64, &str); 3] = [(35, "ba ab ab "), (20, "ca "), (9, "a t a ")];

/// Short lists; varied documents and bitmaps; and lists of every layout, which need many documents.
static ORIGINALS: LazyLock<[Original; 3]> = LazyLock::new(|| {
    [(12, 0), (200, 1200), (12, 5000)].map(|(ids, padding)| {
        let mut generator = Generator::new(1, ids);
        let mut changes: Vec<_> = (0..ids).map(|_| generator.change()).collect();
        changes.push(Change::Add(
            ids.into(),
            generator.document_with_every_attribute(),
        ));
        changes.extend((0..padding).map(|number: u64| {
            let parts = PADDING
                .iter()
                .filter(|(period, _)| number.is_multiple_of(*period));
            let text: String = parts.map(|(_, text)| *text).collect();
            let document = match text.is_empty() {
                true => Document::new(),
                false => text.into(),
            };
            Change::Add((1000 + number).into(), document)
        }));
        let (mut index, mut model, mut bytes) = (Index::new(), Model::default(), Vec::new());
        changes.iter().for_each(|change| model.apply(change));
        index.write(&changes).unwrap();
        index.compact().unwrap();
        Merge::new(index.snapshot().segments())
            .write_to(&mut bytes)
            .unwrap();
        Original { bytes, model, ids }
    })
});

fn damaged(original: &[u8], damage: [Option<Damage>; 3]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    let footer_bytes = u32::from_le_bytes(*original[original.len() - 16..].first_chunk().unwrap());
    let (rest, footer) = bytes.split_at_mut(original.len() - footer_bytes as usize);
    let body_bytes = u64::from_le_bytes(*footer.first_chunk().unwrap());
    let (body, table) = rest.split_at_mut(body_bytes as usize);
    for Damage { part, offset, edit } in damage.iter().flatten() {
        let target = if part % 8 == 7 {
            &mut *footer
        } else {
            &mut *body
        };
        let offset = *offset as usize % target.len();
        match *edit {
            Edit::Add(amount) => target[offset] = target[offset].wrapping_add(amount),
            Edit::Fill { byte, length } => {
                let filled = target[offset..]
                    .iter_mut()
                    .take(usize::from(length % 16) + 1);
                filled.for_each(|target| *target = byte);
            }
        }
    }
    for (chunk, checksum) in body.chunks(CHUNK_BYTES).zip(table.as_chunks_mut().0) {
        *checksum = crc32fast::hash(chunk).to_le_bytes();
    }
    footer[8..16].copy_from_slice(&u64::from(crc32fast::hash(table)).to_le_bytes());
    let (covered, end) = footer.split_at_mut(footer.len() - 8);
    end[..4].copy_from_slice(&crc32fast::hash(covered).to_le_bytes());
    bytes
}

#[derive(Clone, Copy)]
struct Expectation {
    verified: bool,
}

impl Expectation {
    #[track_caller]
    fn of<T>(self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(Error::Corrupt { .. } | Error::NewerFormat { .. }) if !self.verified => None,
            // Damage can rename an attribute.
            Err(Error::UnknownAttribute { .. }) => None,
            Err(other) => panic!("{other:?}, and verified is {}", self.verified),
        }
    }
}

fn read(index: &Snapshot, generator: &mut Generator, expect: Expectation, model: Option<&Model>) {
    for _ in 0..4 {
        let request = generator.request();
        if let Some(hits) = expect.of(index.search(request.search(), K)) {
            assert!(hits.len() <= K && hits.is_sorted_by(|a, b| a.rank_order(b).is_le()));
            model.inspect(|model| model.assert_hits(&request, 0, K, &hits));
        }
        let count = expect.of(index.count(request.search()));
        assert!(!expect.verified || count <= Some(index.len()));
        expect.of(index.explain(request.search(), generator.id()));
        expect.of(index.get(generator.id()));
    }
    expect.of(index.matching_ids(&generator.filter(1)));
    expect.of(index.field_names());
    expect.of(index.attribute_names());
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    // The larger ones are slower, so they are drawn half as often.
    let original = &ORIGINALS[usize::from(input.original % 4).saturating_sub(1)];
    let (first, second, third) = input.damage;
    let bytes = damaged(&original.bytes, [Some(first), second, third]);
    let model = (bytes == original.bytes).then_some(&original.model);
    let expect = Expectation {
        verified: model.is_some(),
    };
    let Some(segment) = expect.of(Segment::open(bytes.into(), "damaged")) else {
        return;
    };
    let expect = Expectation {
        verified: expect.of(segment.verify()).is_some(),
    };
    let none = Deletions::default();
    assert_eq!(segment.salvage(&none).count(), segment.documents() as usize);

    let (settings, mut generator) = (
        Settings::default(),
        Generator::new(input.seed.into(), original.ids),
    );
    let mut writer = Writer::from_segments(settings.clone(), vec![(segment, none)]).unwrap();
    read(&writer.snapshot(), &mut generator, expect, model);
    let changes = [generator.change(), generator.change()];
    expect.of(writer.apply(Prepared::new(&settings, &changes).unwrap()));
    writer.freeze().unwrap();
    let index = writer.snapshot();
    read(&index, &mut generator, expect, None);
    expect.of(index
        .documents()
        .try_for_each(|document| document.map(drop)));
    if let Some(merged) = expect.of(Merge::new(index.segments()).run_in_memory()) {
        assert_eq!(u64::from(merged.documents()), index.len());
        expect.of(merged.verify());
    }
});
