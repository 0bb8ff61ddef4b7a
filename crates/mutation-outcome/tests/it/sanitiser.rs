//! No input gets a control character, a given secret or a 1,025th byte into a message.

use mutation_outcome::Message;
use proptest::collection::vec;
use proptest::prelude::*;

const BIDIRECTIONAL: &str = "\u{61c}\u{200e}\u{200f}\u{202a}\u{202b}\u{202c}\u{202d}\u{202e}\u{2066}\u{2067}\u{2068}\u{2069}";

/// Few letters, so that secrets occur, overlap, resemble the mask and are split by controls.
const SECRET: &str = "[ab*#é\n\u{202e}]{0,4}";
const TEXT: &str = "[abc*#é語🦀\n\u{0}\u{85}\u{202e}\u{2067}]{0,40}";

fn clean(raw: &str, secrets: &[&str]) -> String {
    Message::new(raw, secrets).to_string()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn nothing_forbidden_gets_in(
        padding in prop_oneof![Just(0usize), 990..1030usize],
        text in prop_oneof![3 => TEXT, 1 => "(?s).{0,40}"],
        secrets in vec(SECRET, 0..4),
    ) {
        let secrets: Vec<&str> = secrets.iter().map(String::as_str).collect();
        let message = clean(&("x".repeat(padding) + &text), &secrets);
        prop_assert!(message.len() <= 1024);
        prop_assert!(!message.contains(|c: char| c.is_control() || BIDIRECTIONAL.contains(c)));
        for secret in secrets {
            let visible = secret.replace(['\n', '\u{202e}'], "");
            prop_assert!(visible.is_empty() || !message.contains(&visible));
        }
    }

    #[test]
    fn harmless_text_is_kept(text in "[ -y語é]{0,300}") {
        prop_assert_eq!(clean(&text, &["z", ""]), text);
    }
}

#[test]
fn the_longest_secret_wins_and_overlaps_are_masked_whole() {
    assert_eq!(clean("<token-extra>", &["token", "token-extra"]), "<***>");
    assert_eq!(clean("<abcde>", &["abc", "cde"]), "<***>");
    assert_eq!(clean("<ababa>", &["aba"]), "<***>");
}

#[test]
fn removing_characters_does_not_reassemble_a_secret() {
    assert_eq!(clean("hun\u{202e}te\0r\u{200b}2", &["hunter2"]), "***");
    assert_eq!(clean("key: line1\r\nline2", &["line1\nline2"]), "key: ***");
}

#[test]
fn the_mask_does_not_spell_a_secret() {
    assert_eq!(clean("pinx", &["pin", "*x"]), "###x");
}

#[test]
fn every_bidirectional_control_is_removed() {
    assert_eq!(clean(&format!("a{BIDIRECTIONAL}b"), &[]), "ab");
}

#[test]
fn the_cut_respects_characters_and_secrets() {
    let padding = "x".repeat(1020);
    assert_eq!(clean(&format!("{padding}🦀y"), &[]), format!("{padding}🦀"));
    assert_eq!(clean(&format!("{padding}y🦀"), &[]), format!("{padding}y"));
    assert_eq!(
        clean(&format!("{padding}hunter2"), &["hunter2"]),
        format!("{padding}***")
    );
}
