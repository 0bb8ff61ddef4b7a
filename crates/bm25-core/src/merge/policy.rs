//! Decides which segments to merge.

use crate::part::{SegmentInfo, SegmentKey};

/// How many segments of like size make a merge. Every segment adds to the cost of a search, and
/// every merge to the cost of a write, so small ones, which are cheap to merge, go sooner.
const SMALL_FAN_IN: usize = 2;
const LARGE_FAN_IN: usize = 8;
const SMALL_BYTES: u64 = 2 << 20;
/// Segments below this size count as alike.
const FLOOR_BYTES: u64 = 64 << 10;
/// A new segment in memory takes a memtable's worth of writes, whereas a checkpoint can make a file
/// of one, so only the former can pay for merging with much larger ones.
const EAGER_MEMORY_FLOOR_BYTES: u64 = 1 << 20;
/// No merge that is chosen here makes more, which bounds its memory.
const LARGEST_DOCUMENTS: u64 = 2 << 20;
const LARGEST_BYTES: u64 = 2 << 30;

/// How to trade the cost of merging against that of searching many segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Large segments wait for many of like size, so that a load rewrites little.
    Lazy,
    /// Any two of like size are merged, along with all that are smaller.
    Eager,
}

fn live_bytes(info: &SegmentInfo) -> u64 {
    let share = info.live_documents() as f64 / f64::from(info.segment.documents().max(1));
    (info.segment.size_bytes() as f64 * share) as u64
}

/// The next merge worth making among these segments, if any: several of like size, or else one
/// that has lost a third of its documents.
pub fn choose_merge(segments: &[SegmentInfo], pace: Pace) -> Option<Vec<SegmentKey>> {
    let floor_bytes = |info: &SegmentInfo| match pace == Pace::Eager && info.in_memory {
        true => EAGER_MEMORY_FLOOR_BYTES,
        false => FLOOR_BYTES,
    };
    let mut by_size: Vec<_> = segments
        .iter()
        .map(|info| (live_bytes(info).max(floor_bytes(info)), info))
        .collect();
    by_size.sort_by_key(|(bytes, info)| (*bytes, info.key));
    for (first, &(least_bytes, _)) in by_size.iter().enumerate() {
        let fan_in = if least_bytes < SMALL_BYTES || pace == Pace::Eager {
            SMALL_FAN_IN
        } else {
            LARGE_FAN_IN
        };
        let alike = by_size[first..].iter().take_while(|(bytes, _)| {
            *bytes < least_bytes * (fan_in as u64 - 1).max(2 + u64::from(pace == Pace::Eager))
        });
        // All smaller segments together cost less than one of these, so an eager merge takes them along.
        let smaller = &by_size[..if pace == Pace::Eager { first } else { 0 }];
        let (mut documents, mut total_bytes) = (0, 0);
        let fitting = alike.clone().chain(smaller).take_while(|(bytes, info)| {
            (documents, total_bytes) = (documents + info.live_documents(), total_bytes + bytes);
            documents <= LARGEST_DOCUMENTS && total_bytes <= LARGEST_BYTES
        });
        let chosen: Vec<_> = fitting.map(|(_, info)| info.key).collect();
        if alike.count() >= fan_in && chosen.len() > 1 {
            return Some(chosen);
        }
    }
    let is_wasteful =
        |info: &&SegmentInfo| u64::from(info.deletions.len()) * 2 >= info.live_documents();
    by_size
        .into_iter()
        .map(|(_, info)| info)
        .find(is_wasteful)
        .map(|info| vec![info.key])
}
