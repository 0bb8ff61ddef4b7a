//! Function words: articles, pronouns, question words, auxiliaries, prepositions, conjunctions.
//!
//! The lists are case-folded and keep their accents. They affect queries only, never an index.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashSet;

use super::language::Language;

pub(super) fn is_stop_word(language: Language, word: &str) -> bool {
    const COUNT: usize = Language::ALL.len();
    static SETS: [OnceLock<HashSet<&str>>; COUNT] = [const { OnceLock::new() }; COUNT];
    SETS[language as usize]
        .get_or_init(|| list(language).split_whitespace().collect())
        .contains(word)
}

/// Whether the word at `range` ends a contraction. The "t" of "can't" is a stop word, and that
/// of "T cell" is not.
pub(super) fn is_english_clitic(text: &str, range: Range<usize>) -> bool {
    let host = text[..range.start].strip_suffix(['\'', '’']);
    host.is_some_and(|host| host.ends_with(char::is_alphanumeric))
        && ["s", "t", "d", "m", "ll", "re", "ve"]
            .iter()
            .any(|clitic| clitic.eq_ignore_ascii_case(&text[range.clone()]))
}

pub(super) fn list(language: Language) -> &'static str {
    match language {
        Language::Arabic => include_str!("arabic.txt"),
        Language::Catalan => include_str!("catalan.txt"),
        Language::Czech => include_str!("czech.txt"),
        Language::Danish => include_str!("danish.txt"),
        Language::Dutch => include_str!("dutch.txt"),
        Language::English => include_str!("english.txt"),
        Language::Finnish => include_str!("finnish.txt"),
        Language::French => include_str!("french.txt"),
        Language::German => include_str!("german.txt"),
        Language::Greek => include_str!("greek.txt"),
        Language::Hindi => include_str!("hindi.txt"),
        Language::Hungarian => include_str!("hungarian.txt"),
        Language::Indonesian => include_str!("indonesian.txt"),
        Language::Italian => include_str!("italian.txt"),
        Language::Norwegian => include_str!("norwegian.txt"),
        Language::Polish => include_str!("polish.txt"),
        Language::Portuguese => include_str!("portuguese.txt"),
        Language::Romanian => include_str!("romanian.txt"),
        Language::Russian => include_str!("russian.txt"),
        Language::Spanish => include_str!("spanish.txt"),
        Language::Swedish => include_str!("swedish.txt"),
        Language::Turkish => include_str!("turkish.txt"),
        Language::Ukrainian => include_str!("ukrainian.txt"),
        _ => "",
    }
}
