//! From documents to a segment: analysis, a draft of term numbers, and its inversion.

mod analysed;
mod draft;
mod invert;
mod vocabulary;

pub(crate) use analysed::Analysed;
pub(crate) use draft::{Draft, Row, Token};
