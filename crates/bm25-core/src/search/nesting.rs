//! Keeps a search shallow enough to clone, compare and drop, all of which recurse.
//!
//! A query or a filter past the limit is swapped for one that is only just past it, which is refused
//! in the same words when the search runs.

use crate::{Filter, Query, limits};

pub(super) trait Nested: Clone {
    const LEAF: Self;

    fn parts(&self) -> [&[Self]; 3];
    fn into_parts(self) -> Vec<Self>;
    fn wrapped(self) -> Self;

    fn is_deeper_than(&self, depth: usize) -> bool {
        let mut parts = self.parts().into_iter().flatten();
        parts.any(|part| depth == 0 || part.is_deeper_than(depth - 1))
    }

    fn bounded(self) -> Self {
        if !self.is_deeper_than(limits::QUERY_DEPTH) {
            return self;
        }
        let mut undropped = vec![self];
        while let Some(next) = undropped.pop() {
            undropped.extend(next.into_parts());
        }
        just_too_deep()
    }

    fn bounded_clone(&self) -> Self {
        match self.is_deeper_than(limits::QUERY_DEPTH) {
            true => just_too_deep(),
            false => self.clone(),
        }
    }
}

fn just_too_deep<T: Nested>() -> T {
    (0..=limits::QUERY_DEPTH).fold(T::LEAF, |inner, _| inner.wrapped())
}

impl Nested for Query {
    const LEAF: Self = Self::Everything;

    fn parts(&self) -> [&[Self]; 3] {
        match self {
            Self::Boolean {
                required,
                optional,
                excluded,
                ..
            } => [required, optional, excluded],
            Self::Field { query, .. } | Self::Boost { query, .. } => {
                [std::slice::from_ref(query), &[], &[]]
            }
            _ => Default::default(),
        }
    }

    fn into_parts(self) -> Vec<Self> {
        match self {
            Self::Boolean {
                required,
                optional,
                excluded,
                ..
            } => [required, optional, excluded]
                .into_iter()
                .flatten()
                .collect(),
            Self::Field { query, .. } | Self::Boost { query, .. } => vec![*query],
            _ => Vec::new(),
        }
    }

    fn wrapped(self) -> Self {
        self.boost(1.0)
    }
}

impl Nested for Filter {
    const LEAF: Self = Self::Or(Vec::new());

    fn parts(&self) -> [&[Self]; 3] {
        match self {
            Self::And(parts) | Self::Or(parts) => [parts, &[], &[]],
            Self::Not(part) => [std::slice::from_ref(part), &[], &[]],
            _ => Default::default(),
        }
    }

    fn into_parts(self) -> Vec<Self> {
        match self {
            Self::And(parts) | Self::Or(parts) => parts,
            Self::Not(part) => vec![*part],
            _ => Vec::new(),
        }
    }

    fn wrapped(self) -> Self {
        !self
    }
}
