//! A damaged manifest, mostly with its checksums recomputed so that the parser is reached.
//!
//! One that parses encodes back to the same bytes. An index that is refused is left alone, one that
//! passes its check is usable, and a repair ends in one that passes.
#![no_main]

use std::sync::{Arc, LazyLock};

use arbitrary::Arbitrary;
use bm25_fuzz::edit::Edits;
use bm25_fuzz::index;
use bm25_fuzz::log::DIRECTORY;
use bm25_model::Generator;
use bm25_wal::fuzzing::{reencode_manifest, reseal_manifest};
use bm25_wal::wal_framing::sim::SimDisk;
use bm25_wal::{Batch, Error, Token};

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    reseals_unless_low: u8,
    edits: Edits,
    rest: Option<&'a [u8]>,
}

/// Two segments with deletions, tokens in a file and in the manifest, metadata, and a log tail.
static ORIGINAL: LazyLock<SimDisk> = LazyLock::new(|| {
    let (disk, mut generator) = (SimDisk::new(0), Generator::new(1, 20));
    let index = index::open(&disk).unwrap();
    for number in 0..305 {
        let token = Token::new(&number.to_string()).unwrap();
        index
            .write(
                Batch::from_iter([generator.change()])
                    .token(token)
                    .metadata("position"),
            )
            .unwrap();
        if [299, 302].contains(&number) {
            index.checkpoint().unwrap();
        }
    }
    index.close().unwrap();
    assert!(
        disk.files()
            .keys()
            .any(|path| path.extension().is_some_and(|it| it == "tok"))
    );
    disk
});

libfuzzer_sys::fuzz_target!(|input: Input| {
    let (disk, path) = (ORIGINAL.after_kill(), format!("{DIRECTORY}/manifest"));
    let original = disk.contents(&path).unwrap();
    let mut bytes = original.clone();
    input.edits.apply(&mut bytes);
    bytes.extend(input.rest.unwrap_or_default());
    if input.reseals_unless_low >= 16 {
        reseal_manifest(&mut bytes);
    }
    let parsed = reencode_manifest(&bytes);
    match &parsed {
        Ok(encoded) => assert_eq!(*encoded, bytes),
        Err(error) => assert!(
            error.is_damage() || matches!(error, Error::NewerFormat { .. }),
            "{error}"
        ),
    }

    disk.set_contents(&path, &bytes[..]);
    let (before, is_sound) = (disk.files(), index::passes_check(&disk));
    assert!(is_sound || bytes != original);
    assert!(!is_sound || parsed.is_ok());
    let copy = disk.after_kill();
    let refusal = match index::open(&copy) {
        Ok(opened) => {
            let read = index::documents(&opened);
            let is_usable = read.is_ok()
                && opened.add_document("new", "fox").is_ok()
                && opened.compact().is_ok();
            assert!(is_usable || !is_sound);
            None
        }
        Err(error) => {
            assert!(!is_sound || !error.is_damage(), "{error}");
            assert_eq!(copy.files(), before);
            Some(error)
        }
    };
    if !is_sound && refusal.is_none_or(|error| error.is_damage()) {
        match index::options().repair_on(Arc::new(disk.clone()), DIRECTORY) {
            Ok(_) => assert!(index::passes_check(&disk)),
            // Under a good checksum, another analyser's name is no damage that a repair may undo.
            Err(Error::AnalyzerNeeded { .. }) => assert_eq!(disk.files(), before),
            Err(error) => panic!("{error}"),
        }
    }
});
