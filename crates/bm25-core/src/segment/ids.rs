//! A segment's ids, by document and in their own order.

use super::chunks::{Chunks, Sink};
use super::footer::Footer;
use super::tables::{Column, Rows, partition_point};
use crate::Result;
use crate::id::IdRef;

const NUMBER: u8 = 0;
const TEXT: u8 = 1;
const PART: &str = "ids";

/// `each` yields the ids by document, and `order` the documents by id.
pub(super) fn write<'a>(
    sink: &mut Sink<'_>,
    footer: &mut Footer,
    each: impl Fn(&mut dyn FnMut(IdRef<'a>)) -> Result<()>,
    order: impl FnOnce() -> Result<Vec<u32>>,
) -> Result<()> {
    let (mut first, mut last, mut are_ascending, mut are_numbers) = (None, None, true, true);
    each(&mut |id| {
        are_ascending &= last < Some(id);
        are_numbers &= matches!(id, IdRef::Number(_));
        (first, last) = (first.or(Some(id)), Some(id));
    })?;
    if let (Some(IdRef::Number(first)), Some(IdRef::Number(last))) = (first, last)
        && are_ascending
        && last - first == footer.documents - 1
    {
        footer.number_ids = Column {
            offset: 0,
            len: footer.documents,
            least: first,
            greatest: first,
        };
    } else if are_numbers {
        footer.number_ids = Column::write(sink, |emit| {
            each(&mut |id| {
                if let IdRef::Number(number) = id {
                    emit(number);
                }
            })
        })?;
    } else {
        footer.mixed_ids = Rows::write(sink, |emit| {
            let mut row = Vec::new();
            each(&mut |id| {
                row.clear();
                match id {
                    IdRef::Number(number) => {
                        row.extend([NUMBER].into_iter().chain(number.to_le_bytes()))
                    }
                    IdRef::Text(text) => row.extend([TEXT].iter().chain(text)),
                }
                emit(&row);
            })
        })?;
    }
    if !are_ascending {
        let order = order()?;
        footer.id_order = Column::write(sink, |emit| {
            order.iter().for_each(|doc| emit((*doc).into()));
            Ok(())
        })?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub(crate) struct Ids<'a> {
    pub(super) chunks: &'a Chunks,
    pub(super) footer: &'a Footer,
}

impl<'a> Ids<'a> {
    /// Whether the ids count up by one, as a database's keys often do. Then only the first is stored.
    #[inline(always)]
    fn are_consecutive(&self) -> bool {
        self.footer.number_ids.greatest == self.footer.number_ids.least
    }

    #[inline(always)]
    pub(crate) fn get(&self, doc: u32) -> Result<IdRef<'a>> {
        let (numbers, doc) = (&self.footer.number_ids, u64::from(doc));
        if self.are_consecutive() && doc < numbers.len {
            return Ok(IdRef::Number(numbers.least.wrapping_add(doc)));
        }
        if numbers.len > 0 {
            return numbers.get(self.chunks, doc, PART).map(IdRef::Number);
        }
        match self.footer.mixed_ids.get(self.chunks, doc, PART)? {
            [TEXT, text @ ..] => Ok(IdRef::Text(text)),
            &[NUMBER, a, b, c, d, e, f, g, h] => {
                Ok(IdRef::Number(u64::from_le_bytes([a, b, c, d, e, f, g, h])))
            }
            _ => Err(self.corrupt()),
        }
    }

    pub(super) fn corrupt(&self) -> crate::Error {
        let offset = self
            .footer
            .number_ids
            .offset
            .max(self.footer.mixed_ids.data_offset);
        self.chunks.corrupt(offset, PART)
    }

    /// The document whose id has this many smaller ones.
    #[inline(always)]
    pub(crate) fn by_rank(&self, rank: u64) -> Result<u32> {
        let doc = match self.footer.id_order.len {
            0 => rank,
            _ => self.footer.id_order.get(self.chunks, rank, PART)?,
        };
        if doc < self.footer.documents {
            Ok(doc as u32)
        } else {
            Err(self.corrupt())
        }
    }

    #[inline]
    pub(crate) fn find(&self, id: IdRef<'_>) -> Result<Option<u32>> {
        let (numbers, documents) = (&self.footer.number_ids, self.footer.documents);
        let rank = match id {
            IdRef::Text(_) if numbers.len > 0 => return Ok(None),
            IdRef::Number(number) if numbers.len > 0 && self.are_consecutive() => {
                number.wrapping_sub(numbers.least)
            }
            IdRef::Number(number)
                if numbers.len > 0 && !(numbers.least..=numbers.greatest).contains(&number) =>
            {
                return Ok(None);
            }
            _ => partition_point(0, documents, |rank| Ok(self.get(self.by_rank(rank)?)? < id))?,
        };
        if rank >= documents {
            return Ok(None);
        }
        let doc = self.by_rank(rank)?;
        Ok((self.get(doc)? == id).then_some(doc))
    }

    /// Verifies the checksums of all that [`find`](Self::find) reads.
    pub(crate) fn touch(&self) -> Result<()> {
        let Footer {
            number_ids,
            id_order,
            mixed_ids,
            ..
        } = self.footer;
        let extents = [
            number_ids.extent(),
            id_order.extent(),
            mixed_ids.starts.extent(),
            mixed_ids.data(),
        ];
        extents
            .into_iter()
            .try_for_each(|extent| self.chunks.extent(extent, PART).map(drop))
    }
}
