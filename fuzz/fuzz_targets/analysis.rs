//! Terms are well formed and the same for equivalent text, and a text finds and highlights itself.
#![no_main]

use arbitrary::Arbitrary;
use bm25_core::{Analyzer, Index, Language, Query, Settings};
use unicode_normalization::UnicodeNormalization;

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    language: u8,
    snippet_bytes: u8,
    text: &'a str,
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let text = input.text;
    let language = Language::ALL.get(usize::from(input.language % 64));
    let analyzer = language.map_or_else(Analyzer::default, |&language| language.into());
    let words = analyzer.words(text);
    let mut length = 0;
    for word in &words {
        assert!((1..=255).contains(&word.term.len()));
        assert!(
            text.get(word.range.clone())
                .is_some_and(|source| !source.is_empty())
        );
        length += u32::from(!word.stacked);
        assert_eq!(word.position + 1, length);
    }
    assert!(words.is_sorted_by_key(|word| word.range.start));
    for equivalent in [text.nfc().collect::<String>(), text.nfd().collect()] {
        let terms = analyzer
            .words(&equivalent)
            .into_iter()
            .map(|word| word.term);
        assert!(
            terms.eq(words.iter().map(|word| word.term.as_str())),
            "{text:?}"
        );
    }

    let mut index = Index::with_settings(Settings {
        analyzer,
        ..Settings::default()
    });
    index.add_document(1, text).unwrap();
    let index = index.snapshot();
    assert_eq!(index.token_count(), u64::from(length));
    for query in [Query::all(text), Query::phrase(text)] {
        assert_eq!(index.count(&query), Ok(u64::from(length > 0)));
        let highlighter = index.highlighter(query).unwrap();
        assert_eq!(
            highlighter
                .snippet(text, usize::MAX)
                .highlights()
                .is_empty(),
            length == 0
        );
        let snippet = highlighter.snippet(text, input.snippet_bytes.into());
        assert!(snippet.text().len() <= input.snippet_bytes.into());
        assert!(
            !snippet
                .to_html()
                .replace("<mark>", "")
                .replace("</mark>", "")
                .contains('<')
        );
    }
});
