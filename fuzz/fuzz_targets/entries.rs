//! A damaged batch inside a frame whose checksums are good, and the same bytes as a bare log.
//!
//! A batch that decodes is applied whole, as the model says. Any other is damage, and the files
//! stay as they are. Whatever decodes survives encoding and decoding again.
#![no_main]

use std::sync::LazyLock;

use arbitrary::Arbitrary;
use bm25_fuzz::edit::Edits;
use bm25_fuzz::{index, log};
use bm25_model::{Generator, Model, Request};
use bm25_wal::fuzzing::{decode_bare, decode_batch, encode_batch};
use bm25_wal::wal_framing::Expected;
use bm25_wal::wal_framing::sim::SimDisk;
use bm25_wal::{Entry, Error, Token};

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    seed: u16,
    changes: u8,
    has_trailer: bool,
    edits: Edits,
    rest: &'a [u8],
}

static EMPTY_INDEX: LazyLock<SimDisk> = LazyLock::new(|| {
    let disk = SimDisk::new(0);
    index::open(&disk).unwrap().close().unwrap();
    disk
});

fn check_as_bare_log(bytes: &[u8]) {
    match decode_bare(bytes) {
        Ok((changes, skipped)) => {
            assert!(skipped.is_sorted_by(|earlier, later| earlier.offset < later.offset));
            assert!(skipped.iter().all(|skip| skip.offset < bytes.len() as u64));
            let clean = encode_batch(
                &changes
                    .iter()
                    .cloned()
                    .map(Entry::Change)
                    .collect::<Vec<_>>(),
            );
            assert!(clean.len() <= bytes.len());
            assert_eq!(decode_bare(&clean).unwrap(), (changes, Vec::new()));
        }
        Err(Error::MalformedBareLog { offset, .. }) => {
            drop(decode_bare(&bytes[..offset as usize]).unwrap())
        }
        Err(other) => panic!("{other}"),
    }
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let mut generator = Generator::new(input.seed.into(), 12);
    let mut valid: Vec<_> = (0..input.changes % 4)
        .map(|_| Entry::Change(generator.change()))
        .collect();
    if input.has_trailer {
        valid.extend([
            Entry::Token {
                token: Token::new("t").unwrap(),
                digest: 1,
            },
            Entry::Metadata("m".into()),
        ]);
    }
    let mut payload = encode_batch(&valid);
    assert_eq!(decode_batch(&payload).unwrap(), valid);
    input.edits.apply(&mut payload);
    payload.extend(input.rest);
    check_as_bare_log(&payload);

    let disk = EMPTY_INDEX.after_kill();
    log::open(&disk, Expected::default())
        .unwrap()
        .0
        .append(&[&payload])
        .unwrap();
    let (before, decoded) = (disk.files(), decode_batch(&payload));
    assert_eq!(index::passes_check(&disk), decoded.is_ok());
    let Ok(entries) = decoded else {
        assert!(index::open(&disk).is_err_and(|error| error.is_damage()));
        return assert_eq!(disk.files(), before);
    };
    assert_eq!(decode_batch(&encode_batch(&entries)).unwrap(), entries);

    let mut model = Model::default();
    for entry in &entries {
        if let Entry::Change(change) = entry {
            model.apply(change);
        }
    }
    let opened = index::open(&disk).unwrap();
    assert_eq!(&index::documents(&opened).unwrap(), model.documents());
    let request = Request::from(generator.query_text().as_str());
    model.assert_hits(&request, 0, 5, &opened.search(request.search(), 5).unwrap());
});
