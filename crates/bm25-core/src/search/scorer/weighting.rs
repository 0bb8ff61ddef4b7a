//! Counts occurrences by the weights of the fields that they lie in.

use std::rc::Rc;

use super::context::Context;
use crate::postings::List;

#[derive(Clone)]
pub(crate) struct Weighting {
    /// Above 0.
    pub(super) largest: f64,
    /// By field number. None if all are the largest.
    by_field: Option<Rc<[f64]>>,
}

impl Weighting {
    pub(crate) fn uniform(weight: f64) -> Self {
        Self {
            largest: weight,
            by_field: None,
        }
    }

    /// None if every weight is 0.
    pub(crate) fn by_field(weights: Vec<f64>) -> Option<Self> {
        let largest = weights.iter().copied().fold(0.0, f64::max);
        let by_field = weights
            .iter()
            .any(|weight| *weight != largest)
            .then(|| weights.into());
        (largest > 0.0).then_some(Self { largest, by_field })
    }

    #[inline(always)]
    pub(super) fn is_uniform(&self) -> bool {
        self.by_field.is_none()
    }

    /// The weighted frequency of one posting.
    #[inline(always)]
    pub(crate) fn frequency(
        &self,
        context: &Context<'_>,
        list: &List<'_>,
        doc: u32,
        rank: u32,
    ) -> f64 {
        match self.by_field {
            None => self.largest * f64::from(list.frequency(rank)),
            Some(_) => self.count(
                context,
                doc,
                list.positions(rank).map(|position| (position, position)),
            ),
        }
    }

    /// The weighted number of those runs of positions that lie within one field. Each run is its
    /// first and last position, and they ascend.
    ///
    /// A weight has 24 significant bits, so its multiples are exact, and the sum is the same to the
    /// bit as the product that a part with a single field computes.
    #[inline(always)]
    pub(super) fn count(
        &self,
        context: &Context<'_>,
        doc: u32,
        runs: impl Iterator<Item = (u32, u32)>,
    ) -> f64 {
        let (mut spans, mut end, mut weight, mut sum) = (context.field_spans(doc), 0u32, 0.0, 0.0);
        for (first, last) in runs {
            while first >= end {
                let Some(span) = spans.next() else {
                    return sum;
                };
                end = end.saturating_add(span.length);
                weight = match &self.by_field {
                    Some(weights) => weights.get(span.field as usize).copied().unwrap_or(0.0),
                    None => self.largest,
                };
            }
            sum += if last < end { weight } else { 0.0 };
        }
        sum
    }
}
