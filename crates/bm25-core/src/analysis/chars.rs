//! What part each character plays in a word.

use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Separator,
    /// A letter or digit of a script that puts spaces between words.
    Spaced,
    /// A letter of a script that does not, or a Hangul syllable.
    Spaceless,
    /// Belongs to the character before it, even to a separator: `≠` decomposes into `=` and a
    /// mark, and both forms must give the same terms.
    Extender,
}

#[inline]
pub(super) fn classify(c: char) -> Class {
    match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' => Class::Spaced,
        '\0'..='\u{A9}' | '×' | '÷' | '\u{2010}'..='\u{205F}' => Class::Separator,
        '\u{C0}'..='\u{24F}' | '\u{400}'..='\u{481}' => Class::Spaced,
        _ if is_folded_spaceless(c) => Class::Spaceless,
        _ => classify_by_tables(c),
    }
}

fn classify_by_tables(c: char) -> Class {
    match c {
        // Hangul vowels and finals, and half-width voicing marks, compose with what precedes them.
        '\u{1160}'..='\u{11FF}' | '\u{D7B0}'..='\u{D7FF}' | '\u{FF9E}' | '\u{FF9F}' => {
            Class::Extender
        }
        // Kangxi radicals are symbols, but text taken from PDF files has them in place of letters.
        '\u{2F00}'..='\u{2FD5}' => Class::Spaceless,
        _ if is_combining_mark(c) || is_invisible(c) => Class::Extender,
        _ if !c.is_alphanumeric() => Class::Separator,
        '\u{3005}'..='\u{303C}' => Class::Spaceless,
        _ if in_spaceless_block(c) && !c.is_numeric() => Class::Spaceless,
        _ => Class::Spaced,
    }
}

/// The common Han, kana and Hangul characters, which folding leaves as they are.
#[inline]
pub(super) fn is_folded_spaceless(c: char) -> bool {
    matches!(c, '\u{4E00}'..='\u{9FFF}' | '\u{3041}'..='\u{3096}' | '\u{30A1}'..='\u{30FA}' | '\u{AC00}'..='\u{D7A3}')
}

/// Soft hyphens, joiners and variation selectors, which change only how a word is drawn.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{AD}' | '\u{34F}' | '\u{200D}' | '\u{2060}' | '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}')
}

fn in_spaceless_block(c: char) -> bool {
    matches!(c,
        '\u{E00}'..='\u{EFF}' // Thai, Lao
        | '\u{1000}'..='\u{109F}' | '\u{A9E0}'..='\u{A9FF}' | '\u{AA60}'..='\u{AA7F}' // Myanmar
        | '\u{1780}'..='\u{17FF}' // Khmer
        | '\u{1950}'..='\u{19DF}' | '\u{1A20}'..='\u{1AAF}' | '\u{AA80}'..='\u{AADF}' // Tai
        | '\u{1B00}'..='\u{1B7F}' | '\u{A980}'..='\u{A9DF}' // Balinese, Javanese
        | '\u{1100}'..='\u{115F}' | '\u{A960}'..='\u{A97F}' // Hangul initials
        | '\u{3040}'..='\u{31FF}' | '\u{1AFF0}'..='\u{1B16F}' // kana, Bopomofo, lone jamo
        | '\u{FF66}'..='\u{FFDC}' // half-width kana and jamo
        | '\u{3400}'..='\u{4DBF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}' // rarer Han
        | '\u{A000}'..='\u{A48F}' // Yi
    )
}

/// Whether marks on this character are accents, as opposed to parts of another letter.
pub(super) fn sheds_accents(c: char) -> bool {
    matches!(c,
        '\0'..='\u{2AF}' | '\u{1E00}'..='\u{1EFF}' | '\u{2C60}'..='\u{2C7F}' | '\u{A720}'..='\u{A7FF}' // Latin
        | '\u{370}'..='\u{3FF}' // Greek
    )
}
