//! A valid log under structured damage. The model knows which frames were hit, and so exactly
//! what opening must say and what a salvage must find.
#![no_main]

use std::ops::Range;

use arbitrary::Arbitrary;
use bm25_fuzz::edit::Edit;
use bm25_fuzz::log::{self, Frames};
use bm25_wal::wal_framing::frame::HEADER_BYTES;
use bm25_wal::wal_framing::sim::{SimDisk, Survival};
use bm25_wal::wal_framing::storage::Storage;
use bm25_wal::wal_framing::{Error, Expected};

const HEADER_COPIES: [Range<usize>; 2] = [0..48, 48..96];

#[derive(Arbitrary, Debug)]
struct Input {
    closes: bool,
    /// A file, counted back from the newest, and an edit to it. Without one, the file is removed.
    damage: [Option<(u8, Option<Edit>)>; 3],
    groups: Vec<Group>,
}

#[derive(Arbitrary, Debug)]
struct Group {
    payload_sizes: (u8, Option<u8>, Option<u8>),
    rotates_if_low: u8,
}

/// A frame, or with no payload the close mark.
struct Written {
    file: u64,
    place: Range<usize>,
    sequence: u64,
    payload: Option<Vec<u8>>,
    synced_through: u64,
}

fn write(disk: &SimDisk, input: &Input) -> (Vec<Written>, u64) {
    let (mut writer, _) = log::open(disk, Expected::default()).unwrap();
    let mut written = Vec::new();
    for group in input.groups.iter().take(12) {
        let (first, second, third) = group.payload_sizes;
        let sizes = [Some(first), second, third].into_iter().flatten();
        let payloads: Vec<_> = sizes
            .map(|size| vec![size; 3 * usize::from(size)])
            .collect();
        let mut end = HEADER_COPIES[1].end + writer.file_bytes() as usize;
        let sequences = writer.append(&payloads).unwrap();
        for (sequence, payload) in sequences.clone().zip(payloads) {
            let place = end..end + HEADER_BYTES + payload.len();
            end = place.end;
            let (file, synced_through) = (writer.file_number(), sequences.start - 1);
            written.push(Written {
                file,
                place,
                sequence,
                payload: Some(payload),
                synced_through,
            });
        }
        if group.rotates_if_low < 40 {
            writer.rotate().unwrap();
        }
    }
    if input.closes && writer.file_bytes() > 0 {
        let (end, sequence) = (written.last().unwrap().place.end, writer.next_sequence());
        let (file, place) = (writer.file_number(), end..end + HEADER_BYTES);
        written.push(Written {
            file,
            place,
            sequence,
            payload: None,
            synced_through: sequence - 1,
        });
        writer.close().unwrap();
    }
    (written, writer.file_number())
}

fn frames<'a>(written: impl Iterator<Item = &'a Written>) -> Frames {
    written
        .filter_map(|frame| Some((frame.sequence, frame.payload.clone()?)))
        .collect()
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let original = SimDisk::new(0);
    let (written, newest) = write(&original, &input);
    let disk = original.after_power_cut(Survival::Nothing);
    for &(back, edit) in input.damage.iter().flatten() {
        let path = log::path_of(newest - u64::from(back) % newest);
        match (disk.contents(&path), edit) {
            (Ok(mut bytes), Some(edit)) => {
                edit.apply(&mut bytes);
                disk.set_contents(&path, bytes);
            }
            (Ok(_), None) => disk.remove(path.as_ref()).unwrap(),
            (Err(_), _) => {}
        }
    }

    let is_unchanged = |file, place: &Range<usize>| {
        let [now, before] =
            [&disk, &original].map(|disk| disk.contents(log::path_of(file)).unwrap_or_default());
        now.get(place.clone()) == before.get(place.clone())
    };
    let good_headers = |file| {
        HEADER_COPIES
            .iter()
            .filter(|copy| is_unchanged(file, copy))
            .count()
    };
    let is_intact =
        |frame: &&Written| good_headers(frame.file) > 0 && is_unchanged(frame.file, &frame.place);
    let intact: Vec<_> = written.iter().filter(is_intact).collect();

    let expected = Expected {
        first_sequence: Some(1),
        newest_file: Some(newest),
        synced_through: 0,
    };
    let has_every_header = (1..=newest).all(|file| good_headers(file) == 2);
    match log::salvage(&disk, expected) {
        Some(salvaged) => assert_eq!(salvaged, frames(intact.iter().copied())),
        None => assert!(!has_every_header),
    }

    let replayed = log::replay(&disk, expected);
    let is_vouched_for = |bad: &&Written| {
        bad.file < newest
            || intact
                .iter()
                .any(|later| later.synced_through >= bad.sequence)
    };
    if !has_every_header {
        assert!(replayed.is_err());
    } else if let Some(bad) = written
        .iter()
        .find(|frame| !is_intact(frame))
        .filter(is_vouched_for)
    {
        let Err(Error::Corrupt {
            sequence, offset, ..
        }) = replayed
        else {
            panic!("{replayed:?}")
        };
        assert_eq!((sequence, offset as usize), (bad.sequence, bad.place.start));
    } else {
        assert_eq!(
            replayed.unwrap(),
            frames(written.iter().take_while(is_intact))
        );
    }
});
