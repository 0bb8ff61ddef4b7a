//! A naive BM25 and seeded inputs, for testing the index against.
//!
//! [`Model`] is written from the documentation of [`bm25_core::Query`] and [`bm25_core::Filter`].
//! It scores every match in `f64`, and shares only the plain types and the analyser with the index.
//!
//! ```
//! use bm25_core::Change;
//! use bm25_model::Model;
//!
//! let mut model = Model::default();
//! model.apply(&Change::Add(1.into(), "red fox".into()));
//! model.apply(&Change::Add(2.into(), "blue owl".into()));
//! assert_eq!(model.rank(&"fox".into()), [(1.into(), 2f32.ln())]);
//! ```
#![forbid(unsafe_code)]

mod filter;
mod generate;
mod model;
mod request;
mod score;

pub use generate::Generator;
pub use model::Model;
pub use request::Request;

/// These pages lie outside the published crates, so their examples are run from here.
#[cfg(doctest)]
mod pages {
    #[doc = include_str!("../../../README.md")]
    struct Readme;

    #[doc = include_str!("../../../docs/guide.md")]
    struct Guide;

    #[doc = include_str!("../../../docs/queries.md")]
    struct Queries;

    #[doc = include_str!("../../../docs/outcomes.md")]
    struct Outcomes;
}
