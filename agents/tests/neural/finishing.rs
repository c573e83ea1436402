//! Every level above `beginner` ends a won game, and plays a lost one for place.

use peace_agents::AgentSpec;
use peace_env::{Move, MoveClass, Position, Rank, Rng};
use serde_json::json;

const AGENTS: [&str; 4] = ["casual", "policy", "strong", "champion"];

/// Seat 0 is to move, and every card that no seat holds is a casualty.
fn endgame(seats: &[(&str, &str)]) -> Position {
    let held: String = seats.iter().flat_map(|&(zone, deck)| [zone, deck]).collect();
    let gone = |rank: Rank| rank.to_string().repeat(4 - held.matches(&rank.to_string()).count());
    let seats: Vec<_> =
        seats.iter().map(|(zone, deck)| json!({"zone": zone, "deck": deck})).collect();
    let position = json!({
        "rules": {"players": seats.len()}, "turn": 0, "main": 0,
        "casualties": Rank::ALL.map(gone).concat(), "seats": seats,
    });
    serde_json::from_value(position).unwrap()
}

fn assert_always(position: &Position, is_right: impl Fn(Move) -> bool) {
    for spec in AGENTS {
        let agent = spec.parse::<AgentSpec>().unwrap().build().unwrap();
        for seed in 0..20 {
            let mv = agent.choose(position, &mut Rng::new(seed)).unwrap();
            assert!(is_right(mv), "{spec} plays {mv} in {}", json!(position));
        }
    }
}

#[test]
fn a_rivals_last_card_is_taken_at_once() {
    for (zone, deck, last) in
        [("KKQ", "", "8--"), ("KKQ", "5", "-8-"), ("AJ9", "", "--6"), ("Q--", "", "J--")]
    {
        let position = endgame(&[(zone, deck), (last, ""), ("---", ""), ("---", "")]);
        assert_always(&position, |mv| matches!(position.class_of(mv), Some(MoveClass::Win(..))));
    }
}

#[test]
fn a_hopeless_last_card_is_not_thrown_away() {
    for last in ["5--", "-6-", "--7"] {
        let position = endgame(&[(last, ""), ("KKQ", "QT"), ("JJ9", "T"), ("---", "")]);
        assert_always(&position, |mv| mv == Move::Pass);
    }
}
