//! The two kinds of table that per-document data is kept in.
//!
//! A table is written from a function that yields its content. The function is called more than
//! once, which spares holding the content in memory.

use super::chunks::{Chunks, Extent, Sink};
use crate::Result;

/// Integers, each less `least`, in as few bytes as the greatest needs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Column {
    pub(crate) offset: u64,
    pub(crate) len: u64,
    pub(crate) least: u64,
    pub(crate) greatest: u64,
}

impl Column {
    pub(crate) fn write(
        sink: &mut Sink<'_>,
        each: impl Fn(&mut dyn FnMut(u64)) -> Result<()>,
    ) -> Result<Self> {
        let mut column = Self {
            offset: sink.offset(),
            len: 0,
            least: u64::MAX,
            greatest: 0,
        };
        each(&mut |value| {
            column.len += 1;
            column.least = column.least.min(value);
            column.greatest = column.greatest.max(value);
        })?;
        column.least = column.least.min(column.greatest);
        let spare_bytes = 8 - column.width_bytes() as usize;
        if spare_bytes < 8 {
            each(&mut |value| {
                sink.buffer.extend((value - column.least).to_le_bytes());
                sink.buffer.truncate(sink.buffer.len() - spare_bytes);
                sink.drain();
            })?;
        }
        Ok(column)
    }

    #[inline(always)]
    fn width_bytes(&self) -> u64 {
        (64 - self.greatest.wrapping_sub(self.least).leading_zeros())
            .div_ceil(8)
            .into()
    }

    pub(crate) fn extent(&self) -> Extent {
        Extent {
            offset: self.offset,
            len: self.len.saturating_mul(self.width_bytes()),
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, chunks: &Chunks, index: u64, part: &'static str) -> Result<u64> {
        if index >= self.len {
            return Err(chunks.corrupt(self.offset, part));
        }
        let width = self.width_bytes();
        let bytes = chunks.read(self.offset + index * width, width, part)?;
        let above = bytes
            .iter()
            .rev()
            .fold(0, |value, byte| value << 8 | u64::from(*byte));
        Ok(self.least.wrapping_add(above))
    }
}

/// Byte strings, end to end, and where each begins.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rows {
    /// One more than there are rows. Its greatest value is the size of the data.
    pub(crate) starts: Column,
    pub(crate) data_offset: u64,
}

impl Rows {
    pub(crate) fn write(
        sink: &mut Sink<'_>,
        each: impl Fn(&mut dyn FnMut(&[u8])) -> Result<()>,
    ) -> Result<Self> {
        let starts = Column::write(sink, |emit| {
            let mut end = 0;
            emit(end);
            each(&mut |row| {
                end += row.len() as u64;
                emit(end);
            })
        })?;
        let data_offset = sink.offset();
        if starts.greatest > 0 {
            each(&mut |row| sink.put(row))?;
        }
        Ok(Self {
            starts,
            data_offset,
        })
    }

    pub(crate) fn len(&self) -> u64 {
        self.starts.len.saturating_sub(1)
    }

    pub(crate) fn data(&self) -> Extent {
        Extent {
            offset: self.data_offset,
            len: self.starts.greatest,
        }
    }

    /// Whether every row is empty.
    #[inline]
    pub(crate) fn is_blank(&self) -> bool {
        self.starts.greatest == 0
    }

    /// Where the rows from `first` up to `end` lie.
    #[inline(always)]
    pub(crate) fn span(
        &self,
        chunks: &Chunks,
        first: u64,
        end: u64,
        part: &'static str,
    ) -> Result<Extent> {
        let start = self.starts.get(chunks, first, part)?;
        let len = self.starts.get(chunks, end, part)?.wrapping_sub(start);
        Ok(Extent {
            offset: self.data_offset.saturating_add(start),
            len,
        })
    }

    #[inline(always)]
    pub(crate) fn get<'a>(
        &self,
        chunks: &'a Chunks,
        index: u64,
        part: &'static str,
    ) -> Result<&'a [u8]> {
        if self.is_blank() {
            return Ok(&[]);
        }
        chunks.extent(self.span(chunks, index, index + 1, part)?, part)
    }
}

/// The first index from `start` up to `end` for which `is_before` is false.
#[inline(always)]
pub(crate) fn partition_point(
    mut start: u64,
    mut end: u64,
    mut is_before: impl FnMut(u64) -> Result<bool>,
) -> Result<u64> {
    while start < end {
        let middle = start + (end - start) / 2;
        (start, end) =
            std::hint::select_unpredictable(is_before(middle)?, (middle + 1, end), (start, middle));
    }
    Ok(start)
}
