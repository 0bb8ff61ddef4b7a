//! A segment's body under checksums: one CRC-32 for each chunk, in a table after the body.
//!
//! A chunk is verified when it is first read, so opening costs the same at any size.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;

use crate::simd::prefetch_lines;
use crate::{Error, Result};

const CHUNK_BYTES: usize = 4096;
/// Output is handed on in writes of about this size.
const WRITE_BYTES: usize = 256 << 10;

/// A range of the body.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    pub(crate) offset: u64,
    pub(crate) len: u64,
}

pub(crate) fn table_bytes(body_bytes: usize) -> usize {
    body_bytes.div_ceil(CHUNK_BYTES) * 4
}

/// The only way to a segment's bytes.
pub(crate) struct Chunks {
    body: Bytes,
    table: Bytes,
    /// One bit for each chunk. Empty for bytes that never left this process's memory.
    verified: Box<[AtomicU64]>,
    name: Arc<str>,
}

impl Chunks {
    pub(crate) fn new(body: Bytes, table: Bytes, name: Arc<str>, is_trusted: bool) -> Self {
        let words = if is_trusted {
            0
        } else {
            body.len().div_ceil(CHUNK_BYTES * 64)
        };
        let verified = (0..words).map(|_| AtomicU64::new(0)).collect();
        Self {
            body,
            table,
            verified,
            name,
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    #[cold]
    pub(crate) fn corrupt(&self, offset: u64, part: &'static str) -> Error {
        Error::Corrupt {
            segment: self.name.clone(),
            offset,
            part,
        }
    }

    #[inline(always)]
    pub(crate) fn read(&self, offset: u64, len: u64, part: &'static str) -> Result<&[u8]> {
        let end = offset.saturating_add(len);
        if end > self.body.len() as u64 {
            return Err(self.corrupt(offset, part));
        }
        let (start, end) = (offset as usize, end as usize);
        let chunk = start / CHUNK_BYTES;
        let is_known = self.verified.get(chunk / 64).is_none_or(|word| {
            end <= (chunk + 1) * CHUNK_BYTES && word.load(Relaxed) >> (chunk % 64) & 1 == 1
        });
        if !is_known {
            self.verify(chunk, end.div_ceil(CHUNK_BYTES), part)?;
        }
        Ok(&self.body[start..end])
    }

    #[inline]
    pub(crate) fn extent(&self, extent: Extent, part: &'static str) -> Result<&[u8]> {
        self.read(extent.offset, extent.len, part)
    }

    /// Starts to fetch a short extent. Nothing is read, so nothing need be verified.
    #[inline]
    pub(crate) fn prefetch(&self, extent: Extent) {
        let end = extent
            .offset
            .saturating_add(extent.len + 63)
            .min(self.body.len() as u64);
        prefetch_lines(
            self.body
                .get(extent.offset as usize..end as usize)
                .unwrap_or_default(),
            6,
        );
    }

    /// The record at `index`, in an extent of records of `N` bytes.
    #[inline(always)]
    pub(crate) fn record<const N: usize>(
        &self,
        extent: Extent,
        index: u64,
        part: &'static str,
    ) -> Result<[u8; N]> {
        let record = match index < extent.len / N as u64 {
            true => self
                .read(extent.offset + index * N as u64, N as u64, part)?
                .first_chunk(),
            false => None,
        };
        record
            .copied()
            .ok_or_else(|| self.corrupt(extent.offset, part))
    }

    fn verify(&self, mut chunk: usize, end_chunk: usize, part: &'static str) -> Result<()> {
        while chunk < end_chunk {
            let word = &self.verified[chunk / 64];
            let known = (word.load(Relaxed) >> (chunk % 64)).trailing_ones() as usize;
            if known == 0 {
                self.check(chunk, part)?;
                word.fetch_or(1 << (chunk % 64), Relaxed);
            }
            chunk += known.max(1);
        }
        Ok(())
    }

    fn check(&self, chunk: usize, part: &'static str) -> Result<()> {
        let start = chunk * CHUNK_BYTES;
        let actual = crc32fast::hash(&self.body[start..self.body.len().min(start + CHUNK_BYTES)]);
        match self.table.as_chunks().0.get(chunk) {
            Some(expected) if *expected == actual.to_le_bytes() => Ok(()),
            _ => Err(self.corrupt(start as u64, part)),
        }
    }

    /// Checks every chunk anew, since mapped bytes can change after they were first read.
    pub(crate) fn check_all(&self) -> Result<()> {
        (0..self.body.len().div_ceil(CHUNK_BYTES))
            .try_for_each(|chunk| self.check(chunk, "checksum"))
    }

    pub(crate) fn table_checksum(&self) -> u32 {
        crc32fast::hash(&self.table)
    }
}

/// Writes a body and its table. Callers append to `buffer`, and call `drain` now and then.
pub(crate) struct Sink<'a> {
    pub(crate) buffer: Vec<u8>,
    /// With none, the whole segment stays in `buffer`.
    out: Option<&'a mut dyn io::Write>,
    drained_bytes: u64,
    table: Vec<u8>,
    /// Once this is set, output is dropped.
    failure: Option<io::Error>,
}

impl<'a> Sink<'a> {
    pub(crate) fn streaming(out: &'a mut dyn io::Write) -> Self {
        Self {
            out: Some(out),
            ..Self::in_memory(2 * WRITE_BYTES)
        }
    }

    pub(crate) fn in_memory(capacity_bytes: usize) -> Self {
        let buffer = Vec::with_capacity(capacity_bytes);
        Self {
            buffer,
            out: None,
            drained_bytes: 0,
            table: Vec::new(),
            failure: None,
        }
    }

    #[inline]
    pub(crate) fn offset(&self) -> u64 {
        self.drained_bytes + self.buffer.len() as u64
    }

    /// What has been written since `offset`.
    pub(crate) fn since(&self, offset: u64) -> Extent {
        Extent {
            offset,
            len: self.offset() - offset,
        }
    }

    #[inline]
    pub(crate) fn put(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
        self.drain();
    }

    #[inline]
    pub(crate) fn drain(&mut self) {
        if self.buffer.len() >= WRITE_BYTES && self.out.is_some() {
            let whole_chunks = self.buffer.len() / CHUNK_BYTES * CHUNK_BYTES;
            self.checksum(whole_chunks);
            self.write(whole_chunks);
        }
    }

    fn checksum(&mut self, len: usize) {
        for chunk in self.buffer[..len].chunks(CHUNK_BYTES) {
            self.table.extend(crc32fast::hash(chunk).to_le_bytes());
        }
    }

    fn write(&mut self, len: usize) {
        if let Some(out) = &mut self.out {
            if self.failure.is_none() {
                self.failure = out.write_all(&self.buffer[..len]).err();
            }
            self.buffer.drain(..len);
            self.drained_bytes += len as u64;
        }
    }

    /// Reports a failed write, so that the caller can stop early.
    #[inline]
    pub(crate) fn check(&mut self) -> io::Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Ends the body with its table, and then what `trailer` makes of the body's size and the
    /// table's checksum.
    pub(crate) fn finish(&mut self, trailer: impl FnOnce(u64, u32) -> Vec<u8>) {
        self.checksum(self.buffer.len());
        let trailer = trailer(self.offset(), crc32fast::hash(&self.table));
        self.buffer.extend_from_slice(&self.table);
        self.buffer.extend_from_slice(&trailer);
        self.write(self.buffer.len());
    }
}
