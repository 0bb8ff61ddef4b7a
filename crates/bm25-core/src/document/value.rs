//! Attribute values.

use crate::{Error, Result};

/// The value of an attribute, which filters test.
///
/// Integers and floats compare with each other exactly, as numbers. A list matches a filter when
/// any of its items does.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Value {
    /// A string, matched whole and compared by its bytes.
    Keyword(String),
    /// A whole number.
    Integer(i64),
    /// A finite number.
    Float(f64),
    /// True or false.
    Boolean(bool),
    /// Values of the other kinds. Lists do not nest.
    List(Vec<Value>),
}

impl Value {
    /// A list's items, or any other value by itself.
    pub(crate) fn items(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            single => std::slice::from_ref(single),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.items().iter().try_for_each(|item| match item {
            Self::Float(number) => Error::require(number.is_finite(), "a float value", "finite"),
            Self::List(_) => Error::require(false, "a list value", "flat, with no list inside it"),
            _ => Ok(()),
        })
    }
}

macro_rules! from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
from!(&str => Keyword, String => Keyword, &String => Keyword, bool => Boolean);
from!(i32 => Integer, u32 => Integer, i64 => Integer, f32 => Float, f64 => Float);

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}
