//! The examples and rulings of `docs/rules.md`. Seat 0 is "I" and seat 1 is "they".

use peace_env::{Event, IllegalMove, Move, Position, Rank, Rules, Seat, Status};
use serde_json::json;

use crate::support::{assert_refused, play, table};

/// Four seats, of which the last two only watch.
fn facing(main: usize, zones: [&str; 2], decks: [&str; 2], unseen: &str) -> Position {
    let seats = json!([
        {"zone": zones[0], "deck": decks[0]},
        {"zone": zones[1], "deck": decks[1]},
        {"zone": "TT?"},
        {"zone": "JQ?"},
    ]);
    table(json!({"main": main, "seats": seats}), unseen)
}

/// The zone and the deck of seats 0 and 1.
fn sides(position: &Position) -> [String; 2] {
    [0, 1].map(|seat| &position[Seat(seat)]).map(|side| format!("{} {}", side.zone(), side.deck()))
}

/// Plays `ax1a`, and returns the new casualties.
fn attack(position: &mut Position, cards: &str) -> String {
    let before = *position.casualties();
    play(position, "ax1a", cards);
    let added = |rank: Rank| position.casualties().count(rank) - before.count(rank);
    Rank::ALL.map(|rank| rank.to_string().repeat(added(rank))).concat()
}

#[test]
fn the_higher_rank_wins_except_that_two_three_and_four_beat_an_ace() {
    let victims = |rank: Rank| rank.victims().iter().map(|rank| rank.to_string()).collect();
    let expected = "A 2A 23A 234 2345 23456 234567 2345678 23456789 23456789T 23456789TJ \
                    23456789TJQ 56789TJQK";
    assert_eq!(Rank::ALL.map::<_, String>(victims).join(" "), expected);
}

#[test]
fn a_three_beats_an_ace() {
    let mut position = facing(40, ["38?", "A8?"], ["", ""], "9");
    assert_eq!(attack(&mut position, "9"), "");
    assert_eq!(sides(&position), ["38? A", "98? "]);
    assert_eq!(position.main_pile(), 39);
}

#[test]
fn an_attacking_ace_loses_to_a_four_and_is_replaced() {
    let mut position = facing(40, ["A8?", "48?"], ["", ""], "Q");
    assert_eq!(attack(&mut position, "Q"), "");
    assert_eq!(sides(&position), ["Q8? ", "48? A"]);
}

#[test]
fn a_double_tie_gives_the_winner_every_card_drawn() {
    let mut position = facing(40, ["78?", "78?"], ["", ""], "55K2J");
    assert_eq!(attack(&mut position, "55K2J"), "");
    assert_eq!(sides(&position), ["78? 2557K", "J8? "]);
    assert_eq!(position.main_pile(), 35);
}

#[test]
fn spoils_are_kept_when_the_replacement_is_the_piles_last_card() {
    let mut position = facing(1, ["K2?", "62?"], ["", ""], "8");
    assert_eq!(attack(&mut position, "8"), "");
    assert_eq!(sides(&position), ["K2? 6", "82? "]);
    assert_eq!(position.main_pile(), 0);
}

#[test]
fn spoils_are_casualties_when_the_tie_empties_the_pile() {
    let mut position = facing(2, ["72?", "72?"], ["", "4"], "98");
    assert_eq!(attack(&mut position, "984"), "789");
    assert_eq!(sides(&position), ["72? ", "42? "]);
}

#[test]
fn a_player_who_cannot_draw_fights_on() {
    let mut position = facing(0, ["92?", "92?"], ["", "5"], "");
    assert_eq!(attack(&mut position, "5"), "59");
    assert_eq!(sides(&position), ["92? ", "-2? "]);
}

#[test]
fn the_card_that_fights_on_is_the_last_one_compared() {
    let mut position = facing(0, ["K2?", "K2?"], ["5", "56"], "");
    assert_eq!(attack(&mut position, "556"), "556K");
    assert_eq!(sides(&position), ["-2? ", "K2? "]);
}

#[test]
fn the_defender_wins_a_tie_in_which_neither_can_draw() {
    let mut position = facing(0, ["92?", "92?"], ["", ""], "");
    assert_eq!(attack(&mut position, ""), "9");
    assert_eq!(sides(&position), ["-2? ", "92? "]);
}

#[test]
fn after_a_round_of_passes_only_a_player_with_no_other_move_may_pass() {
    let seats = json!([{"zone": "K92"}, {"zone": "--?"}]);
    let mut position = table(json!({"main": 0, "passes": 2, "seats": seats}), "5");
    assert!(position.legal_moves().iter().eq([Move::Pass]));
    play(&mut position, "pass", "");
    assert_eq!(position.check(Move::Pass), Err(IllegalMove::MustAct));
    assert!(position.legal_moves().iter().eq([Move::Flip]));
    play(&mut position, "flip", "5");
    assert_eq!(position.passes(), 0);
}

fn with_next_decks(count: usize, theirs: &str) -> Position {
    let seats = json!([{"zone": "K23"}, {"zone": "623", "next_deck": theirs}]);
    table(json!({"rules": {"reinforcement_decks": count}, "main": 0, "seats": seats}), "")
}

#[test]
fn spoils_go_to_the_next_deck_and_an_empty_deck_is_renewed() {
    let mut position = with_next_decks(2, "T");
    assert_eq!(attack(&mut position, "T"), "");
    assert_eq!(sides(&position), ["K23 ", "T23 "]);
    assert_eq!(position[Seat(0)].next_deck().to_string(), "6");
    assert_eq!([0, 1].map(|seat| position[Seat(seat)].decks_left()), [1, 0]);
}

#[test]
fn one_draw_uses_up_every_empty_deck() {
    let mut position = with_next_decks(9, "");
    attack(&mut position, "");
    assert_eq!(sides(&position), ["K23 ", "-23 "]);
    assert_eq!([0, 1].map(|seat| position[Seat(seat)].decks_left()), [8, 0]);
}

#[test]
fn a_blind_attack_turns_the_card_first() {
    let seats = json!([{"zone": "23?"}, {"zone": "9K4"}, {"zone": "567"}]);
    let mut position =
        table(json!({"rules": {"blind_attacks": true}, "main": 1, "seats": seats}), "J8");
    let events = play(&mut position, "cx1a", "J8");
    assert!(matches!(events[..2], [Event::Flipped { .. }, Event::Attacked { .. }]));
    assert_eq!(sides(&position), ["23J 9", "8K4 "]);
}

#[test]
fn play_skips_players_who_are_out_and_places_go_in_reverse() {
    let seats = json!([{"zone": "K--"}, {"zone": "-5-"}, {"zone": "--6"}]);
    let mut position = table(json!({"main": 0, "seats": seats}), "");
    let events = play(&mut position, "ax1b", "");
    assert_eq!(events.last(), Some(&Event::WentOut { seat: Seat(1), place: 3 }));
    assert_eq!((position.status(), position.places()), (Status::Move(Seat(2)), None));
    let events = play(&mut position, "cx0a", "");
    assert_eq!(events.last(), Some(&Event::GameWon { seat: Seat(0) }));
    assert_eq!(position.status(), Status::Over(Seat(0)));
    assert_eq!(position.places(), Some(vec![1, 3, 2]));
}

#[test]
fn options_have_their_defaults_and_ranges() {
    let read = serde_json::from_str::<Rules>;
    assert_eq!(read("{}").unwrap(), Rules::standard(4).unwrap());
    assert_eq!([2, 4, 5, 100].map(|n| Rules::standard(n).unwrap().decks()), [1, 1, 2, 25]);
    assert_eq!(read(r#"{"players":17,"decks":1}"#).unwrap().decks(), 1);
    for (text, reason) in [
        (r#"{"players":1}"#, "players must be 2 to 100, not 1"),
        (r#"{"players":101}"#, "players must be 2 to 100, not 101"),
        (r#"{"decks":0}"#, "decks must be 1 to 50, not 0"),
        (r#"{"decks":51}"#, "decks must be 1 to 50, not 51"),
        (r#"{"players":18,"decks":1}"#, "18 players need at least 2 decks"),
        (r#"{"players":52,"decks":3}"#, "52 players need at least 4 decks"),
        (r#"{"reinforcement_decks":0}"#, "reinforcement_decks must be 1 to 9"),
        (r#"{"reinforcement_decks":10}"#, "reinforcement_decks must be 1 to 9"),
        (r#"{"player":3}"#, "unknown field `player`"),
    ] {
        assert_refused(read(text), reason);
    }
}
