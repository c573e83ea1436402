//! What each baseline does in a given position.

use std::collections::HashMap;

use peace_agents::{Budget, Greedy, Heuristic, Mcts, Random};
use peace_env::{Agent, Game, Move, MoveClass, Position, Rank, Rng, Status};
use serde_json::json;

use crate::{play, standard, varied_rules};

const MCTS: Budget = Budget::Sims(500);

/// A one-deck position after the main pile, with seat 0 to move. A seat is a zone, then its deck.
fn ending(seats: &[&str]) -> Position {
    let placed = seats.concat();
    let left = |rank: Rank| rank.to_string().repeat(4 - placed.matches(&rank.to_string()).count());
    let seats: Vec<_> =
        seats.iter().map(|seat| json!({"zone": seat[..3], "deck": seat[3..]})).collect();
    let (rules, casualties) = (json!({"players": seats.len()}), Rank::ALL.map(left).concat());
    let position =
        json!({"rules": rules, "turn": 0, "main": 0, "casualties": casualties, "seats": seats});
    serde_json::from_value(position).unwrap()
}

fn choice(agent: &dyn Agent, position: &Position) -> String {
    agent.choose(position, &mut Rng::new(1)).unwrap().to_string()
}

#[test]
fn greedy_follows_its_definition() {
    let mut rng = Rng::new(1);
    let mut check = |position: &Position, _| {
        let prize = |mv| match position.class_of(mv) {
            Some(MoveClass::Win(_, rank)) => Some(rank),
            _ => None,
        };
        let legal: Vec<_> = position.legal_moves().iter().collect();
        let chosen = Greedy.choose(position, &mut rng).unwrap();
        let best = legal.iter().filter_map(|&mv| prize(mv)).max();
        let quiet = [Move::Flip, Move::Pass].into_iter().find(|mv| legal.contains(mv));
        assert!(legal.contains(&chosen) && prize(chosen) == best);
        assert!(best.is_some() || quiet.is_none_or(|quiet| chosen == quiet));
    };
    for (rules, number) in
        varied_rules().into_iter().flat_map(|rules| (0..20).map(move |n| (rules, n)))
    {
        play(
            rules,
            (1, number),
            |seat| [&Greedy as &dyn Agent, &Random][seat.index() % 2],
            &mut check,
        );
    }
}

#[test]
fn greedy_is_uniform_over_the_best_cards() {
    let (position, mut rng) = (ending(&["2QJ", "J5J", "K-J"]), Rng::new(1));
    let mut counts = HashMap::<_, usize>::new();
    for _ in 0..9000 {
        *counts.entry(Greedy.choose(&position, &mut rng).unwrap().to_string()).or_default() += 1;
    }
    assert!(
        ["bx1a", "bx1c", "bx2c"].iter().all(|&mv| counts[mv].abs_diff(3000) < 200),
        "{counts:?}"
    );
}

#[test]
fn the_thinking_baselines_remove_the_threat_rather_than_the_highest_card() {
    // Taking the two makes the ace unbeatable; taking the king loses.
    let position = ending(&["A5-", "K2Q"]);
    assert_eq!(choice(&Greedy, &position), "ax1a");
    assert_eq!(choice(&Heuristic, &position), "bx1b");
    assert_eq!(choice(&Mcts::new(MCTS), &position), "bx1b");
}

/// The chance that seat 0 wins a duel in which both sides play perfectly.
fn exact_value(position: &Position) -> f64 {
    let after = |change: &dyn Fn(&mut Position)| {
        let mut next = position.clone();
        change(&mut next);
        exact_value(&next)
    };
    match position.status() {
        Status::Over(winner) => f64::from(winner.0 == 0),
        Status::Card(_) => {
            let odds = position.possible_cards().unwrap().odds();
            odds.map(|(card, chance)| chance * after(&|next| next.reveal(card, |_| {}).unwrap()))
                .sum()
        }
        Status::Move(seat) => {
            let mut values = Vec::new();
            position.for_each_class(|_, mv| {
                values.push(after(&|next| next.begin(mv, |_| {}).unwrap()))
            });
            values.into_iter().reduce(if seat.0 == 0 { f64::max } else { f64::min }).unwrap()
        }
    }
}

#[test]
fn mcts_converges_on_perfect_play_in_small_duels() {
    let (mut duels, mut lost) = (0, [0.0; 2]);
    for number in 0..1000 {
        play(
            standard(2),
            (1, number),
            |_| &Random,
            |position, _| {
                let in_play = 52 - position.casualties().len();
                if in_play != 5 || position.turn().0 != 0 {
                    return;
                }
                duels += 1;
                let agents: [&dyn Agent; 2] = [&Greedy, &Mcts::new(Budget::Sims(5000))];
                for (agent, lost) in agents.into_iter().zip(&mut lost) {
                    let mut after = position.clone();
                    after.begin(agent.choose(position, &mut Rng::new(1)).unwrap(), |_| {}).unwrap();
                    *lost += exact_value(position) - exact_value(&after);
                }
            },
        );
    }
    assert!(duels > 100 && lost[1] < lost[0] / 10.0, "{duels} duels, {lost:?} lost");
}

#[test]
fn heuristic_seeks_ties_throws_weak_cards_and_flips_late() {
    let [mut ties, mut throws, mut flips] = [0; 3];
    for number in 0..100 {
        play(
            standard(4),
            (1, number),
            |_| &Heuristic,
            |position, mv| match position.class_of(mv) {
                _ if position.main_pile() == 0 => {}
                Some(MoveClass::Tie(..)) => ties += 1,
                Some(MoveClass::Loss(..)) => throws += 1,
                Some(MoveClass::Flip) => flips += 1,
                _ => {}
            },
        );
    }
    assert!(ties > 200 && throws > 200 && flips < 100, "{ties} {throws} {flips}");
}

#[test]
fn no_baseline_sees_the_hidden_cards_or_moves_out_of_turn() {
    let agents: [&dyn Agent; 4] = [&Random, &Greedy, &Heuristic, &Mcts::new(Budget::Sims(20))];
    for (rules, agent) in varied_rules().into_iter().flat_map(|rules| agents.map(|a| (rules, a))) {
        let (mut game, mut rng) = (Game::new(rules, Rng::new(1)), Rng::new(2));
        while !game.position().is_over() {
            let reshuffled = game.fork(Rng::new(rng.seed()));
            let expected = agent.choose(reshuffled.position(), &mut rng.clone()).unwrap();
            assert_eq!(agent.choose(game.position(), &mut rng).unwrap(), expected);
            game.play(expected).unwrap();
        }
        let mut waiting = Game::new(rules, Rng::new(1)).position().clone();
        waiting.begin(Move::Flip, |_| {}).unwrap();
        assert!(agent.choose(&waiting, &mut rng).is_err());
        assert!(agent.choose(game.position(), &mut rng).is_err());
    }
}

#[test]
fn mcts_gives_a_legal_move_on_any_budget_at_the_largest_table() {
    let game = Game::new(standard(100).with_blind_attacks(true), Rng::new(1));
    for budget in [Budget::Sims(0), Budget::Sims(30), Budget::Millis(0), Budget::Millis(5)] {
        let mv = Mcts::new(budget).choose(game.position(), &mut Rng::new(1)).unwrap();
        assert_eq!(game.position().check(mv), Ok(()));
    }
}
