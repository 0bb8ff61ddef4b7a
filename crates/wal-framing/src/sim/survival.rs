//! What a power cut does to each thing that was not synced.

use fastrand::Rng;

/// Which unsynced changes outlast a power cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Survival {
    /// None of them.
    Nothing,
    /// All of them.
    Everything,
    /// A mix chosen by this seed, with garbled sectors among them.
    Random(u64),
    /// Exactly those whose bits are set, counted as in [`Unsynced`]. Sizes are kept.
    Subset {
        /// Bit 0 is the first unsynced sector of the oldest file.
        sectors: u64,
        /// Bit 0 is the earliest unsynced create, rename or removal.
        directory_operations: u64,
    },
}

/// How much a power cut could take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unsynced {
    /// Sectors written since their file's last sync.
    pub sectors: usize,
    /// Creates, renames and removals since their directory's last sync.
    pub directory_operations: usize,
}

pub(super) enum Fate {
    Kept,
    Dropped,
    Garbled,
}

/// Deals out fates, one call for each unsynced change.
pub(super) struct Lottery {
    survival: Survival,
    pub(super) rng: Rng,
    /// Drawn once, so that cuts which keep nearly all or nearly nothing are common too.
    keep_percent: u8,
    garble_percent: u8,
}

impl Lottery {
    pub(super) fn new(survival: Survival) -> Self {
        let mut rng = Rng::with_seed(if let Survival::Random(seed) = survival {
            seed
        } else {
            0
        });
        let keep_percent = [0, 30, 50, 70, 90, 100][usize::from(rng.u8(..6))];
        let garble_percent = [0, 0, 20, 100][usize::from(rng.u8(..4))];
        Self {
            survival,
            rng,
            keep_percent,
            garble_percent,
        }
    }

    pub(super) fn sector(&mut self) -> Fate {
        let is_kept = match &mut self.survival {
            Survival::Nothing => false,
            Survival::Everything => true,
            Survival::Subset { sectors, .. } => next_bit(sectors),
            Survival::Random(_) if self.rng.u8(..100) < self.keep_percent => true,
            Survival::Random(_) if self.rng.u8(..100) < self.garble_percent => {
                return Fate::Garbled;
            }
            Survival::Random(_) => false,
        };
        if is_kept { Fate::Kept } else { Fate::Dropped }
    }

    pub(super) fn keeps_directory_operation(&mut self) -> bool {
        match &mut self.survival {
            Survival::Nothing => false,
            Survival::Everything => true,
            Survival::Subset {
                directory_operations,
                ..
            } => next_bit(directory_operations),
            Survival::Random(_) => self.rng.bool(),
        }
    }

    pub(super) fn size(&mut self, durable: usize, written: usize) -> usize {
        match self.survival {
            Survival::Nothing => durable,
            Survival::Everything | Survival::Subset { .. } => written,
            Survival::Random(_) => match self.rng.u8(..4) {
                0 => durable,
                1 => self
                    .rng
                    .u64(durable.min(written) as u64..=durable.max(written) as u64)
                    as usize,
                _ => written,
            },
        }
    }
}

fn next_bit(mask: &mut u64) -> bool {
    let bit = *mask & 1;
    *mask >>= 1;
    bit == 1
}
