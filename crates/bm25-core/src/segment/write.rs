//! Lays out a segment, for a new batch and for a merge alike.

use std::io;

use super::chunks::Sink;
use super::footer::Footer;
use super::ids;
use super::store::StoreWriter;
use super::tables::Rows;
use super::terms::TermWriter;
use crate::fields::{MajorField, decode_spans};
use crate::id::IdRef;
use crate::lengths::Lengths;
use crate::postings::Encoder;
use crate::postings::bound::Reference;
use crate::{Error, Result, limits};

/// Why a merge could not be written.
#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    /// The destination refused a write.
    #[error("cannot write the merged segment")]
    Io(#[from] io::Error),
    /// An input is damaged, or the output would be past a limit.
    #[error(transparent)]
    Index(#[from] Error),
}

/// Takes one row of a table.
pub(crate) type EmitRow<'a> = &'a mut dyn FnMut(&[u8]);

/// What goes into a segment. A method that takes `emit` may be called several times, and must yield
/// the same each time: in the order of the documents, unless it says otherwise.
pub(crate) trait Content {
    fn lengths(&self, emit: &mut dyn FnMut(u32)) -> Result<()>;
    fn ids<'a>(&'a self, emit: &mut dyn FnMut(IdRef<'a>)) -> Result<()>;
    /// The documents in the order of their ids.
    fn id_order(&self) -> Result<Vec<u32>>;
    /// In the order of their numbers.
    fn field_names(&self) -> &[String];
    fn field_spans(&self, emit: EmitRow<'_>) -> Result<()>;
    /// The distinct attribute keys, ascending.
    fn keys(&self, emit: EmitRow<'_>) -> Result<()>;
    /// For each key, its documents.
    fn key_docs(&self, emit: &mut dyn FnMut(&[u32])) -> Result<()>;
    /// For each document, the numbers of its keys.
    fn doc_keys(&self, emit: &mut dyn FnMut(&[u32])) -> Result<()>;
    fn write_terms(
        &self,
        terms: &mut TermWriter,
        encoder: &mut Encoder<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<(), MergeError>;
    fn write_store(&self, store: &mut StoreWriter, sink: &mut Sink<'_>) -> Result<(), MergeError>;
}

pub(crate) fn write(content: &impl Content, sink: &mut Sink<'_>) -> Result<(), MergeError> {
    let (mut footer, mut lengths) = (Footer::default(), Lengths::default());
    content.lengths(&mut |length| {
        lengths.push(length);
        footer.tokens += u64::from(length);
    })?;
    Error::check_size(
        "the number of documents in one segment",
        lengths.short.len(),
        limits::SEGMENT_DOCUMENTS,
    )?;
    footer.documents = lengths.short.len() as u64;

    let mut store = StoreWriter::default();
    content.write_store(&mut store, sink)?;
    footer.store_index = store.finish(sink);

    let major = find_major_field(content, &lengths)?;
    footer.major_field = major.as_ref().map_or(0, |major| major.field.into());
    let mut terms = TermWriter::default();
    let reference = Reference::new(footer.documents as u32, footer.tokens);
    content.write_terms(
        &mut terms,
        &mut Encoder::new(&lengths.short, reference, major.as_ref()),
        sink,
    )?;
    footer.term_index = terms.finish(sink);

    for (extent, bytes) in [
        (&mut footer.lengths, lengths.short.as_flattened()),
        (&mut footer.long_lengths, lengths.long.as_flattened()),
    ] {
        let offset = sink.offset();
        bytes.chunks(1 << 16).for_each(|piece| sink.put(piece));
        *extent = sink.since(offset);
    }
    ids::write(
        sink,
        &mut footer,
        |emit| content.ids(emit),
        || content.id_order(),
    )?;
    footer.field_names = Rows::write(sink, |emit| {
        content
            .field_names()
            .iter()
            .for_each(|name| emit(name.as_bytes()));
        Ok(())
    })?;
    footer.field_spans = Rows::write(sink, |emit| content.field_spans(emit))?;
    footer.keys = Rows::write(sink, |emit| content.keys(emit))?;
    Error::check_size(
        "the number of attribute values in one segment",
        footer.keys.len() as usize,
        u32::MAX as usize,
    )?;
    if footer.keys.len() > 0 {
        footer.key_docs = Rows::write(sink, |emit| content.key_docs(&mut as_row(emit)))?;
        footer.doc_keys = Rows::write(sink, |emit| content.doc_keys(&mut as_row(emit)))?;
    }
    sink.finish(|body_bytes, table_checksum| {
        Footer {
            body_bytes,
            table_checksum: table_checksum.into(),
            ..footer
        }
        .encode()
    });
    Ok(sink.check()?)
}

/// None if every document lies in one span of field 0.
fn find_major_field(content: &impl Content, lengths: &Lengths<'_>) -> Result<Option<MajorField>> {
    let (mut tokens, mut has_spans, mut doc) = (vec![0; content.field_names().len()], false, 0);
    content.field_spans(&mut |row| {
        decode_spans(row, lengths.get(doc))
            .for_each(|span| tokens[span.field as usize] += u64::from(span.length));
        (has_spans, doc) = (has_spans || !row.is_empty(), doc + 1);
    })?;
    let Some(field) = (0..tokens.len())
        .max_by_key(|field| tokens[*field])
        .filter(|_| has_spans)
    else {
        return Ok(None);
    };
    let (mut major, mut doc) = (MajorField::new(field as u32), 0);
    content.field_spans(&mut |row| {
        major.push_document(decode_spans(row, lengths.get(doc)));
        doc += 1;
    })?;
    Ok(Some(major))
}

fn as_row(emit: EmitRow<'_>) -> impl FnMut(&[u32]) {
    let mut row = Vec::new();
    move |numbers| {
        row.clear();
        row.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        emit(&row);
    }
}
