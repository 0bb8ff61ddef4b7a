//! Packs a list's documents, frequencies and bounds, a block at a time.

use super::bound::Reference;
use super::dense::{DenseWriter, Layout};
use super::{BLOCK, Widths, bits, gaps};

/// A term in more than one of this many documents is kept as a bitmap, which is probed without
/// decoding. Rarer terms would take much more room that way.
const BITMAP_RARITY: usize = 28;
/// From here on, a word of a bitmap has so many documents that its bound rules out few of them.
const IMPACTS_RARITY: usize = 14;

/// Where a block's positions are among those of its list, and the width that they keep outside.
#[derive(Clone, Copy, Default)]
pub(super) struct PositionBlock {
    pub(super) offset: u32,
    pub(super) width: u32,
}

struct Entry {
    bound: u8,
    last_doc: u32,
    data_offset: u32,
    position_offset: u32,
    widths: Widths,
}

pub(super) struct ListWriter<'a> {
    /// Saturated, which can only loosen a bound.
    lengths: &'a [[u8; 2]],
    reference: Reference,
    layout: Layout,
    len: u32,
    entries: Vec<Entry>,
    data: Vec<u8>,
    bitmap: DenseWriter,
    scratch: [u32; BLOCK],
}

impl<'a> ListWriter<'a> {
    pub(super) fn new(lengths: &'a [[u8; 2]], reference: Reference) -> Self {
        Self {
            lengths,
            reference,
            layout: Layout::Gaps,
            len: 0,
            entries: Vec::new(),
            data: Vec::new(),
            bitmap: DenseWriter::default(),
            scratch: [0; _],
        }
    }

    /// An empty list of the same segment.
    pub(super) fn another(&self) -> Self {
        Self::new(self.lengths, self.reference)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Does nothing once the list has begun.
    #[inline]
    pub(super) fn choose_layout(&mut self, whole_len: usize) {
        if !self.is_empty() || whole_len <= BLOCK {
            return;
        }
        self.layout = match self.lengths.len() / whole_len {
            ..IMPACTS_RARITY => Layout::WithImpacts,
            IMPACTS_RARITY..BITMAP_RARITY => Layout::Bitmap,
            _ => return,
        };
        self.bitmap
            .begin(self.layout, self.lengths.len() as u32, whole_len);
    }

    #[inline(always)]
    pub(super) fn add_block(
        &mut self,
        docs: &[u32],
        frequencies: &[u32],
        positions: PositionBlock,
    ) {
        let (scratch, data_offset) = (&mut self.scratch[..docs.len()], self.data.len() as u32);
        for (extra, tf) in scratch.iter_mut().zip(frequencies) {
            *extra = tf - 1;
        }
        let frequency_width = bits::width_of(scratch);
        bits::pack(scratch, frequency_width, &mut self.data);

        let codes = scratch;
        for (length, doc) in codes.iter_mut().zip(docs) {
            let found = self.lengths.get(*doc as usize);
            *length = found.map_or(0, |found| u16::from_le_bytes(*found)).into();
        }
        for (code, tf) in codes.iter_mut().zip(frequencies) {
            *code = self.reference.code(*code, *tf);
        }
        let mut gap_width = 0;
        if self.layout == Layout::Gaps {
            let previous = self.entries.last().map_or(u32::MAX, |entry| entry.last_doc);
            gap_width = gaps::write(docs, previous, &mut self.data);
        } else {
            self.bitmap.add(self.layout, docs, codes);
        }
        self.len += docs.len() as u32;
        self.entries.push(Entry {
            bound: codes.iter().copied().fold(u8::MAX.into(), u32::min) as u8,
            last_doc: docs[docs.len() - 1],
            data_offset,
            position_offset: positions.offset,
            widths: Widths::new(gap_width, frequency_width, positions.width),
        });
    }

    /// Writes the list, gives its length, and starts an empty one.
    #[inline]
    pub(super) fn finish(&mut self, out: &mut Vec<u8>) -> u32 {
        match &self.entries[..] {
            [] => {}
            [only] => {
                let [low, high] = only.widths.0.to_le_bytes();
                out.extend([only.bound, low, high]);
            }
            _ => self.write_tables(out),
        }
        out.extend_from_slice(&self.data);
        self.entries.clear();
        self.data.clear();
        self.layout = Layout::Gaps;
        std::mem::take(&mut self.len)
    }

    fn write_tables(&self, out: &mut Vec<u8>) {
        let bounds = self.entries.iter().map(|entry| entry.bound);
        out.extend([bounds.clone().fold(u8::MAX, u8::min), self.layout as u8]);
        out.extend(bounds);
        for entry in &self.entries {
            out.extend(entry.last_doc.to_le_bytes());
        }
        for entry in &self.entries {
            out.extend(entry.data_offset.to_le_bytes());
            out.extend(entry.position_offset.to_le_bytes());
            out.extend(entry.widths.0.to_le_bytes());
        }
        if self.layout != Layout::Gaps {
            self.bitmap.write(self.layout, out);
        }
    }
}
