//! Scorers find and score the matches of a query in one part, a block of documents at a time.

mod context;
mod everything;
mod expansion;
mod group;
mod matcher;
mod matches;
mod phrase;
mod repetitive;
mod sieve;
mod stream;
mod summed;
mod tally;
mod term;
mod units;
mod weighting;

use crate::bitmap::Bitmap;
use crate::picks::Picks;
pub(super) use context::{Context, Purpose};
pub(super) use everything::Everything;
pub(super) use expansion::{BestTerm, Merged};
pub(super) use group::GroupScorer;
pub(super) use matches::{Found, Matches};
pub(super) use phrase::PhraseScorer;
pub(super) use summed::Summed;
use term::BitmapTerm;
pub(super) use term::TermScorer;
pub(super) use weighting::Weighting;

/// Looking fewer candidates up at once leaves the processor waiting for one cache miss after another.
const ENOUGH_CANDIDATES: usize = 48;

pub(super) type BoxedScorer<'a> = Box<dyn Scorer + 'a>;

/// A floor is the least score that the caller has a use for. A match below it may be left out, or
/// be given too low a score. Every other match is given its exact score.
pub(super) trait Scorer {
    /// No match scores more.
    fn bound(&self) -> f64;

    /// Roughly how many postings it takes to list the matches.
    fn cost(&self) -> u64;

    /// Gives the next matches, at least one, or else false from then on. The floor never falls between calls.
    fn next(&mut self, floor: f64, out: &mut Matches) -> bool;

    /// As [`next`](Self::next), but may leave out what is not also in each of the other scorers.
    fn next_among(
        &mut self,
        _others: &mut [BoxedScorer<'_>],
        floor: f64,
        out: &mut Matches,
    ) -> bool {
        self.next(floor, out)
    }

    /// Rules out some documents that do not match, if that is much quicker than scoring them.
    fn narrow(&mut self, docs: &[u32]) -> Picks {
        Picks::first(docs.len())
    }

    /// Finds the matches among at most a block of documents, whatever [`next`](Self::next) has
    /// given.
    fn probe(&mut self, docs: &[u32], floor: f64, out: &mut Found);

    /// The term, if this scores one whose list is a bitmap.
    fn as_bitmap(&self) -> Option<BitmapTerm<'_>> {
        None
    }

    /// Lets [`next`](Self::next) give its best blocks first, which raises the floor sooner.
    fn allow_any_order(&mut self) {}

    /// Whether the matches last given may include earlier ones.
    fn may_repeat(&self) -> bool {
        false
    }

    /// Whether [`mark`](Self::mark) is the faster way to count the matches.
    fn prefers_marking(&self) -> bool {
        false
    }

    /// Adds every match to a set, in place of calling [`next`](Self::next).
    fn mark(&mut self, set: &mut Bitmap) {
        mark_one_by_one(self, set);
    }
}

fn mark_one_by_one(scorer: &mut (impl Scorer + ?Sized), set: &mut Bitmap) {
    let mut matches = Matches::new();
    while scorer.next(f64::NEG_INFINITY, &mut matches) {
        matches.docs().iter().for_each(|doc| set.insert(*doc));
    }
}
