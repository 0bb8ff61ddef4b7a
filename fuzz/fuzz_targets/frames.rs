//! Valid frames, damaged, and then arbitrary bytes.
//!
//! The two decoders agree, every frame before the damage comes back, and whatever is decoded
//! encodes to exactly the bytes that it came from.
#![no_main]

use arbitrary::Arbitrary;
use bm25_fuzz::edit::Edits;
use bm25_wal::wal_framing::frame::{Codec, Frame, FrameError};
use bytes::BytesMut;

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    salt: u64,
    limit_bytes: Option<u8>,
    edits: Edits,
    frames: Vec<(u64, u32, Vec<u8>)>,
    rest: &'a [u8],
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let codec = Codec::new(input.salt);
    let limit_bytes = input.limit_bytes.map_or(u32::MAX, u32::from);
    let (mut valid, mut ends) = (Vec::new(), Vec::new());
    for (sequence, unsynced_before, payload) in input.frames {
        let fits = payload.len() <= limit_bytes as usize;
        codec
            .write(
                &Frame {
                    sequence,
                    unsynced_before,
                    payload: payload.into(),
                },
                &mut valid,
            )
            .unwrap();
        ends.push(if fits { valid.len() } else { usize::MAX });
    }
    let mut bytes = valid.clone();
    input.edits.apply(&mut bytes);
    bytes.extend(input.rest);
    let intact_bytes = bytes
        .iter()
        .zip(&valid)
        .take_while(|(now, before)| now == before)
        .count();

    let codec = codec.with_limit(limit_bytes);
    let (mut stream, mut buffer) = (&bytes[..], BytesMut::from(&bytes[..]));
    let (mut encoded, mut count) = (BytesMut::new(), 0);
    loop {
        match (codec.read(&mut stream), codec.decode(&mut buffer)) {
            (Ok(Some(read)), Ok(Some(decoded))) => {
                assert_eq!(read, decoded);
                codec.encode(&read, &mut encoded).unwrap();
                count += 1;
            }
            (Ok(None), Ok(None)) => break assert!(buffer.is_empty()),
            (Err(FrameError::CutOff), Ok(None)) => break assert!(!buffer.is_empty()),
            (Err(read), Err(decoded)) => break assert_eq!(read.to_string(), decoded.to_string()),
            different => panic!("{different:?}"),
        }
    }
    assert_eq!([encoded, buffer].concat(), bytes);
    assert!(count >= ends.iter().take_while(|&&end| end <= intact_bytes).count());
});
