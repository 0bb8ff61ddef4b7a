//! Document ids.

use std::fmt;

/// A document's id: a number or a string, in one space.
///
/// A string that is the plain decimal spelling of a `u64` is that number. Numbers sort before
/// strings, and strings by their bytes.
///
/// ```
/// use bm25_core::DocId;
///
/// assert_eq!(DocId::from("42"), DocId::from(42));
/// assert_eq!(DocId::from("007").as_str(), Some("007"));
/// assert!(DocId::from(u64::MAX) < DocId::from(""));
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DocId {
    /// A number.
    Number(u64),
    /// Any other string. Built with `From`, so that it never spells a number.
    #[non_exhaustive]
    Text {
        /// The string.
        text: Box<str>,
    },
}

impl DocId {
    /// The id, if it is a number.
    pub fn as_u64(&self) -> Option<u64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text { .. } => None,
        }
    }

    /// The id, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Number(_) => None,
            Self::Text { text } => Some(text),
        }
    }

    pub(crate) fn borrowed(&self) -> IdRef<'_> {
        match self {
            Self::Number(number) => IdRef::Number(*number),
            Self::Text { text } => IdRef::Text(text.as_bytes()),
        }
    }
}

/// An id borrowed from wherever it is stored. Orders as [`DocId`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum IdRef<'a> {
    Number(u64),
    Text(&'a [u8]),
}

impl IdRef<'_> {
    pub(crate) fn to_id(self) -> DocId {
        match self {
            Self::Number(number) => DocId::Number(number),
            Self::Text(bytes) => DocId::Text {
                text: String::from_utf8_lossy(bytes).into(),
            },
        }
    }
}

fn plain_decimal(text: &str) -> Option<u64> {
    let plain = matches!(text.as_bytes(), [b'0'] | [b'1'..=b'9', ..]);
    plain.then(|| text.parse().ok())?
}

impl From<&str> for DocId {
    fn from(text: &str) -> Self {
        plain_decimal(text).map_or_else(|| Self::Text { text: text.into() }, Self::Number)
    }
}

impl From<String> for DocId {
    fn from(text: String) -> Self {
        plain_decimal(&text).map_or_else(|| Self::Text { text: text.into() }, Self::Number)
    }
}

impl From<&String> for DocId {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<&DocId> for DocId {
    fn from(id: &DocId) -> Self {
        id.clone()
    }
}

macro_rules! from_integer {
    ($($integer:ty),*) => {$(
        /// A negative number becomes the string that spells it.
        impl From<$integer> for DocId {
            fn from(number: $integer) -> Self {
                u64::try_from(number).map_or_else(|_| number.to_string().into(), Self::Number)
            }
        }
    )*};
}
from_integer!(i32, i64);

impl From<u64> for DocId {
    fn from(number: u64) -> Self {
        Self::Number(number)
    }
}

impl From<u32> for DocId {
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl From<usize> for DocId {
    fn from(number: usize) -> Self {
        Self::Number(number as u64)
    }
}

impl PartialEq<u64> for DocId {
    fn eq(&self, number: &u64) -> bool {
        self.as_u64() == Some(*number)
    }
}

impl PartialEq<&str> for DocId {
    fn eq(&self, text: &&str) -> bool {
        match plain_decimal(text) {
            Some(number) => *self == number,
            None => self.as_str() == Some(text),
        }
    }
}

impl fmt::Display for DocId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => fmt::Display::fmt(number, f),
            Self::Text { text } => fmt::Display::fmt(text, f),
        }
    }
}

impl fmt::Debug for DocId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => fmt::Debug::fmt(number, f),
            Self::Text { text } => fmt::Debug::fmt(text, f),
        }
    }
}

#[cfg(feature = "serde")]
mod serde_impls {
    use super::DocId;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    /// Above this, a client that reads numbers as doubles would round.
    const LARGEST_EXACT_DOUBLE: u64 = 1 << 53;

    impl Serialize for DocId {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            match self.as_u64() {
                Some(number @ ..=LARGEST_EXACT_DOUBLE) if serializer.is_human_readable() => {
                    serializer.serialize_u64(number)
                }
                _ => serializer.collect_str(self),
            }
        }
    }

    struct Visitor;

    impl de::Visitor<'_> for Visitor {
        type Value = DocId;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("an id: a whole number or a string")
        }

        fn visit_u64<E>(self, number: u64) -> Result<DocId, E> {
            Ok(number.into())
        }

        fn visit_i64<E>(self, number: i64) -> Result<DocId, E> {
            Ok(number.into())
        }

        fn visit_str<E>(self, text: &str) -> Result<DocId, E> {
            Ok(text.into())
        }
    }

    impl<'de> Deserialize<'de> for DocId {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            // Binary formats do not describe their types, so there an id is always a string.
            if deserializer.is_human_readable() {
                deserializer.deserialize_any(Visitor)
            } else {
                deserializer.deserialize_str(Visitor)
            }
        }
    }
}
