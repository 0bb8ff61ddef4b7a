//! Text arrives as it was written, or not at all.

use crate::json_files::gzip;
use crate::sandbox::Sandbox;

const FILES: [(&str, &str); 3] = [
    ("a.txt", "café"),
    ("a.csv", "id,text\r\n1,café\r\n"),
    ("a.jsonl", "{\"id\":1,\"text\":\"café\"}\r\n"),
];

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}

#[test]
fn marked_and_named_encodings_are_decoded() {
    for (name, text) in FILES {
        let marked = format!("\u{feff}{text}");
        let cases = [
            (marked.clone().into_bytes(), ""),
            (marked.clone().into_bytes(), "--encoding latin1"),
            (utf16(&marked, u16::to_le_bytes), ""),
            (gzip(&utf16(&marked, u16::to_be_bytes)), ""),
            (utf16(text, u16::to_le_bytes), "--encoding utf-16le"),
            (latin1(text), "--encoding windows-1252"),
        ];
        for (bytes, option) in cases {
            let sandbox = Sandbox::new();
            sandbox.write(name, bytes);
            sandbox.run(&format!("add idx {name} {option}")).ok();
            assert_eq!(
                sandbox.run("export idx").each("text"),
                ["café"],
                "{name} {option}"
            );
        }
    }
}

#[test]
fn malformed_text_is_refused() {
    for (name, text) in FILES {
        let with_lone_surrogate = format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(|unit| if unit == 0xe9 { 0xd800 } else { unit }.to_le_bytes())
            .collect();
        let unmarked = utf16(&text.replace('é', "e"), u16::to_le_bytes);
        for (bytes, option) in [
            (latin1(text), ""),
            (latin1(text), "--encoding euc-kr"),
            (with_lone_surrogate, ""),
            (unmarked, ""),
        ] {
            let sandbox = Sandbox::new();
            sandbox.write(name, bytes);
            sandbox
                .run(&format!("add idx {name} {option}"))
                .exits(1)
                .says(name)
                .says("--encoding");
        }
    }
}

#[test]
fn a_replacement_character_in_utf_8_is_text() {
    let sandbox = Sandbox::with("{\"id\":1,\"text\":\"\u{fffd}\"}");
    assert_eq!(sandbox.run("get idx 1").each("text"), ["\u{fffd}"]);
}
