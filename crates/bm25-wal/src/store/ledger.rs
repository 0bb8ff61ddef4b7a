//! All that is known of tokens. It has a lock of its own, so it answers while the disk hangs.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::tokens::Committed;
use crate::format::record::{Key, Record};
use crate::{Error, Resolution, Result, Token, Uncertainty};

/// What a token's past means for a new write that carries it.
pub(crate) enum Precedent {
    None,
    /// The same content was committed at this sequence number.
    Committed(u64),
    /// An earlier attempt may be in the log.
    InDoubt,
}

pub(crate) struct Ledger {
    pub(crate) index_id: u64,
    pub(crate) committed: Committed,
    /// Later batches may be visible without being durable.
    pub(crate) durable_through: u64,
    /// Why a token that is not found may have committed all the same.
    pub(crate) doubt: Option<Uncertainty>,
    /// The tokens of the append that failed.
    pub(crate) in_doubt: Vec<Key>,
    /// How many writes with each token have begun and not ended.
    in_flight: BTreeMap<Key, usize>,
}

impl Ledger {
    pub(crate) fn new(index_id: u64) -> Self {
        Self {
            index_id,
            committed: Committed::default(),
            durable_through: 0,
            doubt: None,
            in_doubt: Vec::new(),
            in_flight: BTreeMap::new(),
        }
    }

    /// Takes in tokens that were read from the log.
    pub(crate) fn learn(&mut self, records: &[Record], durable_through: u64) {
        records
            .iter()
            .for_each(|&record| self.committed.insert(record));
        self.durable_through = durable_through;
    }

    pub(crate) fn begin(&mut self, key: Key) {
        *self.in_flight.entry(key).or_default() += 1;
    }

    pub(crate) fn end(&mut self, key: Key) {
        if let Entry::Occupied(mut writes) = self.in_flight.entry(key) {
            *writes.get_mut() -= 1;
            if *writes.get() == 0 {
                writes.remove();
            }
        }
    }

    pub(crate) fn is_in_flight(&self, key: Key) -> bool {
        self.in_flight.contains_key(&key)
    }

    /// `sequence` is the index's, read after the token was made.
    pub(crate) fn resolve(&self, token: &Token, sequence: u64) -> Result<Resolution> {
        let key = Key::of(token, self.index_id);
        let found = self.committed.find(key)?;
        if let Some(record) = found.filter(|record| record.sequence <= self.durable_through) {
            let sequence = record.sequence;
            return Ok(Resolution::Committed { sequence });
        }
        let is_pruned = token.origin().is_none() && self.committed.horizons.named > 0;
        let uncertainty = (self.is_in_flight(key).then_some(Uncertainty::InFlight))
            .or(self.doubt)
            .or(self.out_of_reach(token, sequence))
            .or(is_pruned.then_some(Uncertainty::TooOld));
        Ok(uncertainty.map_or(Resolution::NotCommitted, Resolution::Unknown))
    }

    /// An error if a write of this `digest` must not go ahead under the token.
    pub(crate) fn precedent(&self, token: &Token, digest: u64, sequence: u64) -> Result<Precedent> {
        let key = Key::of(token, self.index_id);
        match self.committed.find(key)? {
            Some(record) if record.digest != digest => Err(Error::TokenReused {
                sequence: record.sequence,
            }),
            Some(record) if record.sequence > self.durable_through => Ok(Precedent::InDoubt),
            Some(record) => Ok(Precedent::Committed(record.sequence)),
            None if self.in_doubt.contains(&key) => Ok(Precedent::InDoubt),
            None => match self.out_of_reach(token, sequence) {
                Some(Uncertainty::TooOld) => Err(Error::TokenTooOld),
                Some(_) => Err(Error::ForeignToken),
                None => Ok(Precedent::None),
            },
        }
    }

    /// Why the absence of a generated token proves nothing. Its write can only have committed after
    /// it began, so it is remembered unless it began before the horizon.
    fn out_of_reach(&self, token: &Token, sequence: u64) -> Option<Uncertainty> {
        let origin = token.origin()?;
        if origin.index_id != self.index_id || origin.began > sequence {
            return Some(Uncertainty::OtherIndex);
        }
        (origin.began < self.committed.horizons.generated).then_some(Uncertainty::TooOld)
    }
}
