//! Every conceivable move, against the rule as it is written.

use std::collections::{HashMap, HashSet};

use peace_env::{Card, CardError, Move, Position, Rank, Rng, Rules, Seat, Slot};
use proptest::prelude::{any, proptest};
use serde_json::json;

use crate::support::{any_rules, assert_refused, rules_up_to, seeded, some_states, table};

/// With attacks on oneself and on seats that don't exist.
fn conceivable_moves(rules: Rules) -> Vec<Move> {
    let mut moves = vec![Move::Pass, Move::Flip];
    for seat in rules.seats().chain([Seat(rules.players() as u8), Seat(255)]) {
        for slot in Slot::ALL {
            moves.extend(Slot::ALL.map(|from| Move::Attack { from, seat, slot }));
        }
    }
    moves
}

fn is_allowed(position: &Position, mv: Move) -> bool {
    let (rules, mine) = (position.rules(), position[position.turn()].zone());
    match mv {
        _ if position.is_over() => false,
        Move::Flip => mine.0.contains(&Card::FaceDown),
        Move::Attack { from, seat, slot } => {
            let can_fight = mine[from].rank().is_some()
                || (mine[from] == Card::FaceDown && rules.blind_attacks());
            let target = position.players().get(seat.index()).and_then(|p| p.zone()[slot].rank());
            can_fight && seat != position.turn() && target.is_some()
        }
        Move::Pass => {
            position.passes() < position.players_in()
                || !conceivable_moves(rules)[1..].iter().any(|&other| is_allowed(position, other))
        }
    }
}

/// The position after `mv` with the cards of one seed, without the order of slots.
fn outcome(position: &Position, mv: Move) -> impl Eq + std::fmt::Debug + use<> {
    let mut after = position.clone();
    after.play_sampled(mv, &mut Rng::new(1)).unwrap();
    let mut setup = after.to_setup().unwrap();
    for seat in &mut setup.seats {
        seat.zone.0.sort_by_key(|card| (card.rank(), *card == Card::Empty));
    }
    setup
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn the_list_the_check_and_the_mask_agree_with_the_rule(rules in any_rules(), seed in any::<u64>()) {
        let mut rng = Rng::new(seed);
        for game in some_states(rules, seed) {
            let position = game.position();
            let (legal, mask) = (position.legal_moves(), position.action_mask());
            let listed: Vec<_> = legal.iter().collect();
            for mv in conceivable_moves(rules) {
                let allowed = is_allowed(position, mv);
                assert_eq!(position.check(mv).is_ok(), allowed, "{mv} in {position:?}");
                assert_eq!(listed.contains(&mv), allowed);
                assert_eq!(position.class_of(mv).is_some(), allowed);
                assert_eq!(mv.to_action(position.turn(), rules).is_some_and(|a| mask[a]), allowed);
            }
            assert_eq!((legal.len(), legal.is_empty()), (listed.len(), position.is_over()));
            assert!(listed.is_sorted_by_key(|mv| mv.to_action(position.turn(), rules)));
            assert_eq!(legal.sample(&mut rng).is_some_and(|mv| listed.contains(&mv)), !legal.is_empty());
        }
    }

    #[test]
    fn a_refused_move_changes_nothing(rules in rules_up_to(6, 2), seed in any::<u64>()) {
        for game in some_states(rules, seed) {
            let mut tried = game.clone();
            for mv in conceivable_moves(rules) {
                if !is_allowed(game.position(), mv) {
                    assert!(tried.play_with(mv, |event| panic!("{event:?} happened")).is_err());
                }
            }
            assert_eq!(tried, game);
        }
    }

    #[test]
    fn each_class_is_listed_once_and_its_moves_come_to_the_same(rules in rules_up_to(6, 2), seed in any::<u64>()) {
        for game in some_states(rules, seed) {
            let (position, mut firsts) = (game.position(), HashMap::new());
            position.for_each_class(|class, mv| assert_eq!(firsts.insert(class, mv), None));
            let mut seen = HashSet::new();
            for mv in position.legal_moves().iter() {
                let class = position.class_of(mv).unwrap();
                assert_eq!(seen.insert(class), firsts[&class] == mv);
                assert_eq!(outcome(position, mv), outcome(position, firsts[&class]));
            }
            assert_eq!(seen.len(), firsts.len());
        }
    }
}

#[test]
fn action_numbers_follow_the_formula_both_ways() {
    let rules = Rules::standard(4).unwrap();
    for (mv, action) in [("pass", 0), ("flip", 1), ("ax3a", 2), ("bx0c", 18), ("cx1c", 28)] {
        assert_eq!(mv.parse::<Move>().unwrap().to_action(Seat(2), rules), Some(action));
    }
    for rules in [2, 4, 100].map(|players| Rules::standard(players).unwrap()) {
        for mover in rules.seats() {
            for action in 0..rules.actions() {
                let mv = Move::from_action(action, mover, rules).unwrap();
                assert_eq!(mv.to_action(mover, rules), Some(action));
                assert_eq!(mv.to_string().parse(), Ok(mv));
            }
            assert_eq!(Move::from_action(rules.actions(), mover, rules), None);
        }
    }
}

#[test]
fn each_refusal_names_its_cause() {
    let seats = json!([{"zone": "K-?"}, {"zone": "5-?"}, {"zone": "---"}]);
    let mut position = table(json!({"main": 0, "passes": 2, "seats": seats}), "78");
    for (mv, reason) in [
        ("pass", "everybody has passed"),
        ("bx1a", "attacker's slot b is empty"),
        ("cx1a", "no blind attacks"),
        ("ax0a", "their own cards"),
        ("ax1b", "seat 1's slot b is empty"),
        ("ax1c", "seat 1's slot c is face down"),
        ("ax2a", "seat 2 is out"),
        ("ax3a", "no seat 3"),
    ] {
        assert_refused(position.check(mv.parse().unwrap()), reason);
    }
    assert_eq!(position.reveal(Rank::Seven, |_| {}), Err(CardError::NotAwaited));
    position.begin(Move::Flip, |_| {}).unwrap();
    let waiting = position.clone();
    assert_refused(position.check(Move::Pass), "waiting for a card");
    assert!(
        position.legal_moves().is_empty() && !position.action_mask().iter().any(|&legal| legal)
    );
    assert_eq!(position.reveal(Rank::Ace, |_| {}), Err(CardError::NotUnseen(Rank::Ace)));
    assert_eq!(position, waiting);
}

/// Each count must be within five standard deviations of its expectation.
fn assert_frequencies<T: Eq + std::hash::Hash>(odds: &[(T, f64)], mut sample: impl FnMut() -> T) {
    const SAMPLES: usize = 100_000;
    let mut counts = HashMap::new();
    (0..SAMPLES).for_each(|_| *counts.entry(sample()).or_insert(0.0) += 1.0);
    assert_eq!(counts.len(), odds.len());
    for (outcome, chance) in odds {
        let expected = chance * SAMPLES as f64;
        assert!((counts[outcome] - expected).abs() <= 5.0 * expected.sqrt());
    }
}

#[test]
fn moves_and_cards_are_sampled_by_their_odds() {
    let mut rng = Rng::new(1);
    // Piles of under 128 cards are sampled in another way than larger ones.
    for decks in [1, 3, 50] {
        let game = &some_states(Rules::default().with_decks(decks).unwrap(), 5)[3];
        let (legal, unseen) = (game.position().legal_moves(), game.position().unseen());
        let uniform: Vec<_> = legal.iter().map(|mv| (mv, 1.0 / legal.len() as f64)).collect();
        assert_frequencies(&uniform, || legal.sample(&mut rng).unwrap());
        assert_frequencies(&unseen.odds().collect::<Vec<_>>(), || unseen.sample(&mut rng).unwrap());
    }
}
