//! The frame codec alone.

use bytes::BytesMut;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wal_framing::frame::{Codec, Frame, FrameError, HEADER_BYTES};

fn encoded(codec: &Codec, frame: &Frame) -> Vec<u8> {
    let mut bytes = Vec::new();
    codec.write(frame, &mut bytes).unwrap();
    bytes
}

fn frames() -> impl Strategy<Value = Vec<Frame>> {
    let frame =
        any::<(u64, u32, Vec<u8>)>().prop_map(|(sequence, unsynced_before, payload)| Frame {
            sequence,
            unsynced_before,
            payload: payload.into(),
        });
    prop::collection::vec(frame, 0..6)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn frames_come_back_however_the_bytes_arrive(salt: u64, frames in frames(), piece_bytes in 1..60_usize) {
        let codec = Codec::new(salt);
        let mut bytes = BytesMut::new();
        for frame in &frames {
            codec.encode(frame, &mut bytes).unwrap();
        }
        let mut stream = &bytes[..];
        let streamed: Vec<_> = std::iter::from_fn(|| codec.read(&mut stream).unwrap()).collect();
        prop_assert_eq!(&streamed, &frames);

        let (mut buffer, mut decoded) = (BytesMut::new(), Vec::new());
        for piece in bytes.chunks(piece_bytes) {
            buffer.extend_from_slice(piece);
            decoded.extend(std::iter::from_fn(|| codec.decode(&mut buffer).unwrap()));
        }
        prop_assert_eq!(decoded, frames);
    }
}

#[test]
fn every_flipped_bit_and_every_cut_is_noticed() {
    let codec = Codec::new(9);
    let bytes = encoded(&codec, &Frame::new(5, "payload"));
    for bit in 0..bytes.len() * 8 {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        match codec.read(&damaged[..]) {
            Err(FrameError::BadHeader) => assert!(bit / 8 < HEADER_BYTES),
            Err(FrameError::BadPayload { sequence: 5 }) => assert!(bit / 8 >= HEADER_BYTES),
            other => panic!("bit {bit}: {other:?}"),
        }
    }
    for size in 1..bytes.len() {
        assert!(matches!(
            codec.read(&bytes[..size]),
            Err(FrameError::CutOff)
        ));
        assert_eq!(codec.decode(&mut bytes[..size].into()).unwrap(), None);
    }
}

#[test]
fn either_half_of_the_salt_keeps_foreign_frames_out() {
    let bytes = encoded(&Codec::new(0), &Frame::new(1, ""));
    assert!(matches!(
        Codec::new(1).read(&bytes[..]),
        Err(FrameError::BadHeader)
    ));
    assert!(matches!(
        Codec::new(1 << 32).read(&bytes[..]),
        Err(FrameError::BadPayload { .. })
    ));
}

#[test]
fn the_encoder_and_the_decoder_have_the_same_limit() {
    let (unlimited, limited) = (Codec::new(3), Codec::new(3).with_limit(10));
    for size in [9, 10, 11] {
        let frame = Frame::new(1, vec![7; size]);
        let written = limited.write(&frame, Vec::new()).err();
        let read = limited.read(&encoded(&unlimited, &frame)[..]).err();
        for error in [written, read] {
            match error {
                None => assert!(size <= 10),
                Some(error) => assert!(matches!(
                    error,
                    FrameError::TooLarge {
                        size_bytes: 11,
                        limit_bytes: 10
                    }
                )),
            }
        }
    }
}
