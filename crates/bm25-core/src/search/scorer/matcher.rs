//! Finds where in one document the words of a phrase lie in order.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::repetitive::Repetitive;
use crate::postings::Positions;
use crate::simd::LANES;

pub(super) struct Matcher {
    /// The phrase, as the numbers of its words. A rarer word has a lower number.
    sequence: Vec<usize>,
    /// The offsets in the phrase, rarest word first. Made on first use.
    by_rarity: Vec<usize>,
    words: usize,
    slop: u32,
    repetitive: Option<Box<Repetitive>>,
    /// The first and last position of each match, or of each start that can still match.
    pub(super) found: Vec<(u32, u32)>,
    decoded: Vec<u32>,
}

impl Matcher {
    pub(super) fn new(sequence: Vec<usize>, words: usize, slop: u32) -> Self {
        Self {
            repetitive: Repetitive::new(&sequence, words).filter(|_| slop == 0),
            sequence,
            by_rarity: Vec::new(),
            words,
            slop,
            found: Vec::new(),
            decoded: Vec::new(),
        }
    }

    #[cfg_attr(optimised, inline(always))]
    pub(super) fn find<'a, S: Simd>(
        &mut self,
        simd: S,
        mut positions: impl FnMut(usize) -> Positions<'a>,
    ) {
        self.found.clear();
        if let Some(repetitive) = &mut self.repetitive
            && repetitive.find_runs(
                &self.sequence,
                (0..self.words).map(&mut positions),
                &mut self.found,
            )
        {
            return;
        }
        match self.slop {
            0 => self.find_exact(simd, positions),
            _ => self.find_sloppy(positions),
        }
    }

    /// Takes the starts that the rarest word allows, and looks for each other word in its place.
    #[cfg_attr(optimised, inline(always))]
    fn find_exact<'a, S: Simd>(
        &mut self,
        simd: S,
        mut positions: impl FnMut(usize) -> Positions<'a>,
    ) {
        if self.by_rarity.is_empty() {
            self.by_rarity.extend(0..self.sequence.len());
            self.by_rarity
                .sort_unstable_by_key(|offset| self.sequence[*offset]);
        }
        let last_offset = self.sequence.len() as u32 - 1;
        for (nth, &offset) in self.by_rarity.iter().enumerate() {
            let own = positions(self.sequence[offset]).decode(simd, &mut self.decoded);
            let offset = offset as u32;
            if nth == 0 {
                let starts = own[..own.len() - LANES]
                    .iter()
                    .filter_map(|at| at.checked_sub(offset));
                self.found
                    .extend(starts.map(|start| (start, start.wrapping_add(last_offset))));
                continue;
            }
            let (mut at, mut kept) = (0, 0);
            for index in 0..self.found.len() {
                let run = self.found[index];
                let wanted = run.0.wrapping_add(offset);
                // The padding stops this.
                while own[at + LANES - 1] < wanted {
                    at += LANES;
                }
                self.found[kept] = run;
                kept += usize::from(
                    u32x16::from_slice(simd, &own[at..][..LANES])
                        .simd_eq(wanted)
                        .any_true(),
                );
            }
            self.found.truncate(kept);
            if kept == 0 {
                return;
            }
        }
    }

    /// Follows each start to the nearest later place of each next word, which is never worse than a
    /// farther one.
    #[inline(always)]
    fn find_sloppy<'a>(&mut self, mut positions: impl FnMut(usize) -> Positions<'a>) {
        self.found
            .extend(positions(self.sequence[0]).map(|start| (start, start)));
        for (offset, word) in self.sequence.iter().enumerate().skip(1) {
            let longest = self.slop.saturating_add(offset as u32);
            let (mut later, mut kept) = (positions(*word), 0);
            let mut position = 0;
            'runs: for index in 0..self.found.len() {
                let (start, last) = self.found[index];
                while position <= last {
                    let Some(next) = later.next() else {
                        break 'runs;
                    };
                    position = next;
                }
                self.found[kept] = (start, position);
                kept += usize::from(position - start <= longest);
            }
            self.found.truncate(kept);
            if kept == 0 {
                return;
            }
        }
    }
}
