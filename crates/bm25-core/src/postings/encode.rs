//! Writes a term's positions and its lists.

use std::hint::select_unpredictable;

use super::bound::Reference;
use super::list_writer::{ListWriter, PositionBlock};
use super::{BLOCK, position_block};
use crate::fields::MajorField;
use crate::simd::dispatch;
use crate::{Error, Result, varint};

/// Encodes one term after another.
///
/// The caller appends to the three vectors. They may be encoded a block at a time, so that a long
/// list is only ever whole in its packed form, and its positions never are.
pub(crate) struct Encoder<'a> {
    pub(crate) docs: Vec<u32>,
    pub(crate) frequencies: Vec<u32>,
    /// Each position less the one before it in its document.
    pub(crate) deltas: Vec<u32>,
    list: ListWriter<'a>,
    position_bytes: usize,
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
            list: ListWriter::new(lengths, reference),
            position_bytes: 0,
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

    /// Encodes all blocks but the last, and writes their positions. `whole_len` is how many
    /// documents the whole list will have.
    pub(crate) fn write_positions(&mut self, whole_len: usize, out: &mut Vec<u8>) {
        if self.docs.len() > BLOCK {
            self.list.choose_layout(whole_len);
            let len = (self.docs.len() - 1) / BLOCK * BLOCK;
            dispatch!(_ => encode_blocks(self, len, Some(out)));
        }
    }

    /// Encodes what is left, and writes its positions if they are wanted.
    pub(crate) fn finish_positions(&mut self, out: Option<&mut Vec<u8>>) {
        self.list.choose_layout(self.docs.len());
        dispatch!(_ => encode_blocks(self, self.docs.len(), out));
    }

    /// Writes the list that has been encoded, gives its length, and starts an empty one.
    pub(crate) fn write_documents(&mut self, out: &mut Vec<u8>) -> u32 {
        self.list.finish(out)
    }

    /// Writes the rest of the positions and then the lists, and starts the next term.
    pub(crate) fn finish(&mut self, out: &mut Vec<u8>) -> Result<Encoded> {
        self.finish_positions(Some(out));
        let start = out.len();
        if self.major.is_some() && !self.list.is_empty() {
            self.write_minor_list(out);
        }
        let encoded = Encoded {
            len: self.write_documents(out),
            position_bytes: std::mem::take(&mut self.position_bytes),
            doc_bytes: out.len() - start,
        };
        let largest = encoded.position_bytes.max(encoded.doc_bytes);
        Error::check_size("one term's size in one segment", largest, i32::MAX as usize)?;
        Ok(encoded)
    }

    fn write_minor_list(&mut self, out: &mut Vec<u8>) {
        varint::put(out, self.minor_docs.len() as u64);
        if self.minor_docs.is_empty() {
            return;
        }
        let (mut list, mut bytes) = (self.list.another(), Vec::new());
        list.choose_layout(self.minor_docs.len());
        let frequencies = self.minor_frequencies.chunks(BLOCK);
        for (docs, frequencies) in self.minor_docs.chunks(BLOCK).zip(frequencies) {
            list.add_block(docs, frequencies, PositionBlock::default());
        }
        list.finish(&mut bytes);
        varint::put_bytes(out, &bytes);
        self.minor_docs.clear();
        self.minor_frequencies.clear();
    }
}

/// Encodes and drops the first `len` postings.
#[inline(always)]
fn encode_blocks(encoder: &mut Encoder<'_>, len: usize, mut out: Option<&mut Vec<u8>>) {
    let blocks = (encoder.docs[..len].chunks(BLOCK)).zip(encoder.frequencies[..len].chunks(BLOCK));
    let mut rest = &encoder.deltas[..];
    for (docs, frequencies) in blocks {
        let count: usize = frequencies.iter().map(|tf| *tf as usize).sum();
        let mut deltas = rest.split_off(..count).unwrap_or_default();
        let mut positions = PositionBlock::default();
        if let Some(out) = &mut out {
            let start = out.len();
            positions.offset = encoder.position_bytes as u32;
            positions.width = position_block::write(frequencies, deltas, out);
            encoder.position_bytes += out.len() - start;
        }
        encoder.list.add_block(docs, frequencies, positions);
        let Some(major) = encoder.major else {
            continue;
        };
        for (doc, tf) in docs.iter().zip(frequencies) {
            let own = deltas.split_off(..*tf as usize).unwrap_or_default();
            let outside = major.count_outside(*doc, own);
            if outside > 0 {
                encoder.minor_docs.push(*doc);
                encoder.minor_frequencies.push(outside);
            }
        }
    }
    let written = encoder.deltas.len() - rest.len();
    drop_first(&mut encoder.deltas, written);
    drop_first(&mut encoder.docs, len);
    drop_first(&mut encoder.frequencies, len);
}

#[inline(always)]
fn drop_first(values: &mut Vec<u32>, count: usize) {
    match count == values.len() {
        true => values.clear(),
        false => drop(values.drain(..count)),
    }
}
