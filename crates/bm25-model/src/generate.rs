//! Seeded documents, queries and filters, drawn so that they often match and often tie.

use std::ops::Bound;

use bm25_core::{Change, DocId, Document, Filter, Query, Value};
use fastrand::Rng;

use crate::Request;

const FIELDS: [&str; 3] = ["text", "title", "notes"];
const ATTRIBUTES: [&str; 4] = ["tag", "number", "flag", "mixed"];
/// Words made of these are prefixes and near misses of each other.
const SYLLABLES: [&str; 7] = ["a", "ba", "ab", "ca", "t", "ing", "я"];
const REAL_WORDS: [&str; 9] = [
    "The",
    "of",
    "Run",
    "running",
    "runs",
    "Café",
    "北京",
    "京都大",
    "07",
];
const VOCABULARY: f64 = 2000.0;

/// An endless, repeatable supply of inputs.
#[derive(Clone, Debug)]
pub struct Generator {
    /// The source of every choice, which a test may draw from too.
    pub random: Rng,
    /// Whether ids are only small numbers and documents only one text, which an index may store
    /// and search in ways of their own.
    pub plain: bool,
    ids: u64,
}

impl Generator {
    /// Draws from `ids` different ids: the fewer, the more replacements.
    pub fn new(seed: u64, ids: u64) -> Self {
        let random = Rng::with_seed(seed);
        Self {
            random,
            plain: false,
            ids,
        }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.random.u32(..odds) == 0
    }

    fn several<T>(&mut self, counts: &[usize], item: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.pick(counts)).map(|_| item(self)).collect()
    }

    /// Mostly a small number, and sometimes a huge one or a string.
    pub fn id(&mut self) -> DocId {
        match self.random.u64(..self.ids) {
            number if self.plain => number.into(),
            number if number % 11 == 3 => format!("id/{number}").into(),
            number if number % 37 == 5 => (u64::MAX - number).into(),
            number => number.into(),
        }
    }

    /// A word whose frequency falls with its rank, as in real text.
    fn word(&mut self) -> String {
        if self.one_in(12) {
            return self.pick(&REAL_WORDS).to_owned();
        }
        if self.one_in(50) {
            // Long words that differ only at their ends, and words that occur once.
            return match self.random.bool() {
                true => "w".repeat(self.pick(&[14, 15, 16, 40, 254])) + self.pick(&["a", "b"]),
                false => self.random.u32(..).to_string(),
            };
        }
        let mut rank = VOCABULARY.powf(self.random.f64()) as usize;
        let mut word = String::new();
        while rank > 0 {
            rank -= 1;
            word.push_str(SYLLABLES[rank % SYLLABLES.len()]);
            rank /= SYLLABLES.len();
        }
        word
    }

    fn words(&mut self, counts: &[usize]) -> String {
        self.several(counts, Self::word).join(" ")
    }

    /// The text of a field. Most are short, so that scores tie.
    pub fn text(&mut self) -> String {
        match self.random.u32(..400) {
            0 => self.words(&[150, 300, 700]),
            1..4 => (self.word() + " ").repeat(self.pick(&[3, 20, 300])),
            4..40 => self.pick(&["a ba", "a ba", "ba a ab", "!!!"]).to_owned(),
            _ => self.words(&[1, 2, 3, 3, 4, 6, 8, 13, 21]),
        }
    }

    /// A document of any shape.
    pub fn document(&mut self) -> Document {
        if self.plain || self.one_in(3) {
            return self.text().into();
        }
        let mut document = Document::new();
        for _ in 0..self.pick(&[0, 1, 1, 2, 2, 3]) {
            document = document.text(self.pick(&FIELDS), self.text());
        }
        for _ in 0..self.random.u32(..5) {
            let name = self.pick(&ATTRIBUTES);
            let value = match self.one_in(4) {
                true => Value::List(self.several(&[1, 2, 3], |this| this.value(name))),
                false => self.value(name),
            };
            document = document.attribute(name, value);
        }
        if self.one_in(10) {
            document = document.stored("raw", self.text());
        }
        document
    }

    /// A document with every attribute that [`filter`](Self::filter) names. While it is live,
    /// no generated filter is refused.
    pub fn document_with_every_attribute(&mut self) -> Document {
        let add = |document: Document, name| document.attribute(name, self.value(name));
        ATTRIBUTES.into_iter().fold(Document::new(), add)
    }

    /// An addition, a replacement or a removal.
    pub fn change(&mut self) -> Change {
        match self.one_in(6) {
            true => Change::Remove(self.id()),
            false => Change::Add(self.id(), self.document()),
        }
    }

    fn value(&mut self, attribute: &str) -> Value {
        const ROUNDS: i64 = (1 << 53) + 1;
        match attribute {
            "tag" if self.one_in(10) => self.pick(&["", "a\0", "x \"y\"", "7"]).into(),
            "tag" => self.word().into(),
            "number" => match self.random.u32(..10) {
                0 => self
                    .pick(&[i64::MIN, i64::MAX, ROUNDS, ROUNDS - 1, -ROUNDS])
                    .into(),
                1 => self
                    .pick(&[-0.0, 1e300, -1e-300, ROUNDS as f64, i64::MAX as f64])
                    .into(),
                2..5 => (f64::from(self.random.i32(-20..20)) / 2.0).into(),
                _ => self.random.i64(-10..10).into(),
            },
            "flag" => (!self.one_in(10)).into(),
            _ => {
                let like = self.pick(&ATTRIBUTES[..3]);
                self.value(like)
            }
        }
    }

    /// A filter nested at most `depth` deep.
    pub fn filter(&mut self, depth: u32) -> Filter {
        let name = self.pick(&ATTRIBUTES);
        let part = |this: &mut Self| this.filter(depth - 1);
        match self.random.u32(..if depth == 0 { 5 } else { 9 }) {
            0 | 1 => Filter::any_of(
                name,
                self.several(&[0, 1, 1, 1, 5], |this| this.value(name)),
            ),
            2 | 3 => {
                let like = if name == "mixed" {
                    self.pick(&ATTRIBUTES[..3])
                } else {
                    name
                };
                Filter::range(name, (self.bound(like), self.bound(like)))
            }
            4 => Filter::ids(self.several(&[0, 3, 40, 400], Self::id)),
            5 => Filter::And(self.several(&[0, 1, 2, 2, 3], part)),
            6 => Filter::Or(self.several(&[0, 1, 2, 2, 3], part)),
            _ => !part(self),
        }
    }

    fn bound(&mut self, attribute: &str) -> Bound<Value> {
        match self.random.u32(..3) {
            0 => Bound::Included(self.value(attribute)),
            1 => Bound::Excluded(self.value(attribute)),
            _ => Bound::Unbounded,
        }
    }

    /// Plain text to search for.
    pub fn query_text(&mut self) -> String {
        self.words(&[1, 1, 2, 2, 2, 3, 3, 4, 5, 12, 40])
    }

    /// A query of any kind, nested at most `depth` deep.
    pub fn query(&mut self, depth: u32) -> Query {
        let part = |this: &mut Self| this.query(depth - 1);
        let short = self.words(&[0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3, 4]);
        match self.random.u32(..if depth == 0 { 21 } else { 36 }) {
            0..4 => Query::any(self.query_text()),
            4..6 => Query::any(short),
            6..9 => Query::all(short),
            9..11 => Query::at_least(self.random.u32(..4), self.query_text()),
            11..14 => Query::phrase(short),
            14..16 => Query::near(short, self.pick(&[1, 2, 5, u32::MAX])),
            16..18 => Query::prefix(short),
            18..20 => Query::fuzzy(self.words(&[1, 1, 2]), self.random.u8(..=2)),
            20 => Query::Everything,
            21..29 => Query::Boolean {
                required: self.several(&[0, 0, 1, 1, 2], part),
                optional: self.several(&[0, 1, 2, 3], part),
                excluded: self.several(&[0, 0, 0, 1, 2], part),
                at_least: self.pick(&[0, 0, 0, 0, 1, 2]),
            },
            29..33 => part(self).in_field(self.pick(&FIELDS)),
            _ => part(self).boost(self.pick(&[0.0, 0.01, 0.3, 2.0, 1000.0])),
        }
    }

    /// A query, which may have a filter, field weights and parameters of its own.
    pub fn request(&mut self) -> Request {
        let depth = self.pick(&[0, 0, 1, 2, 3]);
        let mut request = Request::from(self.query(depth));
        if self.one_in(3) {
            request.filter = Some(self.filter(2));
        }
        for _ in 0..self.pick(&[0, 0, 0, 0, 1, 3]) {
            let weight = self.pick(&[0.0, 0.1, 0.5, 2.0, 30.0]);
            request.weights.insert(self.pick(&FIELDS).into(), weight);
        }
        if self.one_in(3) {
            request.k1 = self.pick(&[0.0, 0.3, 0.9, 1.2, 5.0, 1000.0]);
            request.b = self.pick(&[0.0, 0.1, 0.4, 0.75, 1.0]);
        }
        request
    }
}
