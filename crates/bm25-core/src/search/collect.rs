//! Keeps the best hits.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use fearless_simd::Simd;

use super::podium::Podium;
use super::scorer::Matches;
use crate::id::IdRef;
use crate::part::Part;
use crate::simd::dispatch;
use crate::{DocId, Result};

/// A document that matches.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Hit {
    /// Its id.
    pub id: DocId,
    /// Its score: finite, and never negative.
    pub score: f32,
}

impl Hit {
    /// The order of a search's hits: by descending score, and then by ascending id. Sort by it to
    /// merge the hits of several shards.
    pub fn rank_order(&self, other: &Self) -> std::cmp::Ordering {
        other
            .score
            .total_cmp(&self.score)
            .then_with(|| self.id.cmp(&other.id))
    }
}

/// With a podium, cuts only save memory, and wait for this many more entries.
const SPARE_ENTRIES: usize = 60;

#[derive(Clone, Copy)]
struct Entry {
    /// Scores are not negative, so they order as their bits do.
    score_bits: u32,
    part: u32,
    doc: u32,
}

/// Gathers candidates and cuts them down now and then, which is cheaper than a heap. Ids are read
/// only to break ties.
pub(super) struct Collector<'a> {
    parts: &'a [Part<'a>],
    /// At least 1.
    wanted: usize,
    entries: Vec<Entry>,
    cut_at: usize,
    may_have_repeats: bool,
    /// Raises the floor between cuts.
    podium: Option<Podium>,
    floor: f64,
}

impl<'a> Collector<'a> {
    pub(super) fn new(parts: &'a [Part<'a>], wanted: usize) -> Self {
        let podium = Podium::new(wanted);
        Self {
            parts,
            wanted,
            entries: Vec::with_capacity(wanted.min(1024) * 2 + SPARE_ENTRIES),
            cut_at: wanted + podium.as_ref().map_or(0, |_| SPARE_ENTRIES),
            podium,
            may_have_repeats: false,
            floor: f64::NEG_INFINITY,
        }
    }

    /// No score below this can be among the hits.
    ///
    /// It lies a whole `f32` step below the worst hit so far. Half of that step keeps every score
    /// that would round to a tie. The other half dwarfs the `f64` rounding in any bound.
    #[inline]
    pub(super) fn floor(&self) -> f64 {
        self.floor
    }

    pub(super) fn add(&mut self, part: usize, matches: &Matches, may_repeat: bool) -> Result<()> {
        dispatch!(simd => self.enter(simd, part as u32, matches, may_repeat));
        self.may_have_repeats |= may_repeat;
        if self.entries.len() >= self.cut_at {
            self.cut(self.wanted.saturating_mul(2))?;
            let spare = match self.podium {
                Some(_) => SPARE_ENTRIES,
                None if self.entries.len() < self.wanted => self.wanted / 8,
                None => self.wanted / 3,
            };
            self.cut_at = self.entries.len() + spare + 1;
        }
        Ok(())
    }

    #[cfg_attr(optimised, inline(always))]
    fn enter<S: Simd>(&mut self, simd: S, part: u32, matches: &Matches, may_repeat: bool) {
        let entries = matches
            .docs()
            .iter()
            .zip(&matches.scores)
            .map(|(doc, score)| Entry {
                score_bits: (*score as f32).to_bits(),
                part,
                doc: *doc,
            });
        let Some(podium) = &mut self.podium else {
            return self.entries.extend(entries);
        };
        for entry in entries.clone() {
            podium.add(simd, entry.doc, entry.score_bits, may_repeat);
        }
        let worst_bits = podium.last();
        self.entries
            .extend(entries.filter(|entry| entry.score_bits >= worst_bits));
        if worst_bits > 0 {
            self.raise_floor(worst_bits);
        }
    }

    fn raise_floor(&mut self, worst_bits: u32) {
        self.floor = self
            .floor
            .max(f32::from_bits(worst_bits).next_down().into());
    }

    /// Drops what is below the last wanted score, and ties with it too if more than `most` are left.
    fn cut(&mut self, most: usize) -> Result<()> {
        self.keep_scores_in_reach();
        if self.entries.len() <= most {
            return Ok(());
        }
        let worst_bits = self.entries[self.wanted - 1].score_bits;
        let mut tied = Vec::new();
        for entry in self
            .entries
            .extract_if(.., |entry| entry.score_bits == worst_bits)
        {
            tied.push((id_of(self.parts, entry)?, entry));
        }
        let room = self.wanted - self.entries.len();
        tied.select_nth_unstable_by_key(room - 1, |(id, _)| *id);
        self.entries
            .extend(tied[..room].iter().map(|(_, entry)| *entry));
        Ok(())
    }

    fn keep_scores_in_reach(&mut self) {
        if let Some(podium) = &self.podium {
            self.entries
                .retain(|entry| entry.score_bits >= podium.last());
        }
        if std::mem::take(&mut self.may_have_repeats) {
            drop_repeats(&mut self.entries);
        }
        if self.entries.len() >= self.wanted + usize::from(self.podium.is_some()) {
            let (_, worst, _) = self
                .entries
                .select_nth_unstable_by_key(self.wanted - 1, |entry| Reverse(entry.score_bits));
            let worst_bits = worst.score_bits;
            self.entries.retain(|entry| entry.score_bits >= worst_bits);
            self.raise_floor(worst_bits);
        }
    }

    pub(super) fn into_hits(mut self, offset: usize) -> Result<Vec<Hit>> {
        self.keep_scores_in_reach();
        // Ids mostly ascend with the documents, so ties then need only be checked.
        self.entries.sort_unstable_by_key(|entry| {
            u64::from(!entry.score_bits) << 32 | u64::from(entry.doc)
        });
        let mut ranked = Vec::with_capacity(self.entries.len());
        for entry in &self.entries {
            ranked.push((entry.score_bits, id_of(self.parts, *entry)?));
        }
        ranked
            .chunk_by_mut(|a, b| a.0 == b.0)
            .for_each(<[_]>::sort_unstable);
        let page = ranked.into_iter().take(self.wanted).skip(offset);
        Ok(page
            .map(|(score_bits, id)| Hit {
                id: id.to_id(),
                score: f32::from_bits(score_bits),
            })
            .collect())
    }
}

/// Leaves one entry for each document, with its best score.
fn drop_repeats(entries: &mut Vec<Entry>) {
    let hasher = foldhash::fast::RandomState::default();
    // Each slot is 0, or one more than the index of an entry that is kept.
    let mut slots = vec![0u32; (4 * entries.len()).next_power_of_two()];
    let (mask, mut kept) = (slots.len() - 1, 0);
    for index in 0..entries.len() {
        let entry = entries[index];
        let mut at = hasher.hash_one((entry.part, entry.doc)) as usize;
        loop {
            let Some(earlier) = (slots[at & mask] as usize).checked_sub(1) else {
                (entries[kept], kept) = (entry, kept + 1);
                slots[at & mask] = kept as u32;
                break;
            };
            let earlier = &mut entries[earlier];
            if (earlier.part, earlier.doc) == (entry.part, entry.doc) {
                earlier.score_bits = earlier.score_bits.max(entry.score_bits);
                break;
            }
            at = at.wrapping_add(1);
        }
    }
    entries.truncate(kept);
}

fn id_of<'a>(parts: &[Part<'a>], entry: Entry) -> Result<IdRef<'a>> {
    parts[entry.part as usize].source.id(entry.doc)
}
