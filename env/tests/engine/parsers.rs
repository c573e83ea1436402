//! Notation as people type it, and damaged input: it is refused or it works, but never panics.

use peace_env::{Cards, Env, Game, Move, Position, Rank, RecordReader, Rng, SavedEnv, Zone};
use proptest::prelude::{any, proptest};

use crate::formats::{ENV, GAME, POSITION, RECORDS};
use crate::support::{assert_refused, legal_action, random_opponents, seeded};

#[test]
fn input_takes_lower_case_spaces_suits_and_ten() {
    assert_eq!("K♠10♥\u{fe0f}?".parse::<Zone>().unwrap().to_string(), "KT?");
    assert_eq!("♦2 ♣7 A♤ A♡ A♢ A♧".parse::<Cards>().unwrap().to_string(), "27AAAA");
    assert_eq!("10".parse(), Ok(Rank::Ten));
    assert_eq!(" 2 7 10 k a".parse::<Cards>().unwrap().to_string(), "27TKA");
    assert_eq!("10-?".parse::<Zone>().unwrap().to_string(), "T-?");
    for (typed, written) in [(" PASS\r", "pass"), ("Flip", "flip"), ("A x 12 B", "ax12b")] {
        assert_eq!(typed.parse::<Move>().unwrap().to_string(), written);
    }
}

#[test]
fn bad_notation_is_quoted_briefly_and_harmlessly() {
    for text in ["", "ax", "axb", "dx1a", "ax1d", "ax-1a", "ax+1a", "ax256a", "a1b", "éx1é"] {
        assert_refused(text.parse::<Move>(), "is not a move");
    }
    for text in ["", "1", "KK", "?"] {
        assert_refused(text.parse::<Rank>(), "is not a card");
    }
    for text in ["K4", "K4??", "K4x"] {
        assert_refused(text.parse::<Zone>(), "is not a zone");
    }
    assert_refused("K4–".parse::<Zone>(), "it has the character '–' (U+2013)");
    assert_refused("10 k x".parse::<Cards>(), "it has the character 'x' (U+0078)");
    assert_refused("a×2b".parse::<Move>(), "it has the character '×' (U+00D7)");
    let message = "\u{1b}[2J".repeat(1000).parse::<Cards>().unwrap_err().to_string();
    assert!(message.len() < 200 && !message.contains('\u{1b}'));
}

fn finish(mut game: Game, rng: &mut Rng) {
    while let Some(mv) = game.position().legal_moves().sample(rng) {
        game.play(mv).unwrap();
    }
    assert_eq!(game.position().places().unwrap().iter().min(), Some(&1));
}

fn fuzz(sample: &str, mut accepts: impl FnMut(&[u8], &mut Rng) -> bool) {
    peace_fuzzing::fuzz(sample, |bytes| accepts(bytes, &mut Rng::new(1)));
}

#[test]
fn a_damaged_position_is_refused_or_plays_to_the_end() {
    fuzz(POSITION, |bytes, rng| {
        let position = serde_json::from_slice::<Position>(bytes);
        position.map(|position| finish(Game::from_position(position, rng.clone()), rng)).is_ok()
    });
}

#[test]
fn a_damaged_game_is_refused_or_plays_to_the_end() {
    fuzz(GAME, |bytes, rng| serde_json::from_slice(bytes).map(|game| finish(game, rng)).is_ok());
}

#[test]
fn a_damaged_record_is_refused_or_replays() {
    fuzz(RECORDS.lines().last().unwrap(), |bytes, _| {
        RecordReader::new(bytes).all(|read| read.is_ok_and(|(_, record)| record.replay().is_ok()))
    });
}

#[test]
fn a_damaged_environment_is_refused_or_steps() {
    fuzz(ENV, |bytes, rng| {
        let saved = serde_json::from_slice::<SavedEnv>(bytes).ok();
        let restore = |saved| Env::restore(saved, Some(random_opponents())).ok();
        let Some(mut env) = saved.and_then(restore) else { return false };
        env.step(legal_action(&env.position().action_mask(), rng)).unwrap();
        env.fork(1).reset(None).is_ok()
    });
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn what_parses_is_written_back_the_same(picks in proptest::collection::vec(any::<u8>(), 0..6), odd in any::<char>()) {
        let alphabet: Vec<_> = "aabbcxxx0112TkA?- +".chars().chain([odd]).collect();
        let text: String = picks.iter().map(|&pick| alphabet[usize::from(pick) % alphabet.len()]).collect();
        fn check<T: std::str::FromStr + ToString + PartialEq>(text: &str) -> bool {
            text.parse().ok().is_none_or(|value: T| value.to_string().parse().ok() == Some(value))
        }
        assert!(check::<Move>(&text) && check::<Zone>(&text) && check::<Cards>(&text) && check::<Rank>(&text));
    }
}
