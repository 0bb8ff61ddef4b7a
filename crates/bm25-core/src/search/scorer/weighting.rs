//! Counts occurrences by the weights of the fields that they lie in.

use std::rc::Rc;

use fearless_simd::Simd;

use super::context::Context;
use crate::postings::List;

#[derive(Clone)]
pub(crate) struct Weighting {
    /// Above 0.
    pub(super) largest: f64,
    /// None if every field has the largest weight.
    by_field: Option<ByField>,
    /// None if all weigh the same, or if the part has no minor lists.
    pub(super) split: Option<Split>,
}

#[derive(Clone)]
enum ByField {
    /// By field number.
    Table(Rc<[f64]>),
    /// This field has the largest weight, and the others have none.
    Only(usize),
}

/// The weights as the minor lists see them.
#[derive(Clone, Copy)]
pub(super) struct Split {
    pub(super) major: f64,
    /// The largest weight of the other fields.
    pub(super) minor: f64,
    /// Whether they all have that weight, so that no position need be read.
    pub(super) is_exact: bool,
}

impl Weighting {
    pub(crate) fn uniform(weight: f64) -> Self {
        Self {
            largest: weight,
            by_field: None,
            split: None,
        }
    }

    /// None if every weight is 0.
    pub(crate) fn by_field(weights: Vec<f64>, major_field: Option<usize>) -> Option<Self> {
        let largest = weights.iter().copied().fold(0.0, f64::max);
        if weights.iter().all(|weight| *weight == largest) {
            return (largest > 0.0).then(|| Self::uniform(largest));
        }
        let split = major_field.and_then(|field| {
            let others = || {
                weights
                    .iter()
                    .enumerate()
                    .filter(|(other, _)| *other != field)
                    .map(|(_, weight)| *weight)
            };
            let minor = others().fold(0.0, f64::max);
            Some(Split {
                major: *weights.get(field)?,
                minor,
                is_exact: others().all(|weight| weight == minor),
            })
        });
        Some(Self {
            largest,
            by_field: Some(ByField::Table(weights.into())),
            split,
        })
    }

    /// Counts one of `fields` fields, in a size that does not grow with their number. None if its
    /// weight is 0.
    pub(crate) fn only(
        field: usize,
        weight: f64,
        fields: usize,
        major_field: Option<usize>,
    ) -> Option<Self> {
        if weight == 0.0 || fields == 1 {
            return (weight > 0.0).then(|| Self::uniform(weight));
        }
        let split = |major| match major == field {
            true => Split {
                major: weight,
                minor: 0.0,
                is_exact: true,
            },
            false => Split {
                major: 0.0,
                minor: weight,
                is_exact: fields == 2,
            },
        };
        Some(Self {
            largest: weight,
            by_field: Some(ByField::Only(field)),
            split: major_field.map(split),
        })
    }

    #[inline(always)]
    pub(super) fn is_uniform(&self) -> bool {
        self.by_field.is_none()
    }

    /// The weighted frequency of one posting.
    #[cfg_attr(optimised, inline(always))]
    pub(crate) fn frequency<S: Simd>(
        &self,
        simd: S,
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
                list.positions(simd, rank)
                    .map(|position| (position, position)),
            ),
        }
    }

    /// The weighted number of those runs of positions that lie within one field. Each run is its
    /// first and last position, and they ascend.
    ///
    /// A weight has 24 significant bits, so its multiples are exact. The first weight is summed apart
    /// from the rest, so with one or two weights the sum has the bits of the plain products that
    /// other parts compute.
    #[inline(always)]
    pub(super) fn count(
        &self,
        context: &Context<'_>,
        doc: u32,
        runs: impl Iterator<Item = (u32, u32)>,
    ) -> f64 {
        let (mut spans, mut end, mut weight) = (context.field_spans(doc), 0u32, 0.0);
        let (mut first_weight, mut sums) = (None, [0.0; 2]);
        for (first, last) in runs {
            while first >= end {
                let Some(span) = spans.next() else {
                    return sums[0] + sums[1];
                };
                end = end.saturating_add(span.length);
                weight = match &self.by_field {
                    Some(ByField::Table(weights)) => {
                        weights.get(span.field as usize).copied().unwrap_or(0.0)
                    }
                    Some(ByField::Only(field)) if *field != span.field as usize => 0.0,
                    _ => self.largest,
                };
            }
            let is_other = *first_weight.get_or_insert(weight) != weight;
            sums[usize::from(is_other)] += if last < end { weight } else { 0.0 };
        }
        sums[0] + sums[1]
    }
}
