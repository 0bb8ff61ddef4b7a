//! A full memtable is searched and removed from until it has been sealed, whoever seals it.

use bm25_core::raw::{Prepared, Seal, Writer};
use bm25_core::{Change, DocId, Settings};

fn apply(writer: &mut Writer, change: Change) {
    let prepared = Prepared::new(&Settings::default(), &[change]).unwrap();
    writer.apply(prepared).unwrap();
}

fn add(writer: &mut Writer, id: u64, text: &str) {
    apply(writer, Change::Add(id.into(), text.into()));
}

#[test]
fn removals_before_and_after_a_memtable_fills_are_kept() {
    for is_run in [false, true] {
        let (mut writer, mut added) = (Writer::new(Settings::default()), 0);
        add(&mut writer, 3, "owl owl owl");
        while Seal::due(&writer.snapshot()).is_none() {
            add(&mut writer, added, "fox");
            added += 1;
        }
        add(&mut writer, 7, "elk elk");
        apply(&mut writer, Change::Remove(9.into()));
        let before = writer.snapshot();
        if is_run {
            Seal::due(&before).unwrap().run();
            assert!(Seal::due(&before).is_none());
        }
        apply(&mut writer, Change::Remove(11.into()));
        assert_eq!(writer.snapshot().segments().len(), usize::from(is_run));

        writer.freeze().unwrap();
        for (snapshot, gone) in [(before, &[7, 9][..]), (writer.snapshot(), &[7, 9, 11])] {
            let hits = snapshot.search("fox owl", usize::MAX).unwrap();
            let found: Vec<_> = hits.into_iter().map(|hit| hit.id).collect();
            let kept = (0..added).filter(|id| !gone.contains(id));
            assert_eq!(found, kept.map(DocId::from).collect::<Vec<_>>());
            assert_eq!(snapshot.token_count(), found.len() as u64 + 2);
        }
    }
}
