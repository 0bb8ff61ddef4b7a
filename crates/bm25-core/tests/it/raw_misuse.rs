//! Parts of the `raw` module that do not belong together.

use bm25_core::raw::{Deletions, Merge, Prepared, Segment, Writer};
use bm25_core::{Change, Document, Error, Index, Settings};

fn writer_of(documents: &[Document]) -> Writer {
    let adds = (0_u64..).zip(documents);
    let adds: Vec<_> =
        (adds.map(|(id, document)| Change::Add(id.into(), document.clone()))).collect();
    let mut writer = Writer::new(Settings::default());
    apply(&mut writer, &adds);
    writer.freeze().unwrap();
    writer
}

fn apply(writer: &mut Writer, changes: &[Change]) {
    let prepared = Prepared::new(&Settings::default(), changes).unwrap();
    writer.apply(prepared).unwrap();
}

#[test]
fn a_segment_that_is_named_twice_is_merged_once() {
    let segments = writer_of(&["fox".into()]).snapshot().segments();
    let merge = Merge::new([segments.clone(), segments].concat());
    assert_eq!(merge.run_in_memory().unwrap().documents(), 1);
}

#[test]
fn the_merge_of_another_writer_is_refused() {
    let mut writer = writer_of(&["fox".into()]);
    let merge = Merge::new(writer_of(&["owl".into()]).snapshot().segments());
    let output = merge.run_in_memory().unwrap();
    assert_eq!(writer.install(merge, output), Err(Error::StaleMerge));
    assert_eq!(writer.snapshot().count("fox"), Ok(1));
}

#[test]
fn deletions_of_more_than_a_segment_has_are_refused() {
    let segment = &writer_of(&["fox".into()]).snapshot().segments()[0].segment;
    for removed in [0, 1] {
        let mut other = writer_of(&["red owl".into(), "".into()]);
        apply(&mut other, &[Change::Remove(removed.into())]);
        let deletions = other.snapshot().segments().remove(0).deletions;
        let opened = Writer::from_segments(Settings::default(), vec![(segment.clone(), deletions)]);
        assert!(matches!(opened, Err(Error::Malformed { .. })));
    }
}

#[test]
fn a_merge_without_live_documents_leaves_an_empty_index() {
    let mut index = Index::new();
    index.compact().unwrap();
    index.add_document(1, "fox").unwrap();
    index.compact().unwrap();
    index.remove_document(1).unwrap();
    index.compact().unwrap();
    assert!(index.snapshot().segments().is_empty());
    assert_eq!(index.search("fox", usize::MAX), Ok(vec![]));
}

/// Changes one byte of a body of one chunk, and makes its checksum agree.
fn forged(segment: &[u8], at: usize, byte: u8) -> Segment {
    let (mut bytes, body) = (segment.to_vec(), body_bytes(segment));
    bytes[at] = byte;
    let checksum = crc32fast::hash(&bytes[..body]);
    bytes[body..][..4].copy_from_slice(&checksum.to_le_bytes());
    Segment::open(bytes.into(), "forged").unwrap()
}

fn body_bytes(segment: &[u8]) -> usize {
    const TABLE_AND_FOOTER_BYTES: usize = 4 + 424;
    segment.len() - TABLE_AND_FOOTER_BYTES
}

#[test]
fn forged_bytes_fail_a_merge_with_a_typed_error() {
    let document = Document::new().text("a", "red fox").text("b", "fox");
    let (writer, mut bytes) = (writer_of(&[document.attribute("year", 1)]), Vec::new());
    let merge = Merge::new(writer.snapshot().segments());
    merge.write_to(&mut bytes).unwrap();
    let mut refusals = 0;
    for at in 0..body_bytes(&bytes) {
        for byte in [0, 1, 2, 3, 0x7f, 0x80, 0xff] {
            let segments = vec![(forged(&bytes, at, byte), Deletions::default())];
            let writer = Writer::from_segments(Settings::default(), segments).unwrap();
            if let Err(error) = Merge::new(writer.snapshot().segments()).run_in_memory() {
                assert!(matches!(error, Error::Corrupt { .. }), "{error}");
                refusals += 1;
            }
        }
    }
    assert!(refusals > 0);
}
