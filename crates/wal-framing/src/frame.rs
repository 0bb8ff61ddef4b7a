//! The frame codec, which needs no log around it.
//!
//! ```
//! use bytes::BytesMut;
//! use wal_framing::frame::{Codec, Frame};
//!
//! let codec = Codec::new(0x5a17);
//! let mut buffer = BytesMut::new();
//! codec.encode(&Frame::new(1, "hello"), &mut buffer)?;
//! assert_eq!(codec.decode(&mut buffer)?, Some(Frame::new(1, "hello")));
//!
//! let mut stream = Vec::new();
//! codec.write(&Frame::new(2, "world"), &mut stream)?;
//! assert_eq!(codec.read(stream.as_slice())?, Some(Frame::new(2, "world")));
//! # Ok::<(), wal_framing::frame::FrameError>(())
//! ```
#![deny(clippy::indexing_slicing)]

use std::io::{self, Read, Write};

use bytes::{Buf, BufMut, Bytes, BytesMut};
use crc32fast::Hasher;

/// The bytes before each payload.
pub const HEADER_BYTES: usize = 24;

/// The longest payload that the format can hold.
pub const MAX_PAYLOAD_BYTES: u32 = u32::MAX - 1;

/// In place of a length: this is the mark that a log leaves when it closes, and has no payload.
const CLOSE_MARK: u32 = u32::MAX;

/// A payload and its place in a sequence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The frame's number. The codec does not check the order.
    pub sequence: u64,
    /// How many frames just before this one were not yet known to be synced when it was written.
    pub unsynced_before: u32,
    /// The caller's bytes.
    pub payload: Bytes,
}

impl Frame {
    /// A frame with no unsynced frames before it.
    pub fn new(sequence: u64, payload: impl Into<Bytes>) -> Self {
        Self {
            sequence,
            unsynced_before: 0,
            payload: payload.into(),
        }
    }
}

/// Why a frame could not be encoded or decoded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FrameError {
    /// The header fails its checksum.
    #[error("no frame starts here: the header is damaged, or was written with another salt")]
    BadHeader,
    /// The payload fails its checksum.
    #[error("the payload of frame {sequence} is damaged")]
    BadPayload {
        /// The frame's number.
        sequence: u64,
    },
    /// The stream ended inside a frame.
    #[error("the stream ends in the middle of a frame")]
    CutOff,
    /// The payload is longer than the codec allows.
    #[error("a payload of {size_bytes} bytes is over the codec's limit of {limit_bytes}")]
    TooLarge {
        /// Its length.
        size_bytes: u64,
        /// The limit.
        limit_bytes: u32,
    },
    /// The stream failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A header that passed its own checksum, so that its length can be trusted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    length: u32,
    pub(crate) sequence: u64,
    pub(crate) unsynced_before: u32,
    payload_crc: u32,
    pub(crate) header_crc: u32,
}

impl Header {
    pub(crate) fn is_close_mark(&self) -> bool {
        self.length == CLOSE_MARK
    }

    pub(crate) fn payload_bytes(&self) -> usize {
        if self.is_close_mark() {
            0
        } else {
            self.length as usize
        }
    }

    pub(crate) fn frame_bytes(&self) -> u64 {
        HEADER_BYTES as u64 + self.payload_bytes() as u64
    }

    /// The last frame that this one vouches for.
    pub(crate) fn synced_through(&self) -> u64 {
        self.sequence
            .saturating_sub(1 + u64::from(self.unsynced_before))
    }

    /// The sequence field of what may or may not be a header: a cheap first test when searching.
    pub(crate) fn peek_sequence(bytes: &[u8; HEADER_BYTES]) -> u64 {
        let [_, _, _, _, fields @ ..] = bytes;
        fields.as_slice().get_u64_le()
    }
}

/// Encodes and decodes frames whose checksums are seeded by a salt.
///
/// With a random salt for each stream, neither stale bytes nor a frame inside somebody's payload
/// can pass as a frame of that stream. An encoder accepts exactly what the same decoder does.
#[derive(Clone, Debug)]
pub struct Codec {
    // Kept seeded, because making a hasher detects the processor's features again.
    header_hasher: Hasher,
    payload_hasher: Hasher,
    limit_bytes: u32,
}

impl Codec {
    /// A codec for payloads of up to [`MAX_PAYLOAD_BYTES`].
    pub fn new(salt: u64) -> Self {
        Self {
            header_hasher: Hasher::new_with_initial(salt as u32),
            payload_hasher: Hasher::new_with_initial((salt >> 32) as u32),
            limit_bytes: MAX_PAYLOAD_BYTES,
        }
    }

    /// Lowers the longest payload, and so the memory that a peer can make a decoder use.
    #[must_use]
    pub fn with_limit(self, limit_bytes: u32) -> Self {
        Self {
            limit_bytes: limit_bytes.min(MAX_PAYLOAD_BYTES),
            ..self
        }
    }

    /// Appends a frame to a buffer.
    pub fn encode(&self, frame: &Frame, buffer: &mut BytesMut) -> Result<(), FrameError> {
        self.write(frame, buffer.writer())
    }

    /// Takes the first frame off a buffer, without copying its payload, or gives `None` if the
    /// buffer does not hold all of it yet. The buffer changes only when a frame is returned.
    pub fn decode(&self, buffer: &mut BytesMut) -> Result<Option<Frame>, FrameError> {
        let Some((header, rest)) = buffer.split_first_chunk() else {
            return Ok(None);
        };
        let header = self.payload_header(header)?;
        let Some(payload) = rest.get(..header.payload_bytes()) else {
            return Ok(None);
        };
        self.require_intact(&header, payload)?;
        buffer.advance(HEADER_BYTES);
        Ok(Some(assemble(
            &header,
            buffer.split_to(header.payload_bytes()).freeze(),
        )))
    }

    /// Writes a frame to a stream, which it neither buffers nor flushes.
    pub fn write(&self, frame: &Frame, mut stream: impl Write) -> Result<(), FrameError> {
        self.require_within_limit(frame.payload.len())?;
        stream.write_all(&self.header(frame.sequence, frame.unsynced_before, &frame.payload))?;
        Ok(stream.write_all(&frame.payload)?)
    }

    /// Reads a frame from a stream, or gives `None` if it ends between frames. Memory grows with
    /// the bytes that arrive, not with the length that the header claims.
    pub fn read(&self, mut stream: impl Read) -> Result<Option<Frame>, FrameError> {
        let mut bytes = Vec::with_capacity(HEADER_BYTES);
        if stream
            .by_ref()
            .take(HEADER_BYTES as u64)
            .read_to_end(&mut bytes)?
            == 0
        {
            return Ok(None);
        }
        let header = self.payload_header(bytes.first_chunk().ok_or(FrameError::CutOff)?)?;
        bytes.clear();
        if stream.take(header.length.into()).read_to_end(&mut bytes)? < header.payload_bytes() {
            return Err(FrameError::CutOff);
        }
        self.require_intact(&header, &bytes)?;
        Ok(Some(assemble(&header, bytes.into())))
    }

    /// The caller has checked the payload against [`MAX_PAYLOAD_BYTES`].
    pub(crate) fn header(
        &self,
        sequence: u64,
        unsynced_before: u32,
        payload: &[u8],
    ) -> [u8; HEADER_BYTES] {
        self.seal(payload.len() as u32, sequence, unsynced_before, payload)
    }

    pub(crate) fn close_mark(&self, next_sequence: u64) -> [u8; HEADER_BYTES] {
        self.seal(CLOSE_MARK, next_sequence, 0, &[])
    }

    fn seal(
        &self,
        length: u32,
        sequence: u64,
        unsynced_before: u32,
        payload: &[u8],
    ) -> [u8; HEADER_BYTES] {
        let mut bytes = [0; HEADER_BYTES];
        let (fields, crc) = bytes.split_at_mut(HEADER_BYTES - 4);
        let mut rest = &mut *fields;
        rest.put_u32_le(length);
        rest.put_u64_le(sequence);
        rest.put_u32_le(unsynced_before);
        rest.put_u32_le(checksum(&self.payload_hasher, payload));
        crc.copy_from_slice(&checksum(&self.header_hasher, fields).to_le_bytes());
        bytes
    }

    #[inline]
    pub(crate) fn parse(&self, bytes: &[u8; HEADER_BYTES]) -> Option<Header> {
        let mut rest = bytes.as_slice();
        let header = Header {
            length: rest.get_u32_le(),
            sequence: rest.get_u64_le(),
            unsynced_before: rest.get_u32_le(),
            payload_crc: rest.get_u32_le(),
            header_crc: rest.get_u32_le(),
        };
        let [fields @ .., _, _, _, _] = bytes;
        (checksum(&self.header_hasher, fields) == header.header_crc).then_some(header)
    }

    #[inline]
    pub(crate) fn is_intact(&self, header: &Header, payload: &[u8]) -> bool {
        checksum(&self.payload_hasher, payload) == header.payload_crc
    }

    fn payload_header(&self, bytes: &[u8; HEADER_BYTES]) -> Result<Header, FrameError> {
        let header = self.parse(bytes).ok_or(FrameError::BadHeader)?;
        self.require_within_limit(header.length as usize)?;
        Ok(header)
    }

    fn require_intact(&self, header: &Header, payload: &[u8]) -> Result<(), FrameError> {
        let damaged = FrameError::BadPayload {
            sequence: header.sequence,
        };
        self.is_intact(header, payload).then_some(()).ok_or(damaged)
    }

    fn require_within_limit(&self, size_bytes: usize) -> Result<(), FrameError> {
        let (size_bytes, limit_bytes) = (size_bytes as u64, self.limit_bytes);
        if size_bytes > limit_bytes.into() {
            return Err(FrameError::TooLarge {
                size_bytes,
                limit_bytes,
            });
        }
        Ok(())
    }
}

#[inline]
fn checksum(seeded: &Hasher, bytes: &[u8]) -> u32 {
    let mut hasher = seeded.clone();
    hasher.update(bytes);
    hasher.finalize()
}

fn assemble(header: &Header, payload: Bytes) -> Frame {
    Frame {
        sequence: header.sequence,
        unsynced_before: header.unsynced_before,
        payload,
    }
}
