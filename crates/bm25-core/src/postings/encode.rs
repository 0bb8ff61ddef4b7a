//! Writes posting lists.

use std::hint::select_unpredictable;

use super::bound::Reference;
use super::dense::{self, Layout};
use super::{BLOCK, Widths, bits, gaps, position_block};
use crate::fields::MajorField;
use crate::simd::dispatch;
use crate::{Error, Result, varint};

/// A term in more than one of this many documents is kept as a bitmap, which is probed without
/// decoding. Rarer terms would take much more room that way.
const BITMAP_RARITY: usize = 28;
/// From here on, a word of a bitmap has so many documents that its bound rules out few of them.
const IMPACTS_RARITY: usize = 14;

/// Encodes one term's list after another.
///
/// The caller appends to the three vectors. Positions are written first and may leave a block at a
/// time, so a term's positions need never be in memory together.
pub(crate) struct Encoder<'a> {
    pub(crate) docs: Vec<u32>,
    pub(crate) frequencies: Vec<u32>,
    /// Each position less the one before it in its document, for the postings not yet written.
    pub(crate) deltas: Vec<u32>,
    /// The offset and width of each block of positions written.
    position_blocks: Vec<(usize, u32)>,
    position_bytes: usize,
    block_data: Vec<u8>,
    codes: Vec<u32>,
    scratch: [u32; BLOCK],
    /// Saturated, which can only loosen a bound.
    lengths: &'a [[u8; 2]],
    reference: Reference,
    major: Option<&'a MajorField>,
    minor_docs: Vec<u32>,
    minor_frequencies: Vec<u32>,
}

/// The extent of a finished list.
pub(crate) struct Encoded {
    pub(crate) len: u32,
    pub(crate) position_bytes: usize,
    pub(crate) doc_bytes: usize,
}

impl<'a> Encoder<'a> {
    pub(crate) fn new(
        lengths: &'a [[u8; 2]],
        reference: Reference,
        major: Option<&'a MajorField>,
    ) -> Self {
        Self {
            docs: Vec::new(),
            frequencies: Vec::new(),
            deltas: Vec::new(),
            position_blocks: Vec::new(),
            position_bytes: 0,
            block_data: Vec::new(),
            codes: Vec::new(),
            scratch: [0; _],
            lengths,
            reference,
            major,
            minor_docs: Vec::new(),
            minor_frequencies: Vec::new(),
        }
    }

    /// Takes a whole list from its occurrences: ascending pairs of document and position.
    pub(crate) fn push_occurrences(&mut self, occurrences: &[(u32, u32)]) {
        self.docs.resize(occurrences.len(), 0);
        self.frequencies.resize(occurrences.len(), 0);
        self.deltas.resize(occurrences.len(), 0);
        let (docs, frequencies) = (
            &mut self.docs[..],
            &mut self.frequencies[..occurrences.len()],
        );
        let (mut len, mut last_doc, mut last_position, mut tf) = (0, u32::MAX, 0, 0);
        for (&(doc, position), delta) in occurrences.iter().zip(&mut self.deltas) {
            let is_repeat = doc == last_doc;
            len += usize::from(!is_repeat);
            tf = select_unpredictable(is_repeat, tf, 0) + 1;
            (docs[len - 1], frequencies[len - 1]) = (doc, tf);
            *delta = position - select_unpredictable(is_repeat, last_position, 0);
            (last_doc, last_position) = (doc, position);
        }
        self.docs.truncate(len);
        self.frequencies.truncate(len);
    }

    /// Writes the positions of the blocks that are complete.
    pub(crate) fn write_positions(&mut self, out: &mut Vec<u8>) {
        let complete_blocks = self.docs.len() / BLOCK;
        if complete_blocks > self.position_blocks.len() {
            dispatch!(_ => write_position_blocks(self, complete_blocks, out));
        }
    }

    /// Writes the rest of the positions.
    pub(crate) fn finish_positions(&mut self, out: &mut Vec<u8>) {
        dispatch!(_ => write_position_blocks(self, self.docs.len().div_ceil(BLOCK), out));
    }

    /// Writes the documents, as a list without positions if none have been written.
    pub(crate) fn write_documents(&mut self, out: &mut Vec<u8>) {
        dispatch!(_ => write_documents(self, out));
    }

    /// Writes the rest of the positions and then the documents, and starts an empty list.
    pub(crate) fn finish(&mut self, out: &mut Vec<u8>) -> Result<Encoded> {
        self.finish_positions(out);
        let start = out.len();
        if self.major.is_some() && !self.docs.is_empty() {
            self.write_minor_list(out);
        }
        self.write_documents(out);
        let encoded = Encoded {
            len: self.docs.len() as u32,
            position_bytes: std::mem::take(&mut self.position_bytes),
            doc_bytes: out.len() - start,
        };
        self.docs.clear();
        self.frequencies.clear();
        self.position_blocks.clear();
        let largest = encoded.position_bytes.max(encoded.doc_bytes);
        Error::check_size("one term's size in one segment", largest, i32::MAX as usize)?;
        Ok(encoded)
    }

    fn write_minor_list(&mut self, out: &mut Vec<u8>) {
        varint::put(out, self.minor_docs.len() as u64);
        if !self.minor_docs.is_empty() {
            self.swap_lists();
            let (position_blocks, mut list) =
                (std::mem::take(&mut self.position_blocks), Vec::new());
            self.write_documents(&mut list);
            varint::put_bytes(out, &list);
            self.position_blocks = position_blocks;
            self.docs.clear();
            self.frequencies.clear();
            self.swap_lists();
        }
    }

    fn swap_lists(&mut self) {
        std::mem::swap(&mut self.docs, &mut self.minor_docs);
        std::mem::swap(&mut self.frequencies, &mut self.minor_frequencies);
    }

    /// Sets `codes` to each posting's bound code.
    #[inline(always)]
    fn find_codes(&mut self) {
        let length = |doc: &u32| {
            self.lengths
                .get(*doc as usize)
                .map_or(0, |found| u16::from_le_bytes(*found))
        };
        let reference = self.reference;
        self.codes.clear();
        self.codes
            .extend(self.docs.iter().map(|doc| u32::from(length(doc))));
        for (code, tf) in self.codes.iter_mut().zip(&self.frequencies) {
            *code = reference.code(*code, *tf);
        }
    }
}

#[inline(always)]
fn least_code(codes: &[u32]) -> u8 {
    codes.iter().copied().fold(u8::MAX.into(), u32::min) as u8
}

#[inline(always)]
fn write_position_blocks(encoder: &mut Encoder<'_>, end_block: usize, out: &mut Vec<u8>) {
    let blocks = encoder
        .docs
        .chunks(BLOCK)
        .zip(encoder.frequencies.chunks(BLOCK))
        .take(end_block);
    let mut written = 0;
    for (docs, frequencies) in blocks.skip(encoder.position_blocks.len()) {
        let count: usize = frequencies.iter().map(|tf| *tf as usize).sum();
        let deltas = encoder
            .deltas
            .get(written..written + count)
            .unwrap_or_default();
        let start = out.len();
        let width = position_block::write(frequencies, deltas, out);
        encoder
            .position_blocks
            .push((encoder.position_bytes, width));
        encoder.position_bytes += out.len() - start;
        written += deltas.len();
        let (Some(major), mut rest) = (encoder.major, deltas) else {
            continue;
        };
        for (doc, tf) in docs.iter().zip(frequencies) {
            let outside =
                major.count_outside(*doc, rest.split_off(..*tf as usize).unwrap_or_default());
            if outside > 0 {
                encoder.minor_docs.push(*doc);
                encoder.minor_frequencies.push(outside);
            }
        }
    }
    encoder.deltas.drain(..written);
}

#[inline(always)]
fn write_documents(encoder: &mut Encoder<'_>, out: &mut Vec<u8>) {
    encoder.find_codes();
    let scratch = &mut encoder.scratch;
    let len = encoder.docs.len();
    // A list whose positions were not written has no blocks of them.
    let mut position_blocks = encoder
        .position_blocks
        .iter()
        .copied()
        .chain(std::iter::repeat((0, 0)));
    if len == 0 {
        return;
    }
    if len <= BLOCK {
        let (_, position_width) = position_blocks.next().unwrap_or_default();
        let header = out.len();
        out.extend([least_code(&encoder.codes), 0, 0]);
        let frequency_width = write_frequencies(&encoder.frequencies, scratch, out);
        let gap_width = gaps::write(&encoder.docs, u32::MAX, out);
        let widths = Widths::new(gap_width, frequency_width, position_width);
        out[header + 1..header + 3].copy_from_slice(&widths.0.to_le_bytes());
        return;
    }

    let layout = match encoder.lengths.len() / len {
        ..IMPACTS_RARITY => Layout::WithImpacts,
        IMPACTS_RARITY..BITMAP_RARITY => Layout::Bitmap,
        _ => Layout::Gaps,
    };
    let is_bitmap = layout != Layout::Gaps;
    out.extend([least_code(&encoder.codes), layout as u8]);
    out.extend(encoder.codes.chunks(BLOCK).map(least_code));
    let blocks = || {
        encoder
            .docs
            .chunks(BLOCK)
            .zip(encoder.frequencies.chunks(BLOCK))
    };
    for (docs, _) in blocks() {
        out.extend(docs[docs.len() - 1].to_le_bytes());
    }
    let (data, mut previous) = (&mut encoder.block_data, u32::MAX);
    data.clear();
    for ((docs, frequencies), (position_offset, position_width)) in blocks().zip(position_blocks) {
        out.extend((data.len() as u32).to_le_bytes());
        out.extend((position_offset as u32).to_le_bytes());
        let frequency_width = write_frequencies(frequencies, scratch, data);
        let gap_width = if is_bitmap {
            0
        } else {
            gaps::write(docs, previous, data)
        };
        out.extend(
            Widths::new(gap_width, frequency_width, position_width)
                .0
                .to_le_bytes(),
        );
        previous = docs[docs.len() - 1];
    }
    if is_bitmap {
        dense::write(
            layout,
            &encoder.docs,
            &encoder.codes,
            encoder.lengths.len() as u32,
            out,
        );
    }
    out.extend_from_slice(data);
}

#[inline(always)]
fn write_frequencies(frequencies: &[u32], scratch: &mut [u32; BLOCK], out: &mut Vec<u8>) -> u32 {
    let extra = &mut scratch[..frequencies.len()];
    extra
        .iter_mut()
        .zip(frequencies)
        .for_each(|(extra, tf)| *extra = tf - 1);
    let width = bits::width_of(extra);
    bits::pack(extra, width, out);
    width
}
