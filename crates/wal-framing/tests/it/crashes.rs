//! Random histories of faults, kills and power cuts, against a list of what must be there.

use std::io::ErrorKind;

use fastrand::Rng;
use wal_framing::sim::{SimDisk, Survival};
use wal_framing::{AppendError, Expected};

use crate::support::*;

#[derive(Default)]
struct Model {
    settled: Vec<String>,
    in_doubt: Vec<String>,
}

impl Model {
    fn check(&self, shown: &[String]) {
        let rest = shown
            .strip_prefix(&self.settled[..])
            .expect("a settled frame is lost");
        assert!(
            self.in_doubt.starts_with(rest),
            "a frame appeared that must be absent"
        );
    }
}

/// One life of a writer, which meets at most one fault.
fn live(disk: &SimDisk, model: &mut Model, rng: &mut Rng) {
    let call = disk.calls() + rng.u64(..60);
    match rng.u8(..4) {
        0 => disk.cut_power_at(call),
        1 => disk.fail_call(call, ErrorKind::Other),
        2 => disk.fail_call(call, ErrorKind::StorageFull),
        _ => disk.set_short_writes(true),
    }
    let Opened {
        mut writer, shown, ..
    } = match try_open(disk, Expected::default()) {
        Ok(opened) => opened,
        Err(error) => return assert!(error.io_kind().is_some(), "{error}"),
    };
    model.check(&shown);
    if writer.failure().is_none() {
        *model = Model {
            settled: shown,
            in_doubt: Vec::new(),
        };
    }
    for _ in 0..rng.u8(..6) {
        let group: Vec<_> = (0..rng.u8(1..4))
            .map(|_| rng.alphabetic().to_string().repeat(rng.usize(..900)))
            .collect();
        match writer.append(&group) {
            Ok(sequences) => {
                assert_eq!(sequences.start, model.settled.len() as u64 + 1);
                model.settled.extend(group);
            }
            Err(AppendError::Indeterminate(_)) => model.in_doubt = group,
            Err(AppendError::NotWritten(_) | AppendError::Unavailable(_)) => {}
        }
        if rng.u8(..8) == 0 {
            let _ = writer.rotate();
        }
    }
    if rng.bool() {
        let _ = writer.close();
    }
}

#[test]
fn what_was_acknowledged_shown_or_denied_stays_so() {
    for seed in 0..400 {
        let (mut rng, mut disk, mut model) =
            (Rng::with_seed(seed), SimDisk::new(seed), Model::default());
        for _ in 0..8 {
            live(&disk, &mut model, &mut rng);
            model.check(&shown_after_power_cut(&disk, Survival::Random(rng.u64(..))));
            if rng.u8(..4) == 0 {
                disk.evict_cache();
            }
            disk = if rng.bool() {
                disk.after_kill()
            } else {
                disk.after_power_cut(Survival::Random(rng.u64(..)))
            };
        }
    }
}
