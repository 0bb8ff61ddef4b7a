//! Matches every document, with score 0.

use std::ops::Range;

use super::{Found, Matches, Scorer};
use crate::bitmap::Bitmap;
use crate::postings::BLOCK;

pub(crate) struct Everything(Range<u32>);

impl Everything {
    pub(crate) fn new(documents: u32) -> Self {
        Self(0..documents)
    }
}

impl Scorer for Everything {
    fn bound(&self) -> f64 {
        0.0
    }

    fn cost(&self) -> u64 {
        self.0.end.into()
    }

    fn next(&mut self, floor: f64, out: &mut Matches) -> bool {
        out.fill(self.0.by_ref().take(BLOCK));
        out.len > 0 && floor <= 0.0
    }

    fn probe(&mut self, docs: &[u32], _floor: f64, out: &mut Found) {
        out.collect(docs, |_| Some(0.0));
    }

    fn prefers_marking(&self) -> bool {
        true
    }

    fn mark(&mut self, set: &mut Bitmap) {
        set.words.fill(0);
        set.invert();
    }
}
