//! The languages that have a stemmer.

use std::fmt;
use std::str::FromStr;

use frostem::{Algorithm, Stemmer};

macro_rules! languages {
    ($($name:ident)*) => {
        /// A language with a [Snowball](https://snowballstem.org/) stemmer.
        ///
        /// It is displayed as its English name in lower case, and parsed from that name or its
        /// ISO 639 code in any case.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Language {
            $(#[doc = concat!(stringify!($name), ".")] $name,)*
        }

        impl Language {
            /// Every language, in alphabetical order.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            const fn algorithm(self) -> Algorithm {
                match self {
                    $(Self::$name => Algorithm::$name,)*
                }
            }
        }
    };
}

languages! {
    Arabic Armenian Azerbaijani Basque Catalan Czech Danish Dutch English
    Esperanto Estonian Finnish French German Greek Hindi Hungarian Indonesian
    Irish Italian Lithuanian Nepali Norwegian Persian Polish Portuguese Romanian
    Russian Serbian Sesotho Spanish Swedish Tamil Turkish Ukrainian Yiddish
}

impl Language {
    /// The name that [`Display`](fmt::Display) writes.
    pub const fn name(self) -> &'static str {
        self.algorithm().name()
    }

    /// A word that the stemmer would remove entirely is its own stem.
    pub(super) fn stem(self, word: &str) -> String {
        let stem = Stemmer::new(self.algorithm()).stem(word);
        if stem.is_empty() {
            word.to_owned()
        } else {
            stem.into_owned()
        }
    }

    /// Whether the stemmer's rules mention accented letters, so that accents are folded after it.
    /// The others get folded words, which gives "résumés" the stem of "resumes".
    pub(super) fn stemmer_reads_accents(self) -> bool {
        !matches!(self, Self::English | Self::Indonesian)
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Language {
    type Err = UnknownLanguage;

    fn from_str(name: &str) -> Result<Self, UnknownLanguage> {
        let algorithm = Algorithm::from_name(name).ok();
        let found = Self::ALL.iter().find(|l| Some(l.algorithm()) == algorithm);
        found.copied().ok_or_else(|| UnknownLanguage {
            name: name.to_owned(),
        })
    }
}

/// A name that is not that of a [`Language`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "no stemmer for {name:?}: set no language, which suits any text, or one of {}",
    names()
)]
#[non_exhaustive]
pub struct UnknownLanguage {
    /// The name that was given.
    pub name: String,
}

fn names() -> String {
    let names: Vec<_> = Language::ALL.iter().map(|l| l.name()).collect();
    names.join(", ")
}
