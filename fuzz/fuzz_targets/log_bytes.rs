//! Log files of arbitrary bytes, mixed with headers and frames that have good checksums and
//! arbitrary fields. The checks are those of `replay` and `salvage`.
#![no_main]

use arbitrary::Arbitrary;
use bm25_fuzz::log::{self, DIRECTORY};
use bm25_wal::wal_framing::Expected;
use bm25_wal::wal_framing::sim::SimDisk;

const SALT: u64 = 7 << 32 | 9;

#[derive(Arbitrary, Debug)]
struct Input {
    first_sequence: Option<Number>,
    newest_file: Option<Number>,
    synced_through: Option<Number>,
    files: [Option<File>; 3],
}

#[derive(Arbitrary, Debug)]
struct File {
    /// How far `first_sequence` goes back, and how far `synced_through` goes on from it.
    header: Option<(Number, Number)>,
    pieces: Vec<Piece>,
}

#[derive(Arbitrary, Debug)]
enum Piece {
    Bytes(Vec<u8>),
    Zeros(u16),
    Next {
        unsynced_before: Number,
        payload: Vec<u8>,
    },
    CloseMark,
    Header {
        length: u32,
        skip: Number,
        unsynced_before: u32,
    },
}

#[derive(Arbitrary, Clone, Copy, Debug)]
enum Number {
    Zero,
    Small(u8),
    Any(u64),
}

impl Number {
    fn get(self) -> u64 {
        match self {
            Self::Zero => 0,
            Self::Small(number) => u64::from(number % 8),
            Self::Any(number) => number,
        }
    }
}

fn crc(seed: u64, bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(seed as u32);
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}

fn frame(length: u32, sequence: u64, unsynced_before: u32, payload: &[u8]) -> Vec<u8> {
    let fields = [
        &length.to_le_bytes()[..],
        &sequence.to_le_bytes(),
        &unsynced_before.to_le_bytes(),
        &crc(SALT >> 32, payload),
    ];
    let fields = fields.concat();
    [&fields[..], &crc(SALT, &fields), payload].concat()
}

fn file_bytes(file: &File, number: u64, sequence: &mut u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some((back, synced)) = file.header {
        *sequence = sequence.wrapping_sub(back.get());
        let fields = [
            number,
            *sequence,
            sequence.wrapping_sub(1).wrapping_add(synced.get()),
            SALT,
        ];
        let covered = [
            &b"WALFRAME\x01\0\0\0"[..],
            &fields.map(u64::to_le_bytes).concat(),
        ]
        .concat();
        bytes = [&covered[..], &crc(0, &covered)].concat().repeat(2);
    }
    for piece in &file.pieces {
        bytes.extend(match piece {
            Piece::Bytes(raw) => raw.clone(),
            Piece::Zeros(count) => vec![0; usize::from(count % 5000)],
            Piece::CloseMark => frame(u32::MAX, *sequence, 0, &[]),
            Piece::Header {
                length,
                skip,
                unsynced_before,
            } => frame(
                *length,
                sequence.wrapping_add(skip.get()),
                *unsynced_before,
                &[],
            ),
            Piece::Next {
                unsynced_before,
                payload,
            } => {
                let this = std::mem::replace(sequence, sequence.wrapping_add(1));
                frame(
                    payload.len() as u32,
                    this,
                    unsynced_before.get() as u32,
                    payload,
                )
            }
        });
    }
    bytes
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let (disk, mut sequence) = (SimDisk::new(0), 1);
    disk.set_contents(format!("{DIRECTORY}/lock"), "");
    for (number, file) in (1..).zip(&input.files) {
        if let Some(file) = file {
            disk.set_contents(
                log::path_of(number),
                file_bytes(file, number, &mut sequence),
            );
        }
    }
    let expected = Expected {
        first_sequence: input.first_sequence.map(Number::get),
        newest_file: input.newest_file.map(Number::get),
        synced_through: input.synced_through.map_or(0, Number::get),
    };
    let salvaged = log::salvage(&disk, expected);
    if let Ok(frames) = log::replay(&disk, expected) {
        assert!(salvaged.unwrap().starts_with(&frames));
    }
});
