//! Which format a file has, and the options that describe it.

use std::num::NonZeroU64;
use std::path::Path;

use encoding_rs::Encoding;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    Jsonl,
    Json,
    Csv,
    Tsv,
    Text,
}

impl Format {
    /// The format that a file's name announces, looking past `.gz`.
    pub(crate) fn named_by(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let (_, extension) = name.trim_end_matches(".gz").rsplit_once('.')?;
        match extension {
            "jsonl" | "ndjson" | "jsonlines" => Some(Self::Jsonl),
            "json" => Some(Self::Json),
            "csv" => Some(Self::Csv),
            "tsv" | "tab" => Some(Self::Tsv),
            "txt" | "text" | "md" | "markdown" => Some(Self::Text),
            _ => None,
        }
    }
}

/// The options that say how files are written.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reading files")]
pub(crate) struct Dialect {
    /// Read every file as this, whatever its name
    #[arg(long)]
    pub(crate) format: Option<Format>,

    /// The encoding of files without a byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    pub(crate) encoding: Option<&'static Encoding>,

    /// What separates a table's cells: one character, or "tab" [default: found in the file]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    pub(crate) delimiter: Option<u8>,

    /// The line of a table's header [default: found in the file]
    #[arg(long, value_name = "LINE")]
    pub(crate) header_line: Option<NonZeroU64>,

    /// Name the columns of a table that has no header
    #[arg(
        long,
        value_name = "NAME",
        value_delimiter = ',',
        conflicts_with = "header_line"
    )]
    pub(crate) columns: Vec<String>,

    /// The decimal mark of a table's numbers [default: found in each column]
    #[arg(long, value_name = "MARK")]
    pub(crate) decimal: Option<Decimal>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Decimal {
    Point,
    Comma,
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a label such as utf-16le, windows-1252, shift_jis, gbk or koi8-r")
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        [byte] if !b"\"\r\n".contains(byte) => Ok(*byte),
        _ => Err("expected one ASCII character other than a quote, or \"tab\""),
    }
}
