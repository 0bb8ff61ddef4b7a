//! Merges the inputs' terms and their lists.

use fearless_simd::Simd;

use super::input::{Input, find_least};
use crate::postings::{BLOCK, BlockBuffers, Encoder, List};
use crate::segment::chunks::Sink;
use crate::segment::terms::{TermCursor, TermWriter, sort_prefix};
use crate::segment::write::MergeError;
use crate::simd::dispatch;

pub(super) fn merge_terms(
    inputs: &[Input<'_>],
    terms: &mut TermWriter,
    encoder: &mut Encoder<'_>,
    sink: &mut Sink<'_>,
) -> Result<(), MergeError> {
    let step = |cursor: &mut TermCursor<'_>| {
        Ok::<_, crate::Error>(cursor.advance()?.then(|| sort_prefix(cursor.term())))
    };
    let mut cursors: Vec<_> = inputs.iter().map(|input| input.segment.terms()).collect();
    let mut prefixes: Vec<_> = cursors.iter_mut().map(step).collect::<Result<_, _>>()?;
    let (mut alike, mut least, mut buffers) = (Vec::new(), Vec::new(), BlockBuffers::new());
    let mut lists = Vec::new();
    loop {
        find_least(prefixes.iter().copied(), &mut alike);
        find_least(
            alike.iter().map(|index| Some(cursors[*index].term())),
            &mut least,
        );
        least.iter_mut().for_each(|index| *index = alike[*index]);
        let Some(&first) = least.first() else {
            return Ok(());
        };
        lists.clear();
        for &index in &least {
            lists.push(cursors[index].take_postings(true)?);
        }
        // Only a list of several blocks has a layout to choose, before all of it has been read.
        let mut len = lists.iter().map(|postings| postings.len as usize).sum();
        if len > BLOCK {
            let kept = |(index, postings): (&usize, _)| inputs[*index].count_kept(postings);
            len = least.iter().zip(&lists).map(kept).sum();
        }
        for (&index, postings) in least.iter().zip(&lists) {
            let input = &inputs[index];
            let list = List::new(postings, input.segment.documents());
            if !dispatch!(simd => append_list(simd, input, &list, len, &mut buffers, encoder, sink))
            {
                return Err(cursors[index].corrupt().into());
            }
        }
        terms.add(cursors[first].term(), encoder, sink)?;
        sink.check()?;
        for &index in &least {
            prefixes[index] = step(&mut cursors[index])?;
        }
    }
}

#[cfg_attr(optimised, inline(always))]
fn append_list<S: Simd>(
    simd: S,
    input: &Input<'_>,
    list: &List<'_>,
    whole_len: usize,
    buffers: &mut BlockBuffers,
    encoder: &mut Encoder<'_>,
    sink: &mut Sink<'_>,
) -> bool {
    list.read_all(
        simd,
        input.segment.documents(),
        buffers,
        |docs, frequencies, mut deltas| {
            if input.keeps_all() {
                encoder
                    .docs
                    .extend(docs.iter().map(|doc| input.first_doc + doc));
                encoder.frequencies.extend_from_slice(frequencies);
                encoder.deltas.extend_from_slice(deltas);
            } else {
                for (doc, tf) in docs.iter().zip(frequencies) {
                    let own = deltas.split_off(..*tf as usize).unwrap_or_default();
                    if let Some(moved) = input.moved(*doc) {
                        encoder.docs.push(moved);
                        encoder.frequencies.push(*tf);
                        encoder.deltas.extend(own.iter().copied());
                    }
                }
            }
            encoder.write_positions(whole_len, &mut sink.buffer);
            sink.drain();
        },
    )
}
