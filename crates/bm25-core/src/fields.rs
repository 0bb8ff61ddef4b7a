//! Which field each of a document's positions lies in.
//!
//! Positions run on from one field to the next, so that a term has one list for all fields.

use std::collections::HashMap;

use crate::varint;

/// A run of positions in one field. Never empty.
#[derive(Clone, Copy)]
pub(crate) struct FieldSpan {
    pub(crate) field: u32,
    pub(crate) length: u32,
}

/// The usual document, which lies wholly in field 0, takes no bytes.
pub(crate) fn encode_spans(spans: &[FieldSpan], out: &mut Vec<u8>) {
    if !matches!(spans, [FieldSpan { field: 0, .. }]) {
        for span in spans {
            varint::put(out, span.field.into());
            varint::put(out, span.length.into());
        }
    }
}

#[inline]
pub(crate) fn decode_spans(mut row: &[u8], length: u32) -> impl Iterator<Item = FieldSpan> {
    let mut implied = (row.is_empty() && length > 0).then_some(FieldSpan { field: 0, length });
    std::iter::from_fn(move || {
        implied.take().or_else(|| {
            Some(FieldSpan {
                field: varint::take_u32(&mut row)?,
                length: varint::take_u32(&mut row)?,
            })
        })
    })
}

/// Numbers field names in the order that they are first seen.
#[derive(Default)]
pub(crate) struct FieldNames {
    pub(crate) names: Vec<String>,
    numbers: HashMap<String, u32, foldhash::fast::RandomState>,
}

impl FieldNames {
    pub(crate) fn number(&mut self, name: &str) -> u32 {
        if let Some(number) = self.numbers.get(name) {
            return *number;
        }
        let number = self.names.len() as u32;
        self.names.push(name.into());
        self.numbers.insert(name.into(), number);
        number
    }
}

/// Where each document has the field that holds the most words of a segment.
///
/// A term's occurrences outside that field get a second, short list. With it a search can weigh
/// fields, or keep to a small one, without reading positions.
pub(crate) struct MajorField {
    pub(crate) field: u32,
    /// For each document, where its runs end.
    ends: Vec<u32>,
    runs: Vec<std::ops::Range<u32>>,
}

impl MajorField {
    pub(crate) fn new(field: u32) -> Self {
        Self {
            field,
            ends: vec![0],
            runs: Vec::new(),
        }
    }

    pub(crate) fn push_document(&mut self, spans: impl Iterator<Item = FieldSpan>) {
        let mut start = 0u32;
        for span in spans {
            let end = start.saturating_add(span.length);
            if span.field == self.field {
                self.runs.push(start..end);
            }
            start = end;
        }
        self.ends.push(self.runs.len() as u32);
    }

    /// How many of a document's positions, given as deltas, lie in other fields.
    #[inline(always)]
    pub(crate) fn count_outside(&self, doc: u32, deltas: &[u32]) -> u32 {
        let runs = match self.ends.get(doc as usize..doc as usize + 2) {
            Some(&[start, end]) => &self.runs[start as usize..end as usize],
            _ => &[],
        };
        let (mut position, mut outside) = (0u32, 0);
        for delta in deltas {
            position = position.wrapping_add(*delta);
            let run = match runs {
                [only] => Some(only),
                _ => runs.get(runs.partition_point(|run| run.end <= position)),
            };
            outside += u32::from(!run.is_some_and(|run| run.contains(&position)));
        }
        outside
    }
}
