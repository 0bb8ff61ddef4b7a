//! From a file's bytes to UTF-8.

use std::io::{self, Cursor, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::Problem;

pub(super) type Reader = Box<dyn Read + Send>;

const GZIP_MAGIC: [u8; 3] = [0x1f, 0x8b, 0x08];

/// Decoded bytes, which become text only through [`Source::text`].
pub(crate) struct Stream {
    pub(super) reader: Reader,
    pub(super) source: Source,
    /// Whether a read may wait for another program.
    pub(super) is_pipe: bool,
}

/// The encoding that a stream came from.
#[derive(Clone, Copy)]
pub(super) struct Source(&'static Encoding);

impl Source {
    /// The text, or the offset of the first byte that was malformed in the file.
    ///
    /// UTF-8 passes through the decoder untouched. In any other encoding the decoder writes U+FFFD
    /// for malformed input and has no other way to report it.
    pub(super) fn text(self, bytes: &[u8]) -> Result<&str, usize> {
        let text = str::from_utf8(bytes).map_err(|error| error.valid_up_to())?;
        if self.0 != UTF_8
            && let Some(offset) = text.find(char::REPLACEMENT_CHARACTER)
        {
            return Err(offset);
        }
        Ok(text)
    }

    pub(super) fn malformed(self) -> Problem {
        Problem::Encoding(self.0.name())
    }
}

/// Undoes gzip and the encoding. A byte-order mark outranks the named encoding.
pub(crate) fn decode(
    reader: impl Read + Send + 'static,
    named: Option<&'static Encoding>,
    is_pipe: bool,
) -> io::Result<Stream> {
    let (mut start, mut reader) = peek(Box::new(reader))?;
    if start == GZIP_MAGIC {
        (start, reader) = peek(Box::new(MultiGzDecoder::new(reader)))?;
    }
    let marked = Encoding::for_bom(&start).map(|(encoding, _)| encoding);
    let encoding = marked.or(named).unwrap_or(UTF_8);
    let reader = DecodeReaderBytesBuilder::new()
        .encoding((encoding != UTF_8).then_some(encoding))
        .utf8_passthru(true)
        .strip_bom(true)
        .build(reader);
    Ok(Stream {
        reader: Box::new(reader),
        source: Source(encoding),
        is_pipe,
    })
}

fn peek(mut reader: Reader) -> io::Result<(Vec<u8>, Reader)> {
    let mut start = Vec::new();
    (&mut reader)
        .take(GZIP_MAGIC.len() as u64)
        .read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}
