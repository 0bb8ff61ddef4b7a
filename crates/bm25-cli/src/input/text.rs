//! A whole file as one text.

use std::io::Read;

use bm25_wal::{Document, limits};

use super::window::Lines;
use super::{Problem, Stream};

/// How much of a file is looked at to tell text from binary data.
const HEAD_BYTES: u64 = 64 << 10;

/// The file's document, or `None` if it is binary. A problem comes with its line, or 0.
///
/// A file whose name says that it is text is never passed over as binary.
pub(crate) fn read(
    stream: Stream,
    is_named_text: bool,
) -> Result<Option<Document>, (u64, Problem)> {
    let Stream {
        mut reader, source, ..
    } = stream;
    let mut bytes = Vec::new();
    let mut read = |count, bytes: &mut Vec<u8>| {
        let read = (&mut reader).take(count).read_to_end(bytes);
        read.map_err(|error| (0, Problem::Open(error)))
    };
    read(HEAD_BYTES, &mut bytes)?;
    let nul_bytes = memchr::memchr_iter(0, &bytes).count();
    if is_named_text && nul_bytes > 2 && nul_bytes * 8 > bytes.len() {
        return Err((0, Problem::NulBytes));
    }
    if !is_named_text && (nul_bytes > 0 || bytes.starts_with(b"%PDF-")) {
        return Ok(None);
    }
    read(limits::DOCUMENT_BYTES as u64, &mut bytes)?;
    if bytes.len() > limits::DOCUMENT_BYTES {
        return Err((0, Problem::TooLong));
    }
    match source.text(&bytes) {
        Ok(text) => Ok(Some(text.into())),
        Err(_) if !is_named_text && bytes.iter().any(|byte| matches!(byte, 0..7 | 14..26)) => {
            Ok(None)
        }
        Err(offset) => {
            let before = bytes.get(..offset).unwrap_or_default();
            Err((Lines::default().pass(before).current(), source.malformed()))
        }
    }
}
