//! Seeded input made of the characters that the readers treat specially.

use fastrand::Rng;
use serde_json::json;

use crate::sandbox::Sandbox;

const PIECES: [&str; 20] = [
    "\"", "\"", ",", ";", "\t", "\n", "\r", " ", "\\", "{", "}", "[", "]", ":", "1", ".", "id",
    "é", "\0", "\u{feff}",
];

fn text(random: &mut Rng, most_pieces: usize) -> String {
    (0..random.usize(..most_pieces))
        .map(|_| PIECES[random.usize(..PIECES.len())])
        .collect()
}

#[test]
fn any_text_survives_a_table_and_an_array() {
    let mut random = Rng::with_seed(1);
    let quoted = |cell: &str| format!("\"{}\"", cell.replace('"', "\"\""));
    let (mut table, mut records) = (String::from("id,title,text\r\n"), Vec::new());
    // Enough for rows to lie across the reader's buffers.
    for id in 0..5000 {
        let (title, text) = (text(&mut random, 8), text(&mut random, 80));
        table += &format!("{id},{},{}\r\n", quoted(&title), quoted(&text));
        records.push(json!({"id": id, "title": title, "text": text}));
    }
    let array = serde_json::to_string_pretty(&records).unwrap();
    for (name, content) in [("a.csv", table), ("a.json", array)] {
        let sandbox = Sandbox::new();
        sandbox.write(name, content);
        sandbox.run(&format!("add idx {name}")).ok();
        let mut exported = sandbox.run("export idx").ok().json();
        exported.sort_by_key(|record| record["id"].as_u64());
        assert!(exported == records, "{name}");
    }
}

#[test]
fn noise_is_read_or_refused_by_name() {
    let mut random = Rng::with_seed(2);
    for name in ["a.csv", "a.tsv", "a.json", "a.jsonl"].repeat(25) {
        let sandbox = Sandbox::new();
        let content =
            ["", "[{\"id\":", "id,"][random.usize(..3)].to_owned() + &text(&mut random, 60);
        sandbox.write(name, &content);
        let ran = sandbox.run(&format!("add idx {name} --skip-bad"));
        let is_refused = ran.status == Some(1) && ran.stderr.contains(&format!("error: {name}"));
        assert!(ran.status == Some(0) || is_refused, "{content:?}: {ran:?}");
    }
}
