//! Resolving tokens, and applying a write at most once.

use bm25_wal::{Batch, Error, Filter, Resolution, Token, Uncertainty, limits};
use wal_framing::sim::SimDisk;

use crate::support::*;

const TOO_OLD: Resolution = Resolution::Unknown(Uncertainty::TooOld);

#[test]
fn a_repeated_token_applies_once_across_crashes_and_checkpoints() {
    let (disk, index) = fresh();
    let batch = adding(1, "fox").token(token("first")).clone();
    assert!(!index.write(&batch).unwrap().repeated);
    index.remove_document(1).unwrap();
    let from_log = after_power_cut(&disk);
    index.checkpoint().unwrap();
    for index in [from_log, after_power_cut(&disk), index] {
        // The token is looked at before the condition, which no longer holds.
        let commit = index.write(batch.clone().only_at_sequence(0)).unwrap();
        assert_eq!(
            (
                commit.sequence,
                commit.repeated,
                index.sequence(),
                index.len()
            ),
            (1, true, 2, 0)
        );
        assert_eq!(
            index.resolve(&token("first")).unwrap(),
            Resolution::Committed { sequence: 1 }
        );
        assert_eq!(
            index.resolve(&token("second")).unwrap(),
            Resolution::NotCommitted
        );
    }
}

#[test]
fn the_same_token_with_other_content_is_refused() {
    let (_, index) = fresh();
    let original = adding(1, "fox")
        .remove_matching(Filter::ids([7]))
        .token(token("t"))
        .clone();
    index.write(&original).unwrap();
    let others = [
        original.clone().add(2, "owl").clone(),
        original.clone().metadata("m").clone(),
        adding(1, "fox")
            .remove_matching(Filter::ids([8]))
            .token(token("t"))
            .clone(),
    ];
    for other in others {
        assert_matches!(
            refused(index.write(&other)),
            Error::TokenReused { sequence: 1 }
        );
    }
    assert!(index.write(&original).unwrap().repeated);
}

#[test]
fn generated_tokens_are_forgotten_past_their_window_and_named_ones_are_not() {
    let disk = SimDisk::new(1);
    let options = inline().checkpoint_bytes(20_000).token_window(300);
    let index = try_open(&options, &disk).unwrap();
    let never_written = index.new_token();
    let write = |step: u64| {
        let mut batch = adding(1, "fox");
        if step.is_multiple_of(10) {
            batch.token(token(&format!("named {step}")));
        }
        index.write(&batch).unwrap().token
    };
    let tokens: Vec<Token> = (1..=3_000).map(write).collect();

    let index = try_open(&options, &disk.after_kill()).unwrap();
    let mut forgotten = 0;
    for (sequence, token) in (1u64..).zip(&tokens) {
        let resolution = index.resolve(&token.to_string().parse().unwrap()).unwrap();
        if resolution != (Resolution::Committed { sequence }) {
            assert!(resolution == TOO_OLD && sequence <= 2_700 && !sequence.is_multiple_of(10));
            assert_matches!(
                refused(index.write(adding(1, "fox").token(token.clone()))),
                Error::TokenTooOld
            );
            forgotten += 1;
        }
    }
    assert!(forgotten > 1_500, "{forgotten}");
    assert_eq!(index.resolve(&never_written).unwrap(), TOO_OLD);
    assert_eq!(
        index.resolve(&index.new_token()).unwrap(),
        Resolution::NotCommitted
    );
}

#[test]
fn a_pruned_token_is_unknown_and_never_called_uncommitted() {
    for writes in [10, 400] {
        let (disk, index) = fresh();
        for step in 1..=writes {
            index
                .write(Batch::new().token(token(&step.to_string())))
                .unwrap();
        }
        index.checkpoint().unwrap();
        index.prune_tokens(5).unwrap();
        for index in [after_power_cut(&disk), index] {
            assert_eq!(index.resolve(&token("5")).unwrap(), TOO_OLD);
            assert_eq!(
                index.resolve(&token("6")).unwrap(),
                Resolution::Committed { sequence: 6 }
            );
            index.write(Batch::new().token(token("new"))).unwrap();
        }
    }
}

#[test]
fn a_handle_that_cannot_tell_says_why() {
    let (disk, index) = fresh();
    let unknown = Resolution::Unknown;
    let foreign = open(&SimDisk::new(2)).new_token();
    assert_eq!(
        index.resolve(&foreign).unwrap(),
        unknown(Uncertainty::OtherIndex)
    );
    assert_matches!(
        refused(index.write(Batch::new().token(foreign))),
        Error::ForeignToken
    );

    let commit = index.add_document(1, "fox").unwrap();
    let reader = open_reader(&disk);
    assert_eq!(
        reader.resolve(&commit.token).unwrap(),
        unknown(Uncertainty::ReadOnly)
    );
    index.add_document(2, "owl").unwrap();
    reader.catch_up().unwrap();
    index.close().unwrap();
    assert_eq!(
        reader.resolve(&commit.token).unwrap(),
        Resolution::Committed { sequence: 1 }
    );
    assert_eq!(
        reader.resolve(&token("absent")).unwrap(),
        unknown(Uncertainty::ReadOnly)
    );
    assert_eq!(
        index.resolve(&token("absent")).unwrap(),
        unknown(Uncertainty::Closed)
    );
}

#[test]
fn a_token_at_the_limit_is_kept_and_others_are_refused() {
    let longest = token(&"é".repeat(limits::TOKEN_BYTES / 2));
    let (disk, index) = fresh();
    index.write(Batch::new().token(longest.clone())).unwrap();
    assert_eq!(
        after_power_cut(&disk).resolve(&longest).unwrap().as_str(),
        "committed"
    );
    assert_matches!(
        Token::new(&format!("{longest}x")),
        Err(Error::InvalidToken { .. })
    );
    assert_matches!(Token::new(""), Err(Error::InvalidToken { size_bytes: 0 }));
}
