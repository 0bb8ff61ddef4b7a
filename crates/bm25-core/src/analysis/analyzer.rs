//! The choice of analysis, and the forms in which the rest of the crate asks for it.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::custom::{self, Tokenize};
use super::fold::Folding;
use super::language::Language;
use super::runs::for_each_run;
use super::split::Splitter;
use super::stop_words::is_english_clitic;
use super::tokens::{Sink, Token, Tokens, Word};

/// Rises whenever the built-in analysis gives other terms for the same text.
const VERSION: u32 = 1;

/// How text becomes terms, in documents and queries alike.
///
/// By default a term is a run of letters, digits and combining marks. It is normalised and
/// case-folded, loses the accents of Latin and Greek letters, and is cut at 255 bytes. Scripts
/// without spaces, and Hangul, give each character and each pair of neighbours.
///
/// ```
/// use bm25_core::{Analyzer, Language};
///
/// let terms = |analyzer: Analyzer, text| -> Vec<String> {
///     analyzer.words(text).into_iter().map(|word| word.term).collect()
/// };
/// assert_eq!(terms(Analyzer::default(), "Cafés 北京"), ["cafes", "北", "北京", "京"]);
/// assert_eq!(terms(Analyzer::for_language(Language::English), "Running dogs"), ["run", "dog"]);
/// ```
#[derive(Clone)]
pub struct Analyzer(Kind);

#[derive(Clone)]
enum Kind {
    BuiltIn(Option<Language>),
    Custom(Arc<str>, Arc<dyn Tokenize>),
}

impl Analyzer {
    /// The default analysis, followed by the language's Snowball stemmer.
    ///
    /// Stop words are indexed like any word, so phrases stay exact. Plain text leaves them out
    /// of a search unless it holds nothing else.
    pub fn for_language(language: Language) -> Self {
        Self(Kind::BuiltIn(Some(language)))
    }

    /// Analysis of your own. The name becomes its [identity](Self::identity), so change the
    /// name whenever the terms change.
    ///
    /// ```
    /// use std::ops::Range;
    /// use bm25_core::{Analyzer, Tokenize};
    ///
    /// struct Lines;
    ///
    /// impl Tokenize for Lines {
    ///     fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str, Range<usize>)) {
    ///         let mut start = 0;
    ///         for line in text.split('\n') {
    ///             emit(line, start..start + line.len());
    ///             start += line.len() + 1;
    ///         }
    ///     }
    /// }
    ///
    /// let analyzer = Analyzer::custom("lines-1", Lines);
    /// assert_eq!(analyzer.words("C++\nC#")[1].term, "C#");
    /// ```
    pub fn custom(name: impl AsRef<str>, tokenizer: impl Tokenize) -> Self {
        Self(Kind::Custom(name.as_ref().into(), Arc::new(tokenizer)))
    }

    /// A name to store with an index: analysers of equal identity give equal terms.
    pub fn identity(&self) -> String {
        match &self.0 {
            Kind::BuiltIn(None) => format!("default/{VERSION}"),
            Kind::BuiltIn(Some(language)) => format!("{language}/{VERSION}"),
            Kind::Custom(name, _) => format!("custom/{name}"),
        }
    }

    /// The built-in analyser of this identity, if there is one.
    pub fn from_identity(identity: &str) -> Option<Self> {
        let (name, _) = identity.split_once('/')?;
        let analyzer = Self(Kind::BuiltIn(name.parse().ok()));
        (analyzer.identity() == identity).then_some(analyzer)
    }

    /// The language that it stems, if any.
    pub fn language(&self) -> Option<Language> {
        match self.0 {
            Kind::BuiltIn(language) => language,
            Kind::Custom(..) => None,
        }
    }

    /// The terms that a document with this text is indexed under, in order.
    pub fn words(&self, text: &str) -> Vec<Word> {
        self.collect(text, true)
    }

    /// As [`words`](Self::words), but folded only.
    pub(crate) fn unstemmed(&self, text: &str) -> Vec<Word> {
        self.collect(text, false)
    }

    /// The terms that plain text searches for, with repeats.
    pub(crate) fn query_terms<T>(&self, text: &str, mut make: impl FnMut(String) -> T) -> Vec<T> {
        if self.language().is_none() {
            let mut made = Vec::new();
            self.analyze(text, true, &mut |token: Token<'_>| {
                made.push(make(token.to_term()))
            });
            return made;
        }
        let mut words = self.words(text);
        if words.iter().any(|word| !word.stop) {
            words.retain(|word| !word.stop);
        }
        words.into_iter().map(|word| make(word.term)).collect()
    }

    /// Appends the terms of `text` to `out`.
    pub(crate) fn index(&self, text: &str, out: &mut Tokens) {
        if !matches!(self.0, Kind::BuiltIn(None)) {
            return self.analyze(text, true, out);
        }
        // ASCII words are used where they lie in a lower-case copy of the text.
        let base = out.bytes.len();
        let lower = text.as_bytes().iter().map(u8::to_ascii_lowercase);
        out.bytes.extend(lower);
        let mut splitter = Splitter::new(text, self.folding(true));
        for_each_run(text, |run, ascii| {
            if ascii {
                out.push_in_place(base + run.start, run.end - run.start);
            } else {
                splitter.mixed(run, out);
            }
        });
    }

    /// Calls `visit` with the term, range and stacking of each word, without collecting them.
    pub(crate) fn visit(&self, text: &str, mut visit: impl FnMut(&[u8], Range<usize>, bool)) {
        self.analyze(text, true, &mut |token: Token<'_>| {
            visit(token.term, token.range, token.stacked);
        });
    }

    fn collect(&self, text: &str, stem: bool) -> Vec<Word> {
        let mut words: Vec<Word> = Vec::new();
        self.analyze(text, stem, &mut words);
        if self.language() == Some(Language::English) {
            for word in &mut words {
                word.stop |= is_english_clitic(text, word.range.clone());
            }
        }
        words
    }

    fn analyze(&self, text: &str, stem: bool, sink: &mut impl Sink) {
        let language = match &self.0 {
            Kind::BuiltIn(language) => language,
            Kind::Custom(_, tokenizer) => return custom::tokenize(&**tokenizer, text, sink),
        };
        let mut splitter = Splitter::new(text, self.folding(stem));
        if language.is_some() {
            return for_each_run(text, |run, ascii| match ascii {
                true => splitter.word(run, sink),
                false => splitter.mixed(run, sink),
            });
        }
        let lower = match text.bytes().any(|byte| byte.is_ascii_uppercase()) {
            true => Cow::Owned(text.to_ascii_lowercase()),
            false => Cow::Borrowed(text),
        };
        for_each_run(text, |run, ascii| match ascii {
            true => sink.accept(Token::ascii(&lower, run)),
            false => splitter.mixed(run, sink),
        });
    }

    fn folding(&self, stem: bool) -> Folding {
        let language = self.language();
        Folding { language, stem }
    }
}

impl Default for Analyzer {
    fn default() -> Self {
        Self(Kind::BuiltIn(None))
    }
}

impl From<Language> for Analyzer {
    fn from(language: Language) -> Self {
        Self::for_language(language)
    }
}

impl PartialEq for Analyzer {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Analyzer {}

impl fmt::Debug for Analyzer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Analyzer").field(&self.identity()).finish()
    }
}
