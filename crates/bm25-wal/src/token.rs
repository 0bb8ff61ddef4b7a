//! The names of writes.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::{Error, Result, limits};

const GENERATED_PREFIX: &str = "bm25-";

/// The name of a write, by which it can be [resolved](crate::Index::resolve) or safely repeated.
///
/// A token is either the caller's own text, which the index keeps until it is
/// [pruned](crate::Index::prune_tokens), or [generated](crate::Index::new_token), which it keeps
/// for a [window](crate::Options::token_window) of commits. Both kinds survive a round trip
/// through their text.
///
/// ```
/// let token: bm25_wal::Token = "order-1041".parse()?;
/// assert_eq!(token.as_str(), "order-1041");
/// # Ok::<(), bm25_wal::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Token(Arc<str>);

/// Where and when a token was generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub(crate) index_id: u64,
    /// The index's sequence number at the time. The write can only commit after it.
    pub(crate) began: u64,
}

impl Token {
    /// The token with this text.
    ///
    /// # Errors
    ///
    /// The text is empty, or longer than [`limits::TOKEN_BYTES`].
    pub fn new(text: &str) -> Result<Self> {
        if (1..=limits::TOKEN_BYTES).contains(&text.len()) {
            Ok(Self(text.into()))
        } else {
            Err(Error::InvalidToken {
                size_bytes: text.len() as u64,
            })
        }
    }

    /// The token's text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn generate(Origin { index_id, began }: Origin, nonce: u64) -> Self {
        Self(format!("{GENERATED_PREFIX}{index_id:016x}-{began}-{nonce:016x}").into())
    }

    /// `None` for a caller's own token.
    pub(crate) fn origin(&self) -> Option<Origin> {
        let (index_id, rest) = self.0.strip_prefix(GENERATED_PREFIX)?.split_once('-')?;
        let (began, nonce) = rest.split_once('-')?;
        let hex = |text: &str| {
            u64::from_str_radix(text, 16)
                .ok()
                .filter(|_| text.len() == 16)
        };
        hex(nonce)?;
        Some(Origin {
            index_id: hex(index_id)?,
            began: began.parse().ok()?,
        })
    }
}

impl FromStr for Token {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(text)
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Token {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Token {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
