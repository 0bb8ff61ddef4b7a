//! Log entries: the contents of a frame, and of a bare log.

use bm25_core::{Change, DocId, Document};
use bytes::Bytes;

use super::wire::{put_length, put_sized, take_sized, take_u32, take_u64};
use crate::{Error, Flaw, Token, limits};

const ADD: u8 = 0x01;
const REMOVE: u8 = 0x02;
const ADD_DOCUMENT: u8 = 0x10;
const ADD_NAMED: u8 = 0x11;
const REMOVE_NAMED: u8 = 0x12;
const TOKEN: u8 = 0x20;
const METADATA: u8 = 0x21;

pub(crate) const LENGTH_BYTES: usize = 4;
/// The length and the opcode.
const PREFIX_BYTES: usize = LENGTH_BYTES + 1;

/// One entry of a logged batch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Entry {
    /// An addition or a removal.
    Change(Change),
    /// The batch's token.
    Token {
        /// The token.
        token: Token,
        /// A hash of what the caller put in the batch.
        digest: u64,
    },
    /// The batch's commit metadata.
    Metadata(Bytes),
    /// An entry of a kind that this build does not know, and skips.
    Unknown {
        /// Its opcode.
        opcode: u8,
    },
}

/// Which entries a log may hold, and how strictly they are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// Inside a checksummed frame.
    Framed,
    /// VelesDB's file: two opcodes, and surplus bytes are ignored.
    Bare,
}

/// Decodes the bytes that follow an entry's length.
pub(crate) fn decode_body(mut body: &[u8], dialect: Dialect) -> Result<Entry, Flaw> {
    let input = &mut body;
    let entry = match *input.split_off_first().ok_or(Flaw::ShortHeader)? {
        ADD => Entry::Change(Change::Add(take_number(input)?, take_text(input)?.into())),
        REMOVE => Entry::Change(Change::Remove(take_number(input)?)),
        opcode if dialect == Dialect::Bare => return Ok(Entry::Unknown { opcode }),
        ADD_DOCUMENT => Entry::Change(Change::Add(take_number(input)?, take_document(input)?)),
        ADD_NAMED => Entry::Change(Change::Add(take_text(input)?.into(), take_document(input)?)),
        REMOVE_NAMED => Entry::Change(Change::Remove(take_text(input)?.into())),
        TOKEN => Entry::Token {
            digest: take_u64(input).ok_or(Flaw::ShortHeader)?,
            token: Token::new(take_text(input)?).map_err(|_| Flaw::InvalidValue)?,
        },
        METADATA if input.len() > limits::METADATA_BYTES => return Err(Flaw::InvalidValue),
        METADATA => Entry::Metadata(Bytes::copy_from_slice(std::mem::take(input))),
        opcode => return Ok(Entry::Unknown { opcode }),
    };
    if dialect == Dialect::Framed && !input.is_empty() {
        return Err(Flaw::Surplus);
    }
    Ok(entry)
}

/// Whether these can be the first bytes of an addition or a removal in a bare log.
pub(crate) fn may_begin_bare_entry(mut start: &[u8]) -> bool {
    const REMOVE_BYTES: u64 = 1 + 8;
    const ADD_HEADER_BYTES: u64 = REMOVE_BYTES + LENGTH_BYTES as u64;
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let is_all_text = start.len() > 1 && start.iter().all(is_text);
    let input = &mut start;
    // Any bytes can begin a length, so here only their being text tells against them.
    let Some(length) = take_u32(input).map(u64::from) else {
        return !is_all_text;
    };
    let text_room = (length.checked_sub(ADD_HEADER_BYTES))
        .filter(|&room| room <= limits::DOCUMENT_BYTES as u64);
    match input.split_off_first() {
        None => length == REMOVE_BYTES || text_room.is_some(),
        Some(&REMOVE) => length == REMOVE_BYTES,
        Some(&ADD) => {
            let text_bytes = take_u64(input).and_then(|_id| take_u32(input));
            text_room.is_some_and(|room| text_bytes.is_none_or(|text| u64::from(text) <= room))
        }
        Some(_) => false,
    }
}

fn take_number(input: &mut &[u8]) -> Result<DocId, Flaw> {
    take_u64(input).map(DocId::from).ok_or(Flaw::ShortHeader)
}

fn take_text<'a>(input: &mut &'a [u8]) -> Result<&'a str, Flaw> {
    let length = take_u32(input).ok_or(Flaw::ShortHeader)?;
    let text = input.split_off(..length as usize);
    str::from_utf8(text.ok_or(Flaw::TextPastEnd)?).map_err(|_| Flaw::InvalidUtf8)
}

fn take_document(input: &mut &[u8]) -> Result<Document, Flaw> {
    Document::from_bytes(std::mem::take(input)).map_err(|_| Flaw::InvalidValue)
}

/// The entries of one frame, each with its offset in the payload. Batches are atomic, so a
/// malformed entry is damage.
pub(crate) fn decode_batch(
    sequence: u64,
    payload: &[u8],
) -> impl Iterator<Item = Result<(u64, Entry), Error>> {
    let mut rest = payload;
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let offset = (payload.len() - rest.len()) as u64;
        let decoded = take_sized(&mut rest)
            .ok_or(Flaw::CutOff)
            .and_then(|body| decode_body(body, Dialect::Framed))
            .and_then(|entry| match &entry {
                Entry::Change(change) if change.validate().is_err() => Err(Flaw::InvalidValue),
                _ => Ok((offset, entry)),
            });
        Some(decoded.map_err(|flaw| {
            rest = &[];
            Error::MalformedBatch {
                sequence,
                offset,
                flaw,
            }
        }))
    })
}

/// Appends an entry whose body, after the opcode, is what `put_fields` writes.
pub(crate) fn put_entry(out: &mut Vec<u8>, opcode: u8, put_fields: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    put_length(out, 0);
    out.push(opcode);
    put_fields(out);
    let length = (out.len() - start - LENGTH_BYTES) as u32;
    if let Some(field) = out.get_mut(start..start + LENGTH_BYTES) {
        field.copy_from_slice(&length.to_le_bytes());
    }
}

fn put_id(out: &mut Vec<u8>, id: &DocId) {
    match id {
        DocId::Number(number) => out.extend_from_slice(&number.to_le_bytes()),
        DocId::Text { text, .. } => put_sized(out, text.as_bytes()),
    }
}

pub(crate) fn put_change(out: &mut Vec<u8>, change: &Change) {
    let is_number = change.id().as_u64().is_some();
    match change {
        Change::Remove(id) => {
            let opcode = if is_number { REMOVE } else { REMOVE_NAMED };
            put_entry(out, opcode, |out| put_id(out, id));
        }
        Change::Add(id, document) => {
            let plain = is_number.then(|| document.as_plain_text()).flatten();
            let opcode = match (plain, is_number) {
                (Some(_), _) => ADD,
                (None, true) => ADD_DOCUMENT,
                (None, false) => ADD_NAMED,
            };
            put_entry(out, opcode, |out| {
                put_id(out, id);
                match plain {
                    Some(text) => put_sized(out, text.as_bytes()),
                    None => out.extend_from_slice(document.as_bytes()),
                }
            });
        }
    }
}

/// At least the bytes that [`put_change`] writes, and at most a few more.
pub(crate) fn change_size_bytes(change: &Change) -> usize {
    let id_bytes = change.id().as_str().map_or(8, |id| LENGTH_BYTES + id.len());
    let document_bytes = match change {
        Change::Add(_, document) => LENGTH_BYTES + document.as_bytes().len(),
        Change::Remove(_) => 0,
    };
    PREFIX_BYTES + id_bytes + document_bytes
}

pub(crate) fn put_token(out: &mut Vec<u8>, token: &Token, digest: u64) {
    put_entry(out, TOKEN, |out| {
        out.extend_from_slice(&digest.to_le_bytes());
        put_sized(out, token.as_str().as_bytes());
    });
}

pub(crate) fn put_metadata(out: &mut Vec<u8>, metadata: &[u8]) {
    put_entry(out, METADATA, |out| out.extend_from_slice(metadata));
}

/// The bytes that [`put_token`] and [`put_metadata`] write together.
pub(crate) fn trailer_size_bytes(token: &Token, metadata: Option<&[u8]>) -> usize {
    let token_bytes = PREFIX_BYTES + 8 + LENGTH_BYTES + token.as_str().len();
    token_bytes + metadata.map_or(0, |metadata| PREFIX_BYTES + metadata.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(payload: &[u8]) -> Result<Vec<Entry>, Error> {
        decode_batch(1, payload).map(|entry| Ok(entry?.1)).collect()
    }

    #[test]
    fn plain_entries_have_the_documented_layout() {
        let mut out = Vec::new();
        put_change(&mut out, &Change::Add(7.into(), "hi".into()));
        put_change(&mut out, &Change::Remove(8.into()));
        let add = b"\x0f\0\0\0\x01\x07\0\0\0\0\0\0\0\x02\0\0\0hi";
        let remove = b"\x09\0\0\0\x02\x08\0\0\0\0\0\0\0";
        assert_eq!(out, [&add[..], remove].concat());
    }

    #[test]
    fn every_change_reads_back_and_no_prefix_of_it_does() {
        let rich = Document::new().text("title", "é").attribute("year", 1999);
        for id in [DocId::from(u64::MAX), "007".into(), "".into()] {
            let adds = [Document::new(), "".into(), "fox".into(), rich.clone()];
            let adds = adds.map(|document| Change::Add(id.clone(), document));
            for change in adds.into_iter().chain([Change::Remove(id.clone())]) {
                let mut out = Vec::new();
                put_change(&mut out, &change);
                assert!(out.len() <= change_size_bytes(&change));
                assert!((1..out.len()).all(|length| decode(&out[..length]).is_err()));
                assert_eq!(decode(&out).unwrap(), [Entry::Change(change)]);
            }
        }
    }

    #[test]
    fn a_frame_skips_unknown_opcodes_but_refuses_surplus_bytes() {
        let mut out = Vec::new();
        put_entry(&mut out, 0x7f, |out| out.extend([1, 2, 3]));
        assert_eq!(decode(&out).unwrap(), [Entry::Unknown { opcode: 0x7f }]);
        put_entry(&mut out, REMOVE, |out| out.extend([0; 9]));
        assert!(matches!(
            decode(&out),
            Err(Error::MalformedBatch {
                offset: 8,
                flaw: Flaw::Surplus,
                ..
            })
        ));
    }
}
