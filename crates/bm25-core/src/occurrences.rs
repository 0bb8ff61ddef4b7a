//! Each term's documents and positions, side by side as they grow, so that a search reads a slice.

/// A term's list moves to the end of the arena, with twice the room, whenever it is full.
pub(crate) struct Occurrences {
    lists: Vec<Extent>,
    arena: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, Default)]
struct Extent {
    start: u32,
    len: u32,
}

impl Occurrences {
    pub(crate) fn with_capacity(occurrences: usize) -> Self {
        Self {
            lists: Vec::new(),
            arena: Vec::with_capacity(2 * occurrences),
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, term: usize, doc: u32, position: u32) {
        if term >= self.lists.len() {
            self.lists.resize(term + 1, Extent::default());
        }
        let list = &mut self.lists[term];
        let (mut start, len) = (list.start as usize, list.len as usize);
        if len != 1 && len & len.wrapping_sub(1) == 0 {
            let moved = self.arena.len();
            self.arena.extend_from_within(start..start + len);
            self.arena.resize(moved + 2 * len.max(1), (0, 0));
            start = moved;
        }
        self.arena[start + len] = (doc, position);
        *list = Extent {
            start: start as u32,
            len: len as u32 + 1,
        };
    }

    /// Those in the first `documents`, ascending.
    pub(crate) fn of(&self, term: u32, documents: u32) -> &[(u32, u32)] {
        let list = self.lists.get(term as usize).copied().unwrap_or_default();
        let all = &self.arena[list.start as usize..][..list.len as usize];
        &all[..all
            .iter()
            .rposition(|(doc, _)| *doc < documents)
            .map_or(0, |last| last + 1)]
    }
}
