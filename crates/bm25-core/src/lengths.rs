//! Exact document lengths, at two bytes each: small enough to stay in cache while scoring.

use std::borrow::Cow;

#[derive(Clone, Default)]
pub(crate) struct Lengths<'a> {
    /// Saturated.
    pub(crate) short: Cow<'a, [[u8; 2]]>,
    /// For each saturated length, the document in the high half and the length in the low.
    pub(crate) long: Cow<'a, [[u8; 8]]>,
}

impl Lengths<'_> {
    pub(crate) fn push(&mut self, length: u32) {
        let short = u16::try_from(length).unwrap_or(u16::MAX);
        if short == u16::MAX {
            let record = (self.short.len() as u64) << 32 | u64::from(length);
            self.long.to_mut().push(record.to_le_bytes());
        }
        self.short.to_mut().push(short.to_le_bytes());
    }

    #[inline(always)]
    pub(crate) fn get(&self, doc: u32) -> u32 {
        match self
            .short
            .get(doc as usize)
            .map_or(0, |bytes| u16::from_le_bytes(*bytes))
        {
            u16::MAX => self.get_long(doc),
            short => short.into(),
        }
    }

    /// As [`get`](Self::get) for each document, in a loop without branches.
    #[inline(always)]
    pub(crate) fn gather(&self, docs: &[u32], lengths: &mut [u32]) {
        let Some(last) = self
            .short
            .len()
            .checked_sub(1)
            .filter(|_| self.long.is_empty())
        else {
            return lengths
                .iter_mut()
                .zip(docs)
                .for_each(|(length, doc)| *length = self.get(*doc));
        };
        let short = &self.short[..=last];
        for (length, doc) in lengths.iter_mut().zip(docs) {
            *length = u16::from_le_bytes(short[last.min(*doc as usize)]).into();
        }
    }

    #[cold]
    fn get_long(&self, doc: u32) -> u32 {
        let at =
            (self.long).partition_point(|record| u64::from_le_bytes(*record) >> 32 < doc.into());
        self.long
            .get(at)
            .map_or(0, |record| u64::from_le_bytes(*record) as u32)
    }
}
