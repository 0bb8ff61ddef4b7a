//! Damage to a cleanly closed index gives the same answers or a typed error, in bounded memory.

use std::path::PathBuf;
use std::sync::Arc;

use bm25_model::Generator;
use bm25_wal::{Batch, Document, Error, Filter, Options, Query, Search};
use wal_framing::sim::SimDisk;
use wal_framing::storage::Storage;

use crate::heap::capped;
use crate::support::*;

const HEAP_CAP_BYTES: isize = 16 << 20;

/// 500 documents in two segments and a log tail, with deletions, metadata and a token file.
fn closed_index() -> SimDisk {
    let disk = SimDisk::new(4);
    let options = inline().checkpoint_on_close(false);
    let mut index = try_open(&options, &SimDisk::new(3)).unwrap();
    let mut generator = Generator::new(4, 500);
    let mut document = |id: u64| {
        Document::from(generator.text() + " red fox").attribute("even", id.is_multiple_of(2))
    };
    for step in 0..250 {
        let mut batch = Batch::new();
        batch
            .add(2 * step, document(step))
            .add(2 * step + 1, document(step));
        index
            .write(
                batch
                    .remove(step / 8)
                    .metadata(step.to_string())
                    .token(token(&step.to_string())),
            )
            .unwrap();
        if step == 150 {
            index.checkpoint().unwrap();
        } else if step == 245 {
            // Unlike a checkpoint, this makes a second segment and does not merge the two.
            index.backup_on(Arc::new(disk.clone()), PATH).unwrap();
            index = try_open(&options, &disk).unwrap();
        }
    }
    index.close().unwrap();
    assert_eq!(
        [".seg", ".tok", ".log"].map(|suffix| files(&disk, suffix).len()),
        [2, 1, 1]
    );
    disk
}

/// Each answer by itself, so that an error in one hides no wrong answer in another.
fn answers(options: &Options, disk: &SimDisk) -> Result<Vec<Result<String, Error>>, Error> {
    let index = try_open(options, disk)?;
    let shown = |answer: &dyn std::fmt::Debug| format!("{answer:?}");
    let searches = [
        Search::new("fox a the"),
        Search::new(Query::parse("\"red fox\"").unwrap()).filter(Filter::equals("even", true)),
    ];
    let mut answers = vec![Ok(shown(&(
        index.len(),
        index.sequence(),
        index.metadata(),
    )))];
    answers.extend(searches.map(|search| index.search(search, 10).map(|hits| shown(&hits))));
    answers.extend([7, 100, 400, 499].map(|id| index.get(id).map(|found| shown(&found))));
    answers.extend(["3", "200"].map(|name| index.resolve(&token(name)).map(|found| shown(&found))));
    Ok(answers)
}

struct Judge {
    options: Options,
    expected: Vec<String>,
}

impl Judge {
    fn new(disk: &SimDisk, read_only: bool) -> Self {
        let options = inline().read_only(read_only).checkpoint_on_close(false);
        let expected = answers(&options, &disk.after_kill()).unwrap();
        let expected = expected.into_iter().map(Result::unwrap).collect();
        Self { options, expected }
    }

    /// Whether the damage was noticed.
    fn judge(&self, disk: &SimDisk, damage: &str) -> bool {
        let answers = capped(HEAP_CAP_BYTES, || answers(&self.options, disk));
        let mut is_noticed = false;
        for (answer, expected) in answers
            .unwrap_or_else(|error| vec![Err(error)])
            .iter()
            .zip(&self.expected)
        {
            match answer {
                Ok(answer) => assert_eq!(answer, expected, "{damage}"),
                Err(error) => assert!(error.is_damage(), "{damage}: {error}"),
            }
            is_noticed |= answer.is_err();
        }
        is_noticed
    }
}

fn data_files(disk: &SimDisk) -> Vec<(PathBuf, Vec<u8>)> {
    disk.files()
        .into_iter()
        .filter(|(_, bytes)| !bytes.is_empty())
        .collect()
}

#[test]
fn ten_thousand_flipped_bits_never_change_an_answer() {
    let sound = closed_index();
    let files = data_files(&sound);
    let judges = [Judge::new(&sound, false), Judge::new(&sound, true)];
    let mut random = fastrand::Rng::with_seed(4);
    let mut noticed = 0;
    for trial in 0..10_000 {
        let (path, bytes) = &files[trial % files.len()];
        let bit = random.u64(..bytes.len() as u64 * 8);
        let disk = sound.after_kill();
        disk.flip_bit(path, bit).unwrap();
        noticed +=
            usize::from(judges[random.usize(..2)].judge(&disk, &format!("bit {bit} of {path:?}")));
    }
    assert!(
        noticed > 5_000,
        "the questions reach too few bytes: {noticed}"
    );
}

#[test]
fn a_shortened_or_missing_file_never_changes_an_answer() {
    let sound = closed_index();
    for judge in [Judge::new(&sound, false), Judge::new(&sound, true)] {
        for (path, bytes) in data_files(&sound) {
            let lengths = (0..bytes.len())
                .step_by(bytes.len() / 60 + 1)
                .chain([bytes.len() - 1]);
            for length in lengths {
                let disk = sound.after_kill();
                disk.set_contents(&path, &bytes[..length]);
                judge.judge(&disk, &format!("{path:?} cut to {length}"));
            }
            let disk = sound.after_kill();
            disk.remove(&path).unwrap();
            let before = disk.files();
            assert!(judge.judge(&disk, &format!("{path:?} removed")));
            assert_eq!(disk.files(), before);
        }
    }
}

#[test]
fn check_finds_any_flipped_bit_and_repair_always_mends_it() {
    let sound = closed_index();
    let check = |disk: &SimDisk| inline().check_on(Arc::new(disk.clone()), PATH).unwrap();
    let report = check(&sound);
    assert!(report.is_sound());
    assert_eq!(
        (report.documents, report.sequence),
        (open_reader(&sound).len(), 250)
    );
    let mut random = fastrand::Rng::with_seed(5);
    for (path, bytes) in data_files(&sound) {
        for _ in 0..12 {
            let disk = sound.after_kill();
            let bit = random.u64(..bytes.len() as u64 * 8);
            disk.flip_bit(&path, bit).unwrap();
            let before = disk.files();
            let report = check(&disk);
            // A damaged close mark cannot be told from a torn write, and holds no data.
            assert!(
                !report.is_sound() || report.torn_tail_bytes > 0,
                "bit {bit} of {path:?}"
            );
            assert_eq!(disk.files(), before);

            let repaired = inline().repair_on(Arc::new(disk.clone()), PATH).unwrap();
            assert!(check(&disk).is_sound(), "bit {bit} of {path:?}");
            let index = after_power_cut(&disk);
            assert_eq!(index.len(), repaired.documents);
            index.add_document(1, "fox").unwrap();
        }
    }
}
