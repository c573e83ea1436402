//! Reading positions, and every reason to refuse one.

use peace_env::{Position, Seat};
use serde_json::{Value, json};

use crate::support::{assert_refused, play, table};

fn opening() -> Value {
    json!({"rules": {"players": 3}, "turn": 1, "passes": 0, "main": 41, "casualties": "", "seats": [
        {"zone": "K4?", "deck": "9"}, {"zone": "7A?", "deck": ""}, {"zone": "Q2?", "deck": "5"},
    ]})
}

fn ending() -> Value {
    let seats =
        json!([{"zone": "K--"}, {"zone": "7A?", "deck": "9"}, {"zone": "---"}, {"zone": "---"}]);
    json!(table(json!({"rules": {"reinforcement_decks": 2}, "main": 0, "seats": seats}), "5"))
}

/// Sets the values at these paths, such as `seats/0/zone`, and reads the result.
fn edited(mut position: Value, changes: Value) -> serde_json::Result<Position> {
    for (path, value) in changes.as_object().unwrap() {
        let target =
            path.split('/').fold(&mut position, |parent, key| match key.parse::<usize>() {
                Ok(index) => &mut parent[index],
                Err(_) => &mut parent[key],
            });
        *target = value.clone();
    }
    serde_json::from_value(position)
}

#[test]
fn the_unseen_cards_follow_from_the_rest() {
    let position = edited(opening(), json!({})).unwrap();
    assert_eq!(position.turn(), Seat(1));
    assert_eq!(position.unseen().counts(), &[3, 4, 3, 3, 4, 3, 4, 3, 4, 4, 3, 3, 3]);
}

#[test]
fn loose_spelling_and_unknown_keys_give_the_same_position() {
    let clean = json!({"seats/0/zone": "KT?", "seats/0/deck": "9TJ", "main": 39});
    let loose = json!({"seats/0/zone": " k 10 ? ", "seats/0/deck": "j10 9", "main": 39, "note": 1});
    assert_eq!(edited(opening(), loose).unwrap(), edited(opening(), clean).unwrap());
}

#[test]
fn passes_may_exceed_the_players_in() {
    let mut position = edited(opening(), json!({"passes": u32::MAX})).unwrap();
    assert_refused(position.check("pass".parse().unwrap()), "everybody has passed");
    play(&mut position, "flip", "3");
    assert_eq!(position.passes(), 0);
}

#[test]
fn impossible_openings_are_refused_with_the_reason() {
    for (changes, reason) in [
        (json!({"rules/players": 4}), "for 4 players, but 3 seats"),
        (json!({"seats/1/deck": "KKKK", "main": 37}), "rank K occurs more than the 4 times"),
        (json!({"seats/1/deck": "K".repeat(70_000)}), "rank K occurs more"),
        (json!({"main": 40}), "44 cards are unseen, but there are 40 in the main pile and 3 face"),
        (json!({"main": u64::MAX}), "44 cards are unseen"),
        (json!({"turn": 3}), "turn is 3, which is not a seat that is still in"),
        (json!({"seats/0/zone": "K??"}), "seat 0 has more than one face-down card"),
        (json!({"seats/1/zone": "7-?", "main": 42}), "cannot be an empty slot"),
        (json!({"casualties": "3", "main": 40}), "cannot be a casualty"),
        (
            json!({"rules/reinforcement_decks": 2, "seats/1/next_deck": "3", "main": 40}),
            "cannot be a card in a next deck",
        ),
        (json!({"seats/1/decks_left": 1}), "1 further decks left, but these rules allow 0"),
        (json!({"seats/1/place": 3}), "seat 1 cannot have place 3"),
        (json!({"seats/1/zone": "7A"}), "\"7A\" is not a zone"),
        (json!({"seats/1/deck": "1"}), "\"1\" is not a string of cards"),
        (json!({"rules/deks": 2}), "unknown field `deks`"),
    ] {
        assert_refused(edited(opening(), changes), reason);
    }
}

#[test]
fn impossible_endings_are_refused_with_the_reason() {
    let (emptied, moved) = (json!("---"), json!("9"));
    for (changes, reason) in [
        (json!({"turn": 2}), "turn is 2"),
        (json!({"seats/0/zone": emptied, "turn": 1}), "fewer than two players are in"),
        (json!({"seats/0/deck": moved, "seats/1/deck": ""}), "seat 0 has an empty slot, but could"),
        (json!({"seats/2/deck": moved, "seats/1/deck": ""}), "seat 2 has an empty slot, but could"),
        (json!({"seats/0/decks_left": 1}), "seat 0 has an empty slot, but could"),
        (
            json!({"seats/1/next_deck": moved, "seats/1/deck": "", "seats/1/decks_left": 0}),
            "seat 1 has a next deck, but no further deck left",
        ),
        (json!({"seats/2/place": 2}), "seat 2 cannot have place 2"),
        (json!({"seats/2/place": 5}), "seat 2 cannot have place 5"),
        (json!({"seats/2/place": 4, "seats/3/place": 4}), "seat 3 cannot have place 4"),
    ] {
        assert_refused(edited(ending(), changes), reason);
    }
}

#[test]
fn seats_that_are_out_without_a_place_take_the_free_ones() {
    let mut position = edited(ending(), json!({"seats/3/place": 3})).unwrap();
    play(&mut position, "ax1b", "");
    assert_eq!(position.places(), Some(vec![2, 1, 4, 3]));
}

#[test]
fn a_position_is_not_written_in_the_middle_of_a_move() {
    let mut position = edited(opening(), json!({})).unwrap();
    position.begin("flip".parse().unwrap(), |_| {}).unwrap();
    assert_refused(serde_json::to_string(&position), "middle of a move");
}
