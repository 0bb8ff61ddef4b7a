//! No text gets a control character, a given secret or a 1,025th byte into a message, and text
//! with none of those comes through unchanged.
#![no_main]

use arbitrary::Arbitrary;
use bm25_wal::mutation_outcome::Message;

const BIDIRECTIONAL: [char; 12] = [
    '\u{061c}', '\u{200e}', '\u{200f}', '\u{202a}', '\u{202b}', '\u{202c}', '\u{202d}', '\u{202e}',
    '\u{2066}', '\u{2067}', '\u{2068}', '\u{2069}',
];

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    secrets: [Option<&'a str>; 3],
    pieces: Vec<Piece<'a>>,
}

#[derive(Arbitrary, Debug)]
enum Piece<'a> {
    Text(&'a str),
    /// Brings the cut within reach.
    Repeat(char, u16),
    /// A secret, with something to be removed inside it.
    Secret {
        which: u8,
        split_at: u8,
        inserted: Option<u8>,
    },
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let secrets: Vec<&str> = input
        .secrets
        .into_iter()
        .flatten()
        .filter(|secret| !secret.is_empty())
        .collect();
    let mut raw = String::new();
    for piece in input.pieces.iter().take(16) {
        match *piece {
            Piece::Text(text) => raw += text,
            Piece::Repeat(character, count) => raw.extend((0..count % 1030).map(|_| character)),
            Piece::Secret {
                which,
                split_at,
                inserted,
            } => {
                let secret = input.secrets[usize::from(which % 3)].unwrap_or("*");
                let (start, end) =
                    secret.split_at(secret.floor_char_boundary(usize::from(split_at % 8)));
                raw += start;
                raw.extend(inserted.map(|byte| {
                    BIDIRECTIONAL
                        .get(usize::from(byte))
                        .copied()
                        .unwrap_or(byte.into())
                }));
                raw += end;
            }
        }
    }

    let message = Message::new(&raw, &secrets);
    let text = message.as_str();
    assert!(text.len() <= 1024);
    assert!(!text.contains(char::is_control) && !text.contains(BIDIRECTIONAL));
    assert!(secrets.iter().all(|secret| !text.contains(secret)));
    assert_eq!(Message::new(text, &secrets), message);

    let is_plain = |text: &str| text.chars().all(|it| it.is_alphanumeric() || it == ' ');
    if is_plain(&raw)
        && secrets
            .iter()
            .all(|secret| is_plain(secret) && !raw.contains(secret))
    {
        assert_eq!(text, &raw[..raw.floor_char_boundary(1024)]);
    }
});
