//! Turns a draft into a segment, by a counting sort of its tokens.

use super::draft::{Draft, Row, Token};
use crate::Result;
use crate::id::IdRef;
use crate::postings::Encoder;
use crate::segment::Segment;
use crate::segment::chunks::Sink;
use crate::segment::store::StoreWriter;
use crate::segment::terms::{TermWriter, sort_prefix};
use crate::segment::write::{Content, EmitRow, MergeError};

impl Draft {
    /// A segment of these rows, whose ids must be distinct.
    pub(crate) fn to_segment(&self, rows: &[&Row<'_>]) -> Result<Segment> {
        let mut keyed_docs: Vec<(&[u8], u32)> = Vec::new();
        for (row, doc) in rows.iter().zip(0..) {
            keyed_docs.extend(row.keys.iter().map(|key| (key.as_slice(), doc)));
        }
        keyed_docs.sort_by_key(|(key, _)| *key);
        let stored_bytes: usize = rows.iter().map(|row| row.stored.as_bytes().len()).sum();
        let expected_bytes =
            stored_bytes * 3 / 4 + self.tokens.len() * 3 + self.vocabulary.len() * 16 + 1024;
        Segment::build(
            &Inversion {
                draft: self,
                rows,
                keyed_docs,
            },
            expected_bytes,
        )
    }
}

struct Inversion<'a> {
    draft: &'a Draft,
    rows: &'a [&'a Row<'a>],
    /// Ascending.
    keyed_docs: Vec<(&'a [u8], u32)>,
}

impl Inversion<'_> {
    fn by_key(&self) -> impl Iterator<Item = &[(&[u8], u32)]> {
        self.keyed_docs.chunk_by(|a, b| a.0 == b.0)
    }

    fn tokens_of(&self, row: &Row<'_>) -> impl Iterator<Item = (usize, u32)> {
        Token::positioned(&self.draft.tokens[row.tokens.clone()])
    }

    fn sorted_terms(&self) -> Vec<u32> {
        let vocabulary = &self.draft.vocabulary;
        let mut terms: Vec<(u64, u32)> = (0..vocabulary.len() as u32)
            .map(|number| (sort_prefix(vocabulary.term(number)), number))
            .collect();
        terms.sort_unstable_by_key(|(prefix, _)| *prefix);
        for alike in terms.chunk_by_mut(|a, b| a.0 == b.0) {
            alike.sort_unstable_by_key(|(_, number)| vocabulary.term(*number));
        }
        terms.into_iter().map(|(_, number)| number).collect()
    }
}

impl Content for Inversion<'_> {
    fn lengths(&self, emit: &mut dyn FnMut(u32)) -> Result<()> {
        self.rows.iter().for_each(|row| emit(row.length));
        Ok(())
    }

    fn ids<'a>(&'a self, emit: &mut dyn FnMut(IdRef<'a>)) -> Result<()> {
        self.rows.iter().for_each(|row| emit(row.id.borrowed()));
        Ok(())
    }

    fn id_order(&self) -> Result<Vec<u32>> {
        let mut order: Vec<_> = self
            .rows
            .iter()
            .map(|row| row.id.borrowed())
            .zip(0..)
            .collect();
        order.sort_unstable();
        Ok(order.into_iter().map(|(_, doc)| doc).collect())
    }

    fn field_names(&self) -> &[String] {
        &self.draft.fields.names
    }

    fn field_spans(&self, emit: EmitRow<'_>) -> Result<()> {
        self.rows.iter().for_each(|row| emit(&row.field_spans));
        Ok(())
    }

    fn keys(&self, emit: EmitRow<'_>) -> Result<()> {
        self.by_key().for_each(|group| emit(group[0].0));
        Ok(())
    }

    fn key_docs(&self, emit: &mut dyn FnMut(&[u32])) -> Result<()> {
        let mut docs = Vec::new();
        for group in self.by_key() {
            docs.clear();
            docs.extend(group.iter().map(|(_, doc)| *doc));
            emit(&docs);
        }
        Ok(())
    }

    fn doc_keys(&self, emit: &mut dyn FnMut(&[u32])) -> Result<()> {
        let mut ends = Vec::with_capacity(self.rows.len());
        self.rows.iter().fold(0, |start, row| {
            ends.push(start);
            start + row.keys.len()
        });
        let mut numbers = vec![0; self.keyed_docs.len()];
        for (group, number) in self.by_key().zip(0..) {
            for (_, doc) in group {
                numbers[ends[*doc as usize]] = number;
                ends[*doc as usize] += 1;
            }
        }
        (self.rows.iter().zip(ends))
            .for_each(|(row, end)| emit(&numbers[end - row.keys.len()..end]));
        Ok(())
    }

    fn write_terms(
        &self,
        terms: &mut TermWriter,
        encoder: &mut Encoder<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<(), MergeError> {
        let order = self.sorted_terms();
        // Holds each term's count, then where its occurrences start, and at last where they end.
        let mut cursors = vec![0u32; order.len()];
        for row in self.rows {
            self.tokens_of(row).for_each(|(term, _)| cursors[term] += 1);
        }
        let total = (order.iter()).fold(0, |start, term| {
            start + std::mem::replace(&mut cursors[*term as usize], start)
        });
        let mut occurrences = vec![(0, 0); total as usize];
        for (row, doc) in self.rows.iter().zip(0..) {
            for (term, position) in self.tokens_of(row) {
                occurrences[cursors[term] as usize] = (doc, position);
                cursors[term] += 1;
            }
        }
        let mut start = 0;
        for term in order {
            let end = cursors[term as usize] as usize;
            encoder.push_occurrences(&occurrences[start..end]);
            terms.add(self.draft.vocabulary.term(term), encoder, sink)?;
            start = end;
        }
        Ok(())
    }

    fn write_store(&self, store: &mut StoreWriter, sink: &mut Sink<'_>) -> Result<(), MergeError> {
        self.rows
            .iter()
            .for_each(|row| store.add(row.stored.as_bytes(), sink));
        Ok(())
    }
}
