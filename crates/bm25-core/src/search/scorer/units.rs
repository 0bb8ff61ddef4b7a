//! Scores in units that fit a byte, so that a vector sums the bounds of 64 documents.

use crate::postings::Word;

/// Below this, a floor rules nothing out, since its scale would not fit an `f32`.
const LEAST_FLOOR: f64 = 1e-30;
/// Keeps a unit far above the rounding in an `f32` score.
const LEAST_SPREAD: f64 = 0.002;

/// Only what a clause scores above its base counts. To reach the floor it must score that much
/// anyway, so the units are spent where documents differ.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    floor: f64,
    per_score: f64,
    /// What the units of a document must sum to.
    pub(super) least: u8,
}

/// The scale of one clause.
#[derive(Clone, Copy)]
pub(super) struct Units {
    pub(super) base: f64,
    pub(super) per_score: f64,
}

impl Scale {
    /// `others_bounds` has, for each clause, the summed bounds of the others. Sums saturate at
    /// `bound`, or at `headroom` times what the floor asks.
    #[inline(always)]
    pub(super) fn new(floor: f64, bound: f64, others_bounds: &[f64], headroom: f64) -> Self {
        let mut scale = Self {
            floor: if floor > LEAST_FLOOR { floor } else { 0.0 },
            per_score: 0.0,
            least: 1,
        };
        let bases: f64 = others_bounds
            .iter()
            .map(|others| scale.of(*others).base)
            .sum();
        let asked = (scale.floor - bases).max(0.0);
        let top = match asked > 0.0 {
            true => (bound - bases).clamp(asked, asked * headroom),
            false => bound,
        };
        if top > LEAST_FLOOR * LEAST_SPREAD {
            scale.per_score = 254.0 / top;
            scale.least = ((asked * scale.per_score) as u8).max(1);
        }
        scale
    }

    #[inline(always)]
    pub(super) fn of(self, others_bound: f64) -> Units {
        Units {
            base: (self.floor * (1.0 - LEAST_SPREAD) - others_bound).max(0.0),
            per_score: self.per_score,
        }
    }
}

impl Units {
    /// Takes the bits of the best `f32` score in each word. An empty word has 0 units.
    #[inline(always)]
    pub(super) fn quantise(self, words: &[Word], scores: &[u32], units: &mut [u8]) {
        let (base, per_score) = (self.base as f32, self.per_score as f32);
        for ((units, score), word) in units.iter_mut().zip(scores).zip(words) {
            let above = units_above((f32::from_bits(*score) - base) * per_score);
            *units = if u64::from_le_bytes(*word) == 0 {
                0
            } else {
                above
            };
        }
    }
}

/// A whole number from 1 to 255: above the value by more than any rounding in it, or else 255.
#[inline(always)]
pub(super) fn units_above(value: f32) -> u8 {
    let value = if value < 254.0 { value } else { 254.0 };
    // Adding 2^23 rounds to a whole number in the low bits, and vectorises as a cast does not.
    (if value > 0.0 { value } else { 0.0 } + 0.6 + 8_388_608.0).to_bits() as u8
}
