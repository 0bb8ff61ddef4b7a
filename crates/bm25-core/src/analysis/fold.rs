//! Reduces the spellings of one word to one term.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

use super::chars::{Class, classify, is_invisible, sheds_accents};
use super::language::Language;
use super::stop_words::is_stop_word;
use super::tokens::cut;

/// Enough characters to fill a term even if most of them are accents that are then dropped.
const WORD_CHARS: usize = 1024;

/// How words become terms.
#[derive(Clone, Copy)]
pub(super) struct Folding {
    pub language: Option<Language>,
    pub stem: bool,
}

impl Folding {
    /// The term for `word`, which may be empty, and whether it is a stop word.
    pub(super) fn apply(self, word: &str) -> (String, bool) {
        let lower = match self.language {
            Some(Language::Turkish | Language::Azerbaijani) => fold_case(&lower_turkic_i(word)),
            _ => fold_case(word),
        };
        // Accents tell stop words from others: "thé" is not "the".
        let stop = self.language.is_some_and(|l| is_stop_word(l, &lower));
        let mut term = match self.language.filter(|_| self.stem) {
            None => fold_accents(lower),
            Some(language) if language.stemmer_reads_accents() => {
                fold_accents(language.stem(cut(&lower)))
            }
            Some(language) => language.stem(cut(&fold_accents(lower))),
        };
        term.truncate(cut(&term).len());
        (term, stop)
    }
}

fn lower_turkic_i(word: &str) -> String {
    let lower = |c| match c {
        'I' => 'ı',
        'İ' => 'i',
        _ => c,
    };
    word.nfkc().take(WORD_CHARS).map(lower).collect()
}

/// ASCII and basic Cyrillic, which need only lower-casing.
fn is_plain(c: char) -> bool {
    c.is_ascii() || ('\u{400}'..='\u{45F}').contains(&c)
}

/// The case-folded compatibility composition of `word`.
fn fold_case(word: &str) -> String {
    if word.is_ascii() {
        return cut(word).to_ascii_lowercase();
    }
    if word.chars().all(is_plain) {
        return word.to_lowercase();
    }
    // Some letters decompose into punctuation, as ⑴ does. The slash keeps ½ apart from 12.
    let in_word = |&c: &char| c == '⁄' || classify(c) != Class::Separator;
    let visible = word.chars().filter(|&c| !is_invisible(c));
    let decomposed = visible.nfkd().filter(in_word).take(WORD_CHARS);
    decomposed.default_case_fold().nfkc().collect()
}

fn fold_accents(lower: String) -> String {
    if lower.chars().all(is_plain) {
        return lower;
    }
    let mut bare = String::with_capacity(lower.len());
    let mut shedding = false;
    for c in lower.nfd() {
        if classify(c) != Class::Extender {
            shedding = sheds_accents(c);
        } else if shedding {
            continue;
        }
        // Unicode gives strokes and these ligatures no decomposition.
        match c {
            'æ' => bare.push_str("ae"),
            'œ' => bare.push_str("oe"),
            'đ' => bare.push('d'),
            'ħ' => bare.push('h'),
            'ı' => bare.push('i'),
            'ł' => bare.push('l'),
            'ø' => bare.push('o'),
            'ŧ' => bare.push('t'),
            _ => bare.push(c),
        }
    }
    bare.nfc().collect()
}
