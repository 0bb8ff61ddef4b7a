//! The live documents of several segments, as the content of one.

use super::input::{Input, find_least};
use super::postings::merge_terms;
use crate::fields::{FieldNames, FieldSpan, decode_spans, encode_spans};
use crate::id::IdRef;
use crate::part::SegmentInfo;
use crate::postings::Encoder;
use crate::segment::chunks::Sink;
use crate::segment::store::StoreWriter;
use crate::segment::terms::TermWriter;
use crate::segment::write::{Content, EmitRow, MergeError};
use crate::source::Source;
use crate::{Error, Result, limits};

const UNUSED: u32 = u32::MAX;

pub(super) struct Merged<'a> {
    inputs: Vec<Input<'a>>,
    fields: FieldNames,
    /// For each input, the new number of each of its fields.
    field_numbers: Vec<Vec<u32>>,
    /// For each input, the new number of each of its keys.
    key_numbers: Vec<Vec<u32>>,
}

impl<'a> Merged<'a> {
    pub(super) fn new(infos: &'a [SegmentInfo]) -> Result<Self> {
        let documents: u64 = infos.iter().map(SegmentInfo::live_documents).sum();
        Error::check_size(
            "the number of documents in one segment",
            documents as usize,
            limits::SEGMENT_DOCUMENTS,
        )?;
        let mut merged = Self {
            inputs: Vec::new(),
            fields: FieldNames::default(),
            field_numbers: Vec::new(),
            key_numbers: Vec::new(),
        };
        let mut first_doc = 0;
        for info in infos.iter().filter(|info| info.live_documents() > 0) {
            let input = Input::new(info, first_doc);
            first_doc += info.live_documents() as u32;
            merged
                .field_numbers
                .push(number_fields(&input, &mut merged.fields)?);
            merged.inputs.push(input);
        }
        merged.key_numbers = number_keys(&merged.inputs)?;
        Ok(merged)
    }

    /// Gives, for each key of the output, the inputs that have it and its number in each.
    fn each_key(&self, mut visit: impl FnMut(&[(&Input<'a>, u64)]) -> Result<()>) -> Result<()> {
        let (mut next, mut holders) = (vec![0; self.inputs.len()], Vec::new());
        for number in 0.. {
            holders.clear();
            for ((input, numbers), next) in self.inputs.iter().zip(&self.key_numbers).zip(&mut next)
            {
                while numbers.get(*next) == Some(&UNUSED) {
                    *next += 1;
                }
                if numbers.get(*next) == Some(&number) {
                    holders.push((input, *next as u64));
                    *next += 1;
                }
            }
            if holders.is_empty() {
                break;
            }
            visit(&holders)?;
        }
        Ok(())
    }
}

/// Only the fields of documents that are kept get a number.
fn number_fields(input: &Input<'_>, fields: &mut FieldNames) -> Result<Vec<u32>> {
    let (segment, lengths) = (input.segment, input.segment.lengths()?);
    let names = segment.field_names()?;
    let mut numbers = vec![UNUSED; names.len()];
    for doc in input.kept() {
        let mut spanned = 0;
        for FieldSpan { field, length } in decode_spans(segment.field_spans(doc)?, lengths.get(doc))
        {
            spanned += u64::from(length);
            let number = numbers
                .get_mut(field as usize)
                .ok_or_else(|| segment.corrupt_fields())?;
            if *number == UNUSED {
                *number = fields.number(&names[field as usize]);
            }
        }
        if spanned != u64::from(lengths.get(doc)) {
            return Err(segment.corrupt_fields());
        }
    }
    Ok(numbers)
}

/// Only the keys of documents that are kept get a number.
fn number_keys(inputs: &[Input<'_>]) -> Result<Vec<Vec<u32>>> {
    let mut numbers = vec![Vec::new(); inputs.len()];
    let head = |index: usize, next: usize| {
        let attributes = inputs[index].segment.attributes();
        ((next as u64) < attributes.len())
            .then(|| attributes.key(next as u64))
            .transpose()
    };
    let mut heads: Vec<_> = (0..inputs.len())
        .map(|index| head(index, 0))
        .collect::<Result<_>>()?;
    let (mut least, mut number) = (Vec::new(), 0);
    loop {
        find_least(heads.iter().copied(), &mut least);
        if least.is_empty() {
            return Ok(numbers);
        }
        let mut is_used = false;
        for &index in &least {
            let (input, numbers) = (&inputs[index], &mut numbers[index]);
            let is_kept = (input.segment.attributes().docs_of(numbers.len() as u64)?)
                .any(|doc| input.moved(doc).is_some());
            numbers.push(if is_kept { number } else { UNUSED });
            heads[index] = head(index, numbers.len())?;
            is_used |= is_kept;
        }
        number += u32::from(is_used);
    }
}

impl Content for Merged<'_> {
    fn lengths(&self, emit: &mut dyn FnMut(u32)) -> Result<()> {
        for input in &self.inputs {
            let lengths = input.segment.lengths()?;
            input.kept().for_each(|doc| emit(lengths.get(doc)));
        }
        Ok(())
    }

    fn ids<'a>(&'a self, emit: &mut dyn FnMut(IdRef<'a>)) -> Result<()> {
        for input in &self.inputs {
            let ids = input.segment.ids();
            input
                .kept()
                .try_for_each(|doc| ids.get(doc).map(&mut *emit))?;
        }
        Ok(())
    }

    fn id_order(&self) -> Result<Vec<u32>> {
        let mut ranks: Vec<_> = self
            .inputs
            .iter()
            .map(|input| 0..input.segment.documents())
            .collect();
        let mut head = |index: usize| {
            let (input, ids) = (&self.inputs[index], self.inputs[index].segment.ids());
            for rank in &mut ranks[index] {
                let doc = ids.by_rank(rank.into())?;
                if let Some(moved) = input.moved(doc) {
                    return Ok(Some((ids.get(doc)?, moved)));
                }
            }
            Ok(None)
        };
        let mut heads: Vec<_> = (0..self.inputs.len())
            .map(&mut head)
            .collect::<Result<_>>()?;
        let (mut order, mut least) = (Vec::new(), Vec::new());
        loop {
            find_least(heads.iter().map(Option::as_ref), &mut least);
            let Some(&index) = least.first() else {
                return Ok(order);
            };
            order.extend(std::mem::replace(&mut heads[index], head(index)?).map(|(_, doc)| doc));
        }
    }

    fn field_names(&self) -> &[String] {
        &self.fields.names
    }

    fn field_spans(&self, emit: EmitRow<'_>) -> Result<()> {
        let (mut spans, mut row) = (Vec::new(), Vec::new());
        for (input, numbers) in self.inputs.iter().zip(&self.field_numbers) {
            let lengths = input.segment.lengths()?;
            for doc in input.kept() {
                let own = decode_spans(input.segment.field_spans(doc)?, lengths.get(doc));
                spans.clear();
                spans.extend(own.map(|span| FieldSpan {
                    field: numbers[span.field as usize],
                    ..span
                }));
                row.clear();
                encode_spans(&spans, &mut row);
                emit(&row);
            }
        }
        Ok(())
    }

    fn keys(&self, emit: EmitRow<'_>) -> Result<()> {
        self.each_key(|holders| {
            holders[0]
                .0
                .segment
                .attributes()
                .key(holders[0].1)
                .map(&mut *emit)
        })
    }

    fn key_docs(&self, emit: &mut dyn FnMut(&[u32])) -> Result<()> {
        let mut docs = Vec::new();
        self.each_key(|holders| {
            docs.clear();
            for (input, key) in holders {
                docs.extend(
                    input
                        .segment
                        .attributes()
                        .docs_of(*key)?
                        .filter_map(|doc| input.moved(doc)),
                );
            }
            emit(&docs);
            Ok(())
        })
    }

    fn doc_keys(&self, emit: &mut dyn FnMut(&[u32])) -> Result<()> {
        let mut keys = Vec::new();
        for (input, numbers) in self.inputs.iter().zip(&self.key_numbers) {
            let attributes = input.segment.attributes();
            for doc in input.kept() {
                keys.clear();
                for key in attributes.keys_of(doc)? {
                    let number = numbers
                        .get(key as usize)
                        .filter(|number| **number != UNUSED);
                    keys.push(*number.ok_or_else(|| attributes.corrupt())?);
                }
                emit(&keys);
            }
        }
        Ok(())
    }

    fn write_terms(
        &self,
        terms: &mut TermWriter,
        encoder: &mut Encoder<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<(), MergeError> {
        merge_terms(&self.inputs, terms, encoder, sink)
    }

    fn write_store(&self, store: &mut StoreWriter, sink: &mut Sink<'_>) -> Result<(), MergeError> {
        for input in &self.inputs {
            let mut next = 0;
            while next < input.segment.documents() {
                let block = input.segment.store().block_of(next)?;
                let is_kept = |doc| doc >= next && input.moved(doc).is_some();
                if block.is_full() && block.docs.clone().all(is_kept) {
                    store.copy(&block, sink);
                } else if block.docs.clone().any(is_kept) {
                    block.each(|doc, bytes| {
                        if is_kept(doc) {
                            store.add(bytes, sink);
                        }
                        Ok(())
                    })?;
                }
                next = block.docs.end;
                sink.check()?;
            }
        }
        Ok(())
    }
}
