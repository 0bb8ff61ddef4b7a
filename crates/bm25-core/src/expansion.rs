//! The set of terms that a prefix or a fuzzy word stands for.

use std::sync::OnceLock;

use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};

pub(crate) enum Expansion {
    /// `exact` is the typed word as it would be indexed. A stemmer can make it differ from `start`.
    Prefix { start: String, exact: String },
    Fuzzy {
        term: String,
        distance: u8,
        automaton: DFA,
    },
}

impl Expansion {
    /// `distance` is 0, 1 or 2.
    pub(crate) fn fuzzy(term: String, distance: u8) -> Self {
        static BUILDERS: [OnceLock<LevenshteinAutomatonBuilder>; 3] =
            [const { OnceLock::new() }; 3];
        let builder = BUILDERS[usize::from(distance)]
            .get_or_init(|| LevenshteinAutomatonBuilder::new(distance, true));
        let automaton = builder.build_dfa(&term);
        Self::Fuzzy {
            term,
            distance,
            automaton,
        }
    }

    /// How far a term is from what was typed, if it belongs to the set.
    #[inline]
    pub(crate) fn distance(&self, term: &[u8]) -> Option<u8> {
        match self {
            Self::Prefix { exact, .. } if term == exact.as_bytes() => Some(0),
            Self::Prefix { start, .. } => term.starts_with(start.as_bytes()).then_some(1),
            Self::Fuzzy { automaton, .. } => {
                let state = term
                    .iter()
                    .try_fold(automaton.initial_state(), |state, byte| {
                        Some(automaton.transition(state, *byte)).filter(|next| *next != SINK_STATE)
                    })?;
                match automaton.distance(state) {
                    Distance::Exact(distance) => Some(distance),
                    Distance::AtLeast(_) => None,
                }
            }
        }
    }

    /// Given a term outside the set, sets `target` above it so that no member lies between the two.
    /// False if no member is above it.
    pub(crate) fn skip_from(&self, term: &[u8], target: &mut Vec<u8>) -> bool {
        target.clear();
        match self {
            Self::Prefix { start, exact } => {
                let later = [start, exact]
                    .map(String::as_bytes)
                    .into_iter()
                    .filter(|next| *next > term);
                target.extend_from_slice(later.min().unwrap_or_default());
            }
            Self::Fuzzy {
                term: typed,
                automaton,
                ..
            } => {
                skip_dead_ends(
                    automaton,
                    typed.as_bytes(),
                    term,
                    automaton.initial_state(),
                    target,
                );
            }
        }
        !target.is_empty()
    }
}

/// Extends `target` to the least string above `target + rest` that the automaton may yet accept.
fn skip_dead_ends(
    automaton: &DFA,
    typed: &[u8],
    rest: &[u8],
    state: u32,
    target: &mut Vec<u8>,
) -> bool {
    let is_alive = |byte: &u8| automaton.transition(state, *byte) != SINK_STATE;
    let mut lowest = Some(0);
    if let Some((&byte, rest)) = rest.split_first() {
        if is_alive(&byte) {
            target.push(byte);
            if skip_dead_ends(
                automaton,
                typed,
                rest,
                automaton.transition(state, byte),
                target,
            ) {
                return true;
            }
            target.pop();
        }
        lowest = byte.checked_add(1);
    }
    // With an edit to spare any byte will do, and without one only a typed byte can.
    let next = lowest.and_then(|lowest| {
        let typed = typed.iter().copied().filter(|byte| *byte > lowest);
        Some(lowest)
            .filter(is_alive)
            .or_else(|| typed.filter(is_alive).min())
    });
    target.extend(next);
    next.is_some()
}
