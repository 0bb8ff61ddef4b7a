//! The model: what a caller has been told, and so what an index may hold.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use bm25_model::{Generator, Model, Request};
use bm25_wal::{Batch, Bytes, Change, Index, Resolution, Token};

/// Tokens are resolved after every crash for this many of the latest attempts.
const REMEMBERED_ATTEMPTS: usize = 6;

/// A batch with a token.
#[derive(Debug)]
pub(crate) struct Attempt {
    pub(crate) changes: Vec<Change>,
    pub(crate) token: Token,
    pub(crate) metadata: Option<Bytes>,
}

impl Attempt {
    /// With `index`, the token is as likely to be a generated one as the caller's own.
    pub(crate) fn draw(
        generator: &mut Generator,
        changes: usize,
        index: Option<&Index>,
    ) -> Result<Rc<Self>> {
        let name = format!("{:x}", generator.random.u64(..));
        Ok(Rc::new(Self {
            changes: (0..changes).map(|_| generator.change()).collect(),
            token: match index.filter(|_| generator.random.bool()) {
                Some(index) => index.new_token(),
                None => Token::new(&name)?,
            },
            metadata: (generator.random.u8(..4) == 0).then(|| name.into()),
        }))
    }

    pub(crate) fn batch(&self) -> Batch {
        let mut batch = Batch::from_iter(self.changes.iter().cloned());
        batch.token(self.token.clone());
        if let Some(metadata) = &self.metadata {
            batch.metadata(metadata.clone());
        }
        batch
    }
}

/// The index after some number of batches.
#[derive(Clone, Default)]
struct State {
    model: Model,
    metadata: Option<Bytes>,
    /// The token of each batch, in order. Their number is the sequence number.
    tokens: Vec<Token>,
}

#[derive(Clone, Default)]
pub(crate) struct Knowledge {
    settled: Rc<State>,
    /// The states after each batch whose fate is open. Any first few of them may have committed.
    in_doubt: Vec<(Rc<Attempt>, Rc<State>)>,
    latest_tokens: Vec<Token>,
}

impl State {
    fn sequence_of(&self, token: &Token) -> Option<u64> {
        self.tokens
            .iter()
            .position(|committed| committed == token)
            .map(|position| position as u64 + 1)
    }
}

impl Knowledge {
    pub(crate) fn sequence(&self) -> u64 {
        self.settled.tokens.len() as u64
    }

    pub(crate) fn sequence_of(&self, token: &Token) -> Option<u64> {
        self.settled.sequence_of(token)
    }

    pub(crate) fn has_doubts(&self) -> bool {
        !self.in_doubt.is_empty()
    }

    /// The batch that would come after `sequence`, if its fate is open.
    pub(crate) fn doubt_after(&self, sequence: u64) -> Option<Rc<Attempt>> {
        let position = sequence.checked_sub(self.sequence())?;
        self.in_doubt
            .get(position as usize)
            .map(|(attempt, _)| attempt.clone())
    }

    /// Notes an attempt, which as far as this goes did not commit.
    pub(crate) fn note(&mut self, attempt: &Attempt) {
        if self.latest_tokens.len() == REMEMBERED_ATTEMPTS {
            self.latest_tokens.remove(0);
        }
        self.latest_tokens.push(attempt.token.clone());
    }

    /// Notes an attempt that may commit.
    pub(crate) fn doubt(&mut self, attempt: &Rc<Attempt>) {
        self.note(attempt);
        let mut state = State::clone(
            self.in_doubt
                .last()
                .map_or(&self.settled, |(_, state)| state),
        );
        attempt
            .changes
            .iter()
            .for_each(|change| state.model.apply(change));
        state.metadata = attempt.metadata.clone().or(state.metadata);
        state.tokens.push(attempt.token.clone());
        self.in_doubt.push((attempt.clone(), Rc::new(state)));
    }

    /// From now on, the batches up to `sequence` must be there and the others must not.
    pub(crate) fn settle(&mut self, sequence: u64) -> Result<()> {
        self.settled = self.state_at(sequence)?.clone();
        self.in_doubt.clear();
        Ok(())
    }

    fn state_at(&self, sequence: u64) -> Result<&Rc<State>> {
        let known = self.sequence();
        let Some(extra) = sequence.checked_sub(known) else {
            bail!(
                "batches are lost: {known} were acknowledged or shown, and the index has {sequence}"
            );
        };
        let mut states = [&self.settled]
            .into_iter()
            .chain(self.in_doubt.iter().map(|(_, state)| state));
        states
            .nth(extra as usize)
            .with_context(|| format!("batch {sequence} was refused or denied, and is there"))
    }

    /// Checks that the index holds one of the allowed states, and ranks as that state does.
    pub(crate) fn check(&self, index: &Index, generator: &mut Generator) -> Result<()> {
        let snapshot = index.snapshot();
        let state = self.state_at(snapshot.sequence())?;
        let documents = snapshot
            .documents()
            .collect::<Result<BTreeMap<_, _>, _>>()?;
        ensure!(
            documents == *state.model.documents(),
            "the documents differ from the model's"
        );
        ensure!(
            snapshot.len() == documents.len() as u64,
            "a document is there twice"
        );
        ensure!(
            snapshot.token_count() == state.model.token_count(),
            "the statistics differ"
        );
        ensure!(
            snapshot.metadata() == state.metadata,
            "the commit metadata differs"
        );
        let request = Request::from(generator.query_text().as_str());
        state
            .model
            .assert_hits(&request, 0, 10, &snapshot.search(request.search(), 10)?);
        Ok(())
    }

    /// Checks a writer that has just been opened or recovered, and takes its word as final unless
    /// the disk was too full for it to finish.
    pub(crate) fn learn_from(&mut self, index: &Index, generator: &mut Generator) -> Result<()> {
        self.check(index, generator)?;
        let is_final = index.recovery().writable;
        if is_final {
            self.settle(index.sequence())?;
        }
        for token in &self.latest_tokens {
            let is_in_doubt = self
                .in_doubt
                .iter()
                .any(|(attempt, _)| attempt.token == *token);
            match (index.resolve(token)?, self.sequence_of(token)) {
                (Resolution::Committed { sequence }, Some(known)) if sequence == known => {}
                (Resolution::NotCommitted, None) if !is_in_doubt => {}
                (Resolution::Unknown(_), _) if !is_final => {}
                // A batch that never returned can still be known durable.
                (Resolution::Committed { sequence }, None)
                    if is_in_doubt
                        && self.state_at(sequence)?.sequence_of(token) == Some(sequence) => {}
                (said, known) => {
                    bail!("resolve says {said:?} of a batch whose sequence is {known:?}")
                }
            }
        }
        Ok(())
    }
}
