use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::*;

/// Also checks that indexing gives the same terms.
fn terms_by(analyzer: &Analyzer, text: &str) -> Vec<String> {
    let words = analyzer.words(text);
    let mut tokens = Tokens::default();
    analyzer.index("earlier field", &mut tokens);
    let earlier = tokens.spans.len();
    analyzer.index(text, &mut tokens);
    let indexed = tokens.spans[earlier..].iter();
    let indexed = indexed.map(|&span| (tokens.term(span), span.stacked));
    let expected = words.iter().map(|w| (w.term.as_bytes(), w.stacked));
    assert!(indexed.eq(expected), "{text:?}");
    words.into_iter().map(|word| word.term).collect()
}

fn terms(text: &str) -> String {
    terms_by(&Analyzer::default(), text).join(" ")
}

fn stems(language: Language, text: &str) -> String {
    terms_by(&language.into(), text).join(" ")
}

#[test]
fn ascii_words_are_found_across_block_edges() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in 0..400 {
        let gaps = [0, 2, 20, 60][length % 4];
        let byte = |_| match random.u8(..100) < gaps {
            true => char::from(random.u8(..128)),
            false => random.alphanumeric(),
        };
        let text: String = (0..length).map(byte).collect();
        let lower = text.to_lowercase();
        let words = lower.split(|c: char| !c.is_alphanumeric());
        let words = words.filter(|word| !word.is_empty()).map(tokens::cut);
        assert_eq!(terms(&text), words.collect::<Vec<_>>().join(" "));
    }
}

#[test]
fn case_accents_and_compatibility_forms_fold() {
    assert_eq!(terms("Straße STRASSE ẞ"), "strasse strasse ss");
    assert_eq!(terms("ΟΔΌΣ οδός"), "οδοσ οδοσ");
    assert_eq!(terms("İİ Ölçü ılık"), "ii olcu ilik");
    assert_eq!(terms("Łódź Øre Œuvre Việt"), "lodz ore oeuvre viet");
    assert_eq!(terms("ﬁn Ａ１ x² ⑴ ½"), "fin a1 x2 1 1⁄2");
    assert_eq!(terms("co\u{AD}op don’t—stop"), "coop don t stop");
    assert_eq!(terms("❤\u{FE0F} 1\u{FE0F}\u{20E3} a≠b"), "1 a b");
}

#[test]
fn marks_that_make_letters_stay() {
    assert_eq!(terms("Мой мои"), "мой мои");
    assert_eq!(terms("किताब कुतुब"), "किताब कुतुब");
    assert_eq!(terms("が か ｶﾞ"), "が か ガ");
}

#[test]
fn spaceless_scripts_give_characters_and_pairs() {
    assert_eq!(
        terms("去北京用zoom。开"),
        "去 去北 北 北京 京 京用 用 zoom 开"
    );
    assert_eq!(terms("한국 น้ำดี ๑๒"), "한 한국 국 น้ น้ํา ํา ําดี ดี ๑๒");
    let words = Analyzer::default().words("a北京");
    let places: Vec<_> = words.into_iter().map(|w| (w.position, w.range)).collect();
    assert_eq!(places, [(0, 0..1), (1, 1..4), (1, 1..7), (2, 4..7)]);
}

#[test]
fn every_character_agrees_with_its_decomposition() {
    for c in '\0'..='\u{2FFFF}' {
        if !c.nfd().eq([c]) {
            let composed = format!("{c} a{c}b 北{c}京");
            let decomposed: String = composed.nfd().collect();
            assert_eq!(terms(&composed), terms(&decomposed), "{c:?}");
        }
    }
}

#[test]
fn long_words_are_cut_on_a_character() {
    assert_eq!(terms(&"A".repeat(70_000)), "a".repeat(255));
    assert_eq!(terms(&"É".repeat(70_000)), "e".repeat(255));
    assert_eq!(terms(&"Я".repeat(70_000)), "я".repeat(127));
    assert_eq!(
        terms(&format!("a{} z", "\u{301}\u{323}".repeat(50_000))),
        "a z"
    );
}

#[test]
fn stemmers_see_the_accents_that_they_need() {
    assert_eq!(stems(Language::English, "Résumés resumes"), "resum resum");
    assert_eq!(stems(Language::German, "Häuser Haus"), "haus haus");
    assert_eq!(stems(Language::French, "aimée aime\u{301}es"), "aim aim");
    assert_eq!(
        stems(Language::Portuguese, "informação informações"),
        "inform inform"
    );
    assert_eq!(stems(Language::Russian, "Книгами книгой"), "книг книг");
    assert_eq!(
        stems(Language::Turkish, "KAPILARI kapıları İZ"),
        "kapi kapi iz"
    );
}

#[test]
fn the_cache_keeps_languages_and_stemming_apart() {
    let english = Analyzer::from(Language::English);
    assert_eq!(english.words("running")[0].term, "run");
    assert_eq!(english.unstemmed("running")[0].term, "running");
    assert_eq!(stems(Language::Russian, "running"), "running");
    for number in 0..50_000 {
        let word = format!("é{}", number % 40_000);
        assert_eq!(terms(&word), word.replace('é', "e"));
    }
}

#[test]
fn plain_text_drops_stop_words_unless_it_has_no_others() {
    let english = Analyzer::from(Language::English);
    assert_eq!(
        english.query_terms("What's a T cell's thé?", |term| term),
        ["t", "cell", "the"]
    );
    assert_eq!(
        english.query_terms("to be or not", |term| term),
        ["to", "be", "or", "not"]
    );
    assert_eq!(
        Analyzer::default().query_terms("the fox the", |term| term),
        ["the", "fox", "the"]
    );
}

#[test]
fn every_listed_stop_word_is_recognised() {
    for &language in Language::ALL {
        for word in stop_words::list(language).split_whitespace() {
            let words = Analyzer::from(language).words(word);
            assert!(words.len() == 1 && words[0].stop, "{language}: {word}");
        }
    }
}

#[test]
fn identities_and_names_round_trip() {
    let languages = Language::ALL.iter().map(|&language| language.into());
    for analyzer in languages.chain([Analyzer::default()]) {
        assert_eq!(
            Analyzer::from_identity(&analyzer.identity()),
            Some(analyzer)
        );
    }
    for unknown in ["english/2", "en/1", "klingon/1", "custom/1", ""] {
        assert_eq!(Analyzer::from_identity(unknown), None);
    }
    assert_eq!("DE".parse(), Ok(Language::German));
    assert!("porter".parse::<Language>().is_err());
}

#[test]
fn a_custom_tokenizer_cannot_break_the_invariants() {
    struct Careless;
    impl Tokenize for Careless {
        fn tokenize(&self, _: &str, emit: &mut dyn FnMut(&str, Range<usize>)) {
            emit("", 0..1);
            emit(&"é".repeat(200), 1..3);
            emit("x", Range { start: 99, end: 0 });
        }
    }
    let analyzer = Analyzer::custom("careless", Careless);
    assert_eq!(terms_by(&analyzer, "ééé"), ["é".repeat(127), "x".into()]);
    let ranges: Vec<_> = analyzer.words("ééé").into_iter().map(|w| w.range).collect();
    assert_eq!(ranges, [0..4, 6..6]);
}
