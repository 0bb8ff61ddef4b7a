//! One byte that bounds the scores of a block, for any later parameters and average length.
//!
//! A term scores `w / (1 + (A + B * len) / tf)`, with `A = k1 * (1 - b)` and `B = k1 * b / avgdl`.
//! A block keeps its least penalty `m = (A0 + B0 * len) / tf`, taken at the default parameters and
//! the segment's own average length. Then `m * min(A / A0, B / B0)` is at most the true penalty of
//! any of its documents.

const REFERENCE_A: f64 = 1.2 * 0.25;
const REFERENCE_B_TIMES_AVERAGE: f64 = 1.2 * 0.75;

/// A float's bits are nearly its logarithm. Codes divide those from 2^-9 on, into 24 to the octave,
/// which reaches from a stop word in a long document to any word in one thrice the average length.
const FIRST_BITS: u32 = (127 - 9) << 23;
const STEP_BITS: u32 = 349_525;

/// The code of a bitmap word that is empty.
pub(crate) const NO_POSTINGS: u8 = u8::MAX;

/// The parameters that a segment's penalties are taken at.
#[derive(Clone, Copy)]
pub(crate) struct Reference {
    b: f64,
}

impl Reference {
    pub(crate) fn new(documents: u32, tokens: u64) -> Self {
        let b = REFERENCE_B_TIMES_AVERAGE * f64::from(documents.max(1)) / tokens.max(1) as f64;
        Self { b }
    }

    /// The code of one posting. That of several is the least of theirs.
    #[inline(always)]
    pub(crate) fn code(self, length: u32, tf: u32) -> u32 {
        let penalty =
            (REFERENCE_A as f32 + self.b as f32 * length as i32 as f32) / tf as i32 as f32;
        // Covers the rounding of the `f32` arithmetic.
        unbounded_code(penalty * (1.0 - 1e-6)).min(u32::from(NO_POSTINGS) - 1)
    }

    /// What to multiply a stored penalty by, for a search with these parameters.
    pub(crate) fn scale(self, a: f64, b: f64) -> f64 {
        (a / REFERENCE_A).min(b / self.b)
    }
}

/// The largest code whose penalty is at most this one.
#[inline(always)]
pub(crate) fn code_at_most(penalty: f32) -> u8 {
    unbounded_code(penalty).min(u8::MAX.into()) as u8
}

#[inline(always)]
fn unbounded_code(penalty: f32) -> u32 {
    // This never exceeds the quotient by `STEP_BITS`, and is quicker.
    ((penalty.to_bits().saturating_sub(FIRST_BITS) >> 4) * 3) >> 16
}

#[inline(always)]
pub(crate) fn penalty(code: u8) -> f32 {
    match code {
        0 => 0.0,
        _ => f32::from_bits(FIRST_BITS + u32::from(code) * STEP_BITS),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_just_below_its_penalty() {
        let reference = Reference::new(1, 1000);
        for (length, tf) in (1..3000)
            .step_by(7)
            .flat_map(|length| [1, 2, 9, 100].map(|tf| (length, tf)))
        {
            let exact = (0.3 + 0.0009 * f64::from(length)) / f64::from(tf);
            let stored = f64::from(penalty(reference.code(length, tf) as u8));
            assert!(
                0.95 * exact < stored && stored <= exact,
                "{length} {tf}: {stored}"
            );
        }
    }
}
