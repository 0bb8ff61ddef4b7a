//! The manifest's bytes. It names everything that a checkpoint holds.

use std::path::Path;

use bytes::Bytes;

use super::record::{Horizons, Record};
use super::wire::{
    put_length, put_sized, put_u64, take_array, take_bool, take_list, take_sized, take_u32,
    take_u64,
};
use crate::{Error, Result};

pub(crate) const MAGIC: [u8; 8] = *b"BM25WIDX";
const VERSION: u32 = 1;
const CHECKSUM_BYTES: usize = 4;
/// The magic, the version, the index's id and the generation: enough to see that a manifest changed.
pub(crate) const STAMP_BYTES: usize = 28;
/// No history is this long. Refusing larger numbers keeps every later addition from overflowing.
const LARGEST_COUNTER: u64 = 1 << 62;

/// A repair adds this to the generation. It changes documents with no batch to show for it, and
/// readers have no other way to tell it from a checkpoint.
const REPAIR_GENERATIONS: u64 = 1 << 32;

/// What is fixed at creation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    pub(crate) index_id: u64,
    pub(crate) store_text: bool,
    pub(crate) analyzer: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Manifest {
    pub(crate) identity: Identity,
    /// Rises with each manifest written.
    pub(crate) generation: u64,
    /// The last batch that the segments hold.
    pub(crate) sequence: u64,
    pub(crate) log: LogMark,
    pub(crate) next_file: u64,
    pub(crate) metadata: Option<Bytes>,
    pub(crate) segments: Vec<SegmentFile>,
    pub(crate) tokens: Tokens,
}

/// What the log is known to hold, so that a shortened or missing file is noticed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LogMark {
    /// 0 until the log is created.
    pub(crate) newest_file: u64,
    pub(crate) synced_through: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SegmentFile {
    pub(crate) number: u64,
    pub(crate) size_bytes: u64,
    pub(crate) checksum: u32,
    pub(crate) deletions: Vec<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tokens {
    /// Tokens at or below these may have been forgotten.
    pub(crate) horizons: Horizons,
    /// Oldest first.
    pub(crate) files: Vec<TokenFile>,
    /// Too few to be worth a file.
    pub(crate) inline: Vec<Record>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TokenFile {
    pub(crate) number: u64,
    pub(crate) records: u64,
    /// The highest sequence number of each kind, or 0. Once both are forgotten, so is the file.
    pub(crate) newest: Horizons,
}

impl Manifest {
    pub(crate) fn empty(identity: Identity) -> Self {
        Self {
            identity,
            generation: 0,
            sequence: 0,
            log: LogMark::default(),
            next_file: 1,
            metadata: None,
            segments: Vec::new(),
            tokens: Tokens::default(),
        }
    }

    /// Wraps, so that the result can be read back whatever the generation was.
    pub(crate) fn mark_repaired(&mut self) {
        self.generation = (self.generation + REPAIR_GENERATIONS) % (LARGEST_COUNTER / 2);
    }

    /// Whether only batches can have changed the documents since `earlier`.
    pub(crate) fn continues(&self, earlier: &Self) -> bool {
        self.identity.index_id == earlier.identity.index_id
            && self.generation.wrapping_sub(earlier.generation) < REPAIR_GENERATIONS
    }

    pub(crate) fn stamp(&self) -> Vec<u8> {
        let mut out = MAGIC.to_vec();
        out.extend_from_slice(&VERSION.to_le_bytes());
        put_u64(&mut out, self.identity.index_id);
        put_u64(&mut out, self.generation);
        out
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut bytes = self.stamp();
        let out = &mut bytes;
        out.push(self.identity.store_text.into());
        put_sized(out, self.identity.analyzer.as_bytes());
        put_checksum(out);

        put_u64(out, self.sequence);
        put_u64(out, self.log.newest_file);
        put_u64(out, self.log.synced_through);
        put_u64(out, self.next_file);
        out.push(self.metadata.is_some().into());
        if let Some(metadata) = &self.metadata {
            put_sized(out, metadata);
        }
        put_length(out, self.segments.len());
        for segment in &self.segments {
            put_u64(out, segment.number);
            put_u64(out, segment.size_bytes);
            out.extend_from_slice(&segment.checksum.to_le_bytes());
            put_sized(out, &segment.deletions);
        }
        put_horizons(out, self.tokens.horizons);
        put_length(out, self.tokens.files.len());
        for file in &self.tokens.files {
            put_u64(out, file.number);
            put_u64(out, file.records);
            put_horizons(out, file.newest);
        }
        put_length(out, self.tokens.inline.len());
        self.tokens.inline.iter().for_each(|record| record.put(out));
        put_checksum(out);
        bytes
    }

    /// `path` is for errors.
    pub(crate) fn decode(bytes: &[u8], path: &Path) -> Result<Self> {
        let damaged = |problem| Error::damaged(path, problem);
        // Every version ends in this checksum, so a flipped version number is seen as damage.
        let mut rest = checked(bytes).ok_or_else(|| damaged("its checksum does not match"))?;
        match take_version(&mut &*rest) {
            Some(version) if version > VERSION => Err(Error::NewerFormat {
                path: path.into(),
                version,
            }),
            _ => take_manifest(&mut rest)
                .filter(|manifest| rest.is_empty() && manifest.is_consistent())
                .ok_or_else(|| damaged("it does not parse")),
        }
    }

    /// The head has its own checksum, so that repair keeps the settings when the rest is lost.
    pub(crate) fn salvage_identity(mut bytes: &[u8]) -> Option<Identity> {
        take_head(&mut bytes).map(|(identity, _)| identity)
    }

    /// The numbers of the segment and token files.
    pub(crate) fn file_numbers(&self) -> impl Iterator<Item = u64> {
        let segments = self.segments.iter().map(|segment| segment.number);
        segments.chain(self.tokens.files.iter().map(|file| file.number))
    }

    fn is_consistent(&self) -> bool {
        let mut numbers: Vec<u64> = self.file_numbers().collect();
        numbers.sort_unstable();
        numbers.push(self.next_file);
        numbers.is_sorted_by(|low, high| low < high)
            && (self.tokens.inline.iter()).all(|record| record.sequence <= self.sequence)
    }
}

fn put_checksum(out: &mut Vec<u8>) {
    let checksum = crc32fast::hash(out);
    out.extend_from_slice(&checksum.to_le_bytes());
}

/// The bytes before a final checksum that matches them.
fn checked(bytes: &[u8]) -> Option<&[u8]> {
    let (body, checksum) = bytes.split_last_chunk::<CHECKSUM_BYTES>()?;
    (crc32fast::hash(body) == u32::from_le_bytes(*checksum)).then_some(body)
}

/// Recomputes both checksums of a manifest whose other bytes were changed.
#[cfg(feature = "fuzzing")]
pub(crate) fn reseal(bytes: &mut [u8]) {
    let mut rest = bytes.get(STAMP_BYTES + 1..).unwrap_or_default();
    let head_end = take_sized(&mut rest).map(|_| bytes.len() - rest.len() + CHECKSUM_BYTES);
    for end in head_end.into_iter().chain([bytes.len()]) {
        let sealed = bytes.get_mut(..end).and_then(<[u8]>::split_last_chunk_mut);
        if let Some((body, checksum)) = sealed {
            *checksum = crc32fast::hash(body).to_le_bytes();
        }
    }
}

fn put_horizons(out: &mut Vec<u8>, horizons: Horizons) {
    put_u64(out, horizons.generated);
    put_u64(out, horizons.named);
}

fn take_horizons(input: &mut &[u8]) -> Option<Horizons> {
    Some(Horizons {
        generated: take_counter(input)?,
        named: take_counter(input)?,
    })
}

fn take_counter(input: &mut &[u8]) -> Option<u64> {
    take_u64(input).filter(|&number| number <= LARGEST_COUNTER)
}

fn take_version(input: &mut &[u8]) -> Option<u32> {
    take_array(input).filter(|magic| *magic == MAGIC)?;
    take_u32(input)
}

/// The identity and the generation.
fn take_head(input: &mut &[u8]) -> Option<(Identity, u64)> {
    let whole = *input;
    take_version(input).filter(|&version| version == VERSION)?;
    let index_id = take_u64(input)?;
    let generation = take_counter(input)?;
    let identity = Identity {
        index_id,
        store_text: take_bool(input)?,
        analyzer: str::from_utf8(take_sized(input)?).ok()?.into(),
    };
    take_u32(input)?;
    checked(whole.get(..whole.len() - input.len())?)?;
    Some((identity, generation))
}

fn take_manifest(input: &mut &[u8]) -> Option<Manifest> {
    let (identity, generation) = take_head(input)?;
    Some(Manifest {
        identity,
        generation,
        sequence: take_counter(input)?,
        log: LogMark {
            newest_file: take_counter(input)?,
            synced_through: take_counter(input)?,
        },
        next_file: take_counter(input)?,
        metadata: match take_bool(input)? {
            true => Some(Bytes::copy_from_slice(take_sized(input)?)),
            false => None,
        },
        segments: take_list(input, |input| {
            Some(SegmentFile {
                number: take_u64(input)?,
                size_bytes: take_u64(input)?,
                checksum: take_u32(input)?,
                deletions: take_sized(input)?.to_vec(),
            })
        })?,
        tokens: Tokens {
            horizons: take_horizons(input)?,
            files: take_list(input, |input| {
                Some(TokenFile {
                    number: take_u64(input)?,
                    records: take_counter(input)?,
                    newest: take_horizons(input)?,
                })
            })?,
            inline: take_list(input, Record::take)?,
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(bytes: &[u8]) -> Result<Manifest> {
        Manifest::decode(bytes, Path::new("manifest"))
    }

    fn sample() -> Manifest {
        let mut manifest = Manifest::empty(Identity {
            index_id: 7,
            store_text: true,
            analyzer: "default".into(),
        });
        manifest.next_file = 4;
        manifest.metadata = Some(Bytes::from_static(b"position"));
        manifest.segments.push(SegmentFile {
            number: 3,
            size_bytes: 100,
            checksum: 9,
            deletions: vec![1, 2],
        });
        manifest.tokens.files.push(TokenFile::default());
        manifest
    }

    #[test]
    fn every_flipped_bit_and_every_cut_is_damage() {
        let bytes = sample().encode();
        assert_eq!(decode(&bytes).unwrap(), sample());
        assert_eq!(sample().stamp(), bytes[..STAMP_BYTES]);
        for bit in 0..bytes.len() * 8 {
            let mut flipped = bytes.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(decode(&flipped).unwrap_err().is_damage());
            assert!(decode(&bytes[..bit / 8]).unwrap_err().is_damage());
        }
    }

    #[test]
    fn a_newer_version_is_not_called_damage() {
        let mut bytes = [&MAGIC[..], &2u32.to_le_bytes(), b"anything"].concat();
        put_checksum(&mut bytes);
        let error = decode(&bytes).unwrap_err();
        assert!(matches!(error, Error::NewerFormat { version: 2, .. }));
    }
}
