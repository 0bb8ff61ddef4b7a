//! The fixed-size end of a segment: where everything else is, under its own checksum.

use std::sync::Arc;

use super::chunks::{self, Extent};
use super::tables::{Column, Rows};
use crate::{Error, Result, limits};

const MAGIC: [u8; 4] = *b"BM5S";
const VERSION: u32 = 1;
/// The footer's size, the version, the checksum and the magic. Every version ends with these, so
/// that a newer footer can be told from a damaged one.
const TAIL_BYTES: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Footer {
    pub(crate) body_bytes: u64,
    pub(crate) table_checksum: u64,
    pub(crate) documents: u64,
    pub(crate) tokens: u64,
    pub(crate) major_field: u64,
    pub(crate) lengths: Extent,
    pub(crate) long_lengths: Extent,
    pub(crate) term_index: Extent,
    pub(crate) store_index: Extent,
    /// Empty if any id is a string.
    pub(crate) number_ids: Column,
    /// Empty if the documents are in the order of their ids.
    pub(crate) id_order: Column,
    /// Empty if every id is a number.
    pub(crate) mixed_ids: Rows,
    pub(crate) field_names: Rows,
    pub(crate) field_spans: Rows,
    pub(crate) keys: Rows,
    pub(crate) key_docs: Rows,
    pub(crate) doc_keys: Rows,
}

impl Footer {
    /// The numbers in their stored order.
    fn numbers(&mut self) -> Vec<&mut u64> {
        fn of(column: &mut Column) -> [&mut u64; 4] {
            [
                &mut column.offset,
                &mut column.len,
                &mut column.least,
                &mut column.greatest,
            ]
        }
        let mut numbers = Vec::with_capacity(64);
        numbers.extend([
            &mut self.body_bytes,
            &mut self.table_checksum,
            &mut self.documents,
            &mut self.tokens,
            &mut self.major_field,
        ]);
        for extent in [
            &mut self.lengths,
            &mut self.long_lengths,
            &mut self.term_index,
            &mut self.store_index,
        ] {
            numbers.extend([&mut extent.offset, &mut extent.len]);
        }
        numbers.extend(
            [&mut self.number_ids, &mut self.id_order]
                .into_iter()
                .flat_map(of),
        );
        for rows in [
            &mut self.mixed_ids,
            &mut self.field_names,
            &mut self.field_spans,
            &mut self.keys,
            &mut self.key_docs,
            &mut self.doc_keys,
        ] {
            numbers.extend(of(&mut rows.starts));
            numbers.push(&mut rows.data_offset);
        }
        numbers
    }

    pub(crate) fn encode(mut self) -> Vec<u8> {
        let mut out: Vec<u8> = self
            .numbers()
            .into_iter()
            .flat_map(|number| number.to_le_bytes())
            .collect();
        out.extend(((out.len() + TAIL_BYTES) as u32).to_le_bytes());
        out.extend(VERSION.to_le_bytes());
        out.extend(crc32fast::hash(&out).to_le_bytes());
        out.extend(MAGIC);
        out
    }

    /// Reads the footer at the end of a whole segment, and gives its checksum too.
    pub(crate) fn decode(segment: &[u8], name: &Arc<str>) -> Result<(Self, u32)> {
        let corrupt = || Error::Corrupt {
            segment: name.clone(),
            offset: segment.len().saturating_sub(TAIL_BYTES) as u64,
            part: "footer",
        };
        let tail = segment.last_chunk::<TAIL_BYTES>().ok_or_else(corrupt)?;
        let &[size, version, checksum, MAGIC] = tail.as_chunks().0 else {
            return Err(corrupt());
        };
        let [size, version, checksum] = [size, version, checksum].map(u32::from_le_bytes);
        let start = segment
            .len()
            .checked_sub(size as usize)
            .ok_or_else(corrupt)?;
        let covered = segment.get(start..segment.len() - 8).ok_or_else(corrupt)?;
        if crc32fast::hash(covered) != checksum {
            return Err(corrupt());
        }
        if version > VERSION {
            return Err(Error::NewerFormat {
                segment: name.clone(),
                version,
            });
        }
        let mut footer = Self::default();
        let (numbers, stored) = (footer.numbers(), covered.as_chunks().0);
        let is_whole = version == VERSION && numbers.len() * 8 + TAIL_BYTES == size as usize;
        numbers
            .into_iter()
            .zip(stored)
            .for_each(|(number, bytes)| *number = u64::from_le_bytes(*bytes));
        (is_whole && footer.fits(start))
            .then_some((footer, checksum))
            .ok_or_else(corrupt)
    }

    /// Whether every part lies in the body and no count is larger than the body could hold, which
    /// bounds all later arithmetic, loops and allocations.
    fn fits(&self, bytes_before: usize) -> bool {
        let body = self.body_bytes;
        let inside = |extent: Extent| extent.offset.saturating_add(extent.len) <= body;
        let column = |column: &Column| column.len <= body + 1 && inside(column.extent());
        let rows = [
            &self.mixed_ids,
            &self.field_names,
            &self.field_spans,
            &self.keys,
            &self.key_docs,
            &self.doc_keys,
        ];
        body <= bytes_before as u64
            && body as usize + chunks::table_bytes(body as usize) == bytes_before
            && self.documents <= limits::SEGMENT_DOCUMENTS as u64
            && self.tokens <= self.documents << 32
            && self.lengths.len == self.documents * 2
            && [
                self.lengths,
                self.long_lengths,
                self.term_index,
                self.store_index,
            ]
            .into_iter()
            .all(inside)
            && [&self.number_ids, &self.id_order].into_iter().all(column)
            && rows
                .into_iter()
                .all(|rows| column(&rows.starts) && inside(rows.data()))
    }
}
