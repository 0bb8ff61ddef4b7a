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
