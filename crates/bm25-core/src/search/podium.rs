//! Follows the last wanted score of a short page from one match to the next, with no branches.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use crate::simd::LANES;

const VECTORS: usize = 4;

/// The best scores of distinct documents, descending, as the bits of `f32`s.
pub(super) struct Podium {
    wanted: usize,
    scores: [[u32; LANES]; VECTORS],
    docs: [[u32; LANES]; VECTORS],
}

impl Podium {
    /// None if that many do not fit.
    pub(super) fn new(wanted: usize) -> Option<Self> {
        (1..=VECTORS * LANES).contains(&wanted).then_some(Self {
            wanted,
            scores: [[0; _]; _],
            docs: [[u32::MAX; _]; _],
        })
    }

    /// As many distinct documents as are wanted score at least this, unless it is 0.
    #[inline(always)]
    pub(super) fn last(&self) -> u32 {
        self.scores.as_flattened()[self.wanted - 1]
    }

    /// A document number that is already there is passed over, which can only keep scores low.
    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, doc: u32, score: u32, may_repeat: bool) {
        let vectors = self.wanted.div_ceil(LANES);
        if may_repeat && self.docs[..vectors].as_flattened().contains(&doc) {
            return;
        }
        let (doc, score) = (u32x16::splat(simd, doc), u32x16::splat(simd, score));
        let (mut docs_before, mut scores_before) = (doc, u32x16::splat(simd, u32::MAX));
        for (docs, scores) in self.docs.iter_mut().zip(&mut self.scores).take(vectors) {
            let own_docs = u32x16::load_array_ref(simd, docs);
            let own_scores = u32x16::load_array_ref(simd, scores);
            let above = scores_before.slide::<15>(own_scores);
            let moved = above
                .simd_lt(score)
                .select(docs_before.slide::<15>(own_docs), doc);
            own_scores
                .simd_lt(score)
                .select(moved, own_docs)
                .store_array(docs);
            own_scores.max(above.min(score)).store_array(scores);
            (docs_before, scores_before) = (own_docs, own_scores);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::on_every_level;

    #[test]
    fn a_repeated_document_takes_one_place() {
        let mut random = fastrand::Rng::with_seed(1);
        let scores: Vec<u32> = (0..100).map(|_| random.u32(1..80)).collect();
        let mut sorted = scores.clone();
        sorted.sort_by(|a, b| b.cmp(a));
        for wanted in [1, 10, 16, 17, 33, 64] {
            on_every_level!(simd => {
                let mut podium = Podium::new(wanted).unwrap();
                for (doc, score) in (0..).zip(&scores).chain((0..).zip(&scores)) {
                    podium.add(simd, doc, *score, true);
                }
                assert_eq!(podium.last(), sorted[wanted - 1]);
            });
        }
    }
}
