//! The set of terms that a prefix or a fuzzy word stands for.

use std::sync::OnceLock;

use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};

const SHORTEST_STEM_CHARS: usize = 3;

pub(crate) enum Expansion {
    /// `exact` is the typed word as it would be indexed. A stemmer can make it differ from `start`.
    Prefix {
        start: String,
        exact: String,
        /// The sizes of the beginnings of `start` that may be the stem of the word being typed.
        stem_bytes: Vec<usize>,
    },
    Fuzzy {
        term: String,
        distance: u8,
        automaton: DFA,
    },
}

pub(crate) enum Verdict {
    /// The term belongs to the set, at this distance.
    Member(u8),
    /// It does not, but a longer one may.
    Stranger,
    /// No term that begins with this many of its bytes does.
    DeadEnd(usize),
}

impl Expansion {
    /// Where terms are stems, the typed word may have gone past its stem and stopped half way
    /// through an ending, which no stemmer removes.
    pub(crate) fn prefix(start: String, exact: String, is_stemmed: bool) -> Self {
        let shortest = start.chars().count().div_ceil(2).max(SHORTEST_STEM_CHARS);
        let ends = start.char_indices().skip(shortest).map(|(end, _)| end);
        let stem_bytes = ends.filter(|_| is_stemmed).collect();
        Self::Prefix {
            start,
            exact,
            stem_bytes,
        }
    }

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
        if let Self::Prefix { start, exact, .. } = self
            && [start, exact]
                .iter()
                .all(|typed| typed.as_bytes().first() != term.first())
        {
            return None;
        }
        match self.judge(term) {
            Verdict::Member(distance) => Some(distance),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn judge(&self, term: &[u8]) -> Verdict {
        match self {
            Self::Prefix { exact, .. } if term == exact.as_bytes() => Verdict::Member(0),
            Self::Prefix { start, .. } if term.starts_with(start.as_bytes()) => Verdict::Member(1),
            Self::Prefix {
                start, stem_bytes, ..
            } if stem_bytes.contains(&term.len()) && start.as_bytes().starts_with(term) => {
                Verdict::Member(2)
            }
            Self::Prefix { start, exact, .. }
                if [start, exact]
                    .iter()
                    .any(|typed| typed.as_bytes().starts_with(term)) =>
            {
                Verdict::Stranger
            }
            Self::Prefix { .. } => Verdict::DeadEnd(term.len()),
            Self::Fuzzy {
                term: typed,
                automaton,
                ..
            } => {
                let mut state = automaton.initial_state();
                for (index, byte) in term.iter().enumerate() {
                    match step(automaton, typed.as_bytes(), state, *byte) {
                        Some(next) => state = next,
                        None => return Verdict::DeadEnd(index + 1),
                    }
                }
                match automaton.distance(state) {
                    Distance::Exact(distance) => Verdict::Member(distance),
                    Distance::AtLeast(_) => Verdict::Stranger,
                }
            }
        }
    }

    /// Given a term outside the set, sets `target` above it so that no member lies between the two.
    /// False if no member is above it.
    pub(crate) fn skip_from(&self, term: &[u8], target: &mut Vec<u8>) -> bool {
        target.clear();
        match self {
            Self::Prefix {
                start,
                exact,
                stem_bytes,
            } => {
                let later = [start, exact]
                    .map(String::as_bytes)
                    .into_iter()
                    .chain(stem_bytes.iter().map(|end| &start.as_bytes()[..*end]))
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

/// The state after a byte, unless no term can be accepted from there.
#[inline(always)]
fn step(automaton: &DFA, typed: &[u8], state: u32, byte: u8) -> Option<u32> {
    // The automaton refuses a character only at its last byte. With no edit to spare, which shows
    // in its refusing a NUL, the first byte is enough to tell.
    let is_doomed =
        byte >= 0xc0 && automaton.transition(state, 0) == SINK_STATE && !typed.contains(&byte);
    Some(automaton.transition(state, byte)).filter(|next| *next != SINK_STATE && !is_doomed)
}

/// Extends `target` to the least string above `target + rest` that the automaton may yet accept.
fn skip_dead_ends(
    automaton: &DFA,
    typed: &[u8],
    rest: &[u8],
    state: u32,
    target: &mut Vec<u8>,
) -> bool {
    let is_alive = |byte: &u8| step(automaton, typed, state, *byte).is_some();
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
