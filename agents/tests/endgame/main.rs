//! The endgame solver against a separate implementation and against plain enumeration.

mod crowded;

use std::collections::HashMap;

use peace_agents::endgame::{Unsolved, solve};
use peace_agents::{AgentSpec, Budget, Greedy, analyze};
use peace_env::{Agent, Game, Move, Position, Rng, Rules, Seat, Status};
use peace_models::Model;

/// A position with the exact value of every move, from a separate implementation of the rules.
#[derive(serde::Deserialize)]
struct Reference {
    position: Position,
    win_probability: HashMap<Move, f64>,
}

fn references() -> Vec<Reference> {
    let lines = include_str!("endgames.jsonl").lines();
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn cards_in_play(position: &Position) -> usize {
    52 * position.rules().decks() - position.casualties().len()
}

/// The first endgame with at most `cards` cards in a game of half greedy, half random moves.
fn endgame(rules: Rules, seed: u64, cards: usize) -> Option<Position> {
    let (mut game, mut rng) = (Game::new(rules, Rng::for_cards(seed, 0)), Rng::new(seed));
    loop {
        let position = game.position();
        if position.players_in() == 2
            && position.main_pile() == 0
            && cards_in_play(position) <= cards
        {
            return Some(position.clone());
        }
        let random = position.legal_moves().sample(&mut rng)?;
        // Putting flips off leaves face-down cards in many endgames.
        let mv = match Greedy.choose(position, &mut rng).unwrap() {
            Move::Flip => random,
            greedy => [greedy, random][rng.below(2)],
        };
        game.play(mv).unwrap();
    }
}

/// Every move and every card, with no pruning and no two positions taken as alike.
fn enumerate(position: &Position, seat: Seat, known: &mut HashMap<Position, f64>) -> f64 {
    if let Some(&chance) = known.get(position) {
        return chance;
    }
    let mut after = |step: &dyn Fn(&mut Position)| {
        let mut next = position.clone();
        step(&mut next);
        enumerate(&next, seat, known)
    };
    let chance = match position.status() {
        Status::Over(winner) => f64::from(winner == seat),
        Status::Card(_) => {
            let cards = position.possible_cards().unwrap().odds();
            cards.map(|(card, odds)| odds * after(&|next| next.reveal(card, |_| {}).unwrap())).sum()
        }
        Status::Move(mover) => {
            let moves = position.legal_moves().iter();
            let chances = moves.map(|mv| after(&|next| next.begin(mv, |_| {}).unwrap()));
            chances.reduce(if mover == seat { f64::max } else { f64::min }).unwrap()
        }
    };
    known.insert(position.clone(), chance);
    chance
}

#[test]
fn every_move_has_the_value_that_a_separate_implementation_found() {
    let references = references();
    assert_eq!(references.len(), 80);
    for (line, Reference { position, win_probability }) in (1..).zip(references) {
        let moves = solve(&position, 1_000_000).unwrap();
        assert_eq!(moves.len(), win_probability.len(), "line {line}");
        assert!(moves.is_sorted_by(|a, b| a.1 >= b.1), "line {line}");
        for (mv, chance) in moves {
            assert!((chance - win_probability[&mv]).abs() < 1e-8, "line {line}, {mv}: {chance}");
        }
    }
}

/// Checks `each` endgames that are decided whatever the cards, and as many of the rarer open ones.
fn check_against_enumeration(endgames: impl Iterator<Item = Position>, each: usize) {
    let mut checked = [0, 0];
    for position in endgames {
        let (moves, mut known) = (solve(&position, u64::MAX).unwrap(), HashMap::new());
        let open = usize::from(moves.iter().any(|&(_, chance)| 0.0 < chance && chance < 1.0));
        if checked == [each, each] {
            return;
        } else if checked[open] == each {
            continue;
        }
        checked[open] += 1;
        for (mv, chance) in moves {
            let mut next = position.clone();
            next.begin(mv, |_| {}).unwrap();
            let expected = enumerate(&next, position.turn(), &mut known);
            let written = serde_json::to_string(&position).unwrap();
            assert!((chance - expected).abs() < 1e-9, "{mv}: {chance}, not {expected}: {written}");
        }
    }
    panic!("too few endgames: {checked:?}");
}

#[test]
fn pruning_and_merging_change_no_value() {
    let rules = |players| Rules::standard(players).unwrap();
    for rules in [rules(2), rules(4), rules(6), rules(3).with_blind_attacks(true)] {
        check_against_enumeration((0..20_000).filter_map(|seed| endgame(rules, seed, 9)), 30);
    }
}

#[test]
fn cards_that_change_sides_are_solved_exactly() {
    let mut rng = Rng::new(1);
    let endgames = (0..5000).map(|_| {
        // Few ranks, so that ties and the ace rule come up often.
        let mut pack: Vec<char> = "223355KKAA".chars().collect();
        let mut draw = |cards| -> String {
            (0..cards).map(|_| pack.swap_remove(rng.below(pack.len()))).collect()
        };
        let [full, up, next, down] = [2, 3, 1, 1].map(&mut draw);
        let mut casualties = "23456789TJQKA".repeat(4);
        for card in [&full, &up, &next, &down].into_iter().flat_map(|cards| cards.chars()) {
            casualties.remove(casualties.find(card).unwrap());
        }
        serde_json::from_value(serde_json::json!({
            "rules": {"players": 2, "reinforcement_decks": 3, "blind_attacks": rng.below(2) == 1},
            "turn": rng.below(2), "passes": rng.below(3), "main": 0, "casualties": casualties,
            "seats": [
                {"zone": full + "?", "next_deck": next, "decks_left": 1 + rng.below(2)},
                {"zone": up, "decks_left": rng.below(2)},
            ],
        }))
        .unwrap()
    });
    check_against_enumeration(endgames, 20);
}

#[test]
fn it_gives_up_at_the_cap_and_outside_endgames() {
    let rules = Rules::standard(2).unwrap();
    let opening = Game::new(rules, Rng::new(1));
    assert_eq!(solve(opening.position(), 1000), Err(Unsolved::NotAnEndgame));
    assert_eq!(solve(&endgame(rules, 1, 52).unwrap(), 1000), Err(Unsolved::TooLarge));
    let longest = rules.with_decks(3).unwrap().with_reinforcement_decks(9).unwrap();
    assert_eq!(solve(&endgame(longest, 1, 156).unwrap(), 100_000), Err(Unsolved::TooLarge));
}

#[test]
fn analysis_is_exact_where_the_solver_finishes_and_only_there() {
    let judge = |position: &Position| {
        analyze(position, &Model::shipped(), Budget::Sims(2000), &mut Rng::new(0))
    };
    for Reference { position, win_probability } in references() {
        let analysis = judge(&position);
        let best = &analysis.moves[0];
        assert!(analysis.exact && (best.win_probability - win_probability[&best.mv]).abs() < 1e-8);
        assert_eq!(analysis.win_chances[position.turn().index()], best.win_probability);
        assert!((analysis.win_chances.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    }
    assert!(!judge(&endgame(Rules::standard(2).unwrap(), 1, 52).unwrap()).exact);
}

/// In points of the chance to win, a move.
fn mean_loss(spec: &str, references: &[Reference]) -> f64 {
    let agent = spec.parse::<AgentSpec>().unwrap().build().unwrap();
    let loss = |Reference { position, win_probability }: &Reference| {
        let best = win_probability.values().copied().fold(0.0, f64::max);
        best - win_probability[&agent.choose(position, &mut Rng::new(0)).unwrap()]
    };
    100.0 * references.iter().map(loss).sum::<f64>() / references.len() as f64
}

#[test]
fn champion_plays_small_endgames_perfectly() {
    let rules = Rules::standard(4).unwrap();
    let solved = (0..400).filter_map(|seed| endgame(rules, seed, 12)).map(|position| {
        let win_probability = solve(&position, u64::MAX).unwrap().into_iter().collect();
        Reference { position, win_probability }
    });
    let solved: Vec<_> = solved.collect();
    assert!(mean_loss("champion", &solved) < 1e-8 && mean_loss("greedy", &solved) > 1.0);
}

#[test]
#[ignore = "a measurement; run it with --nocapture"]
fn loss_against_perfect_play() {
    let references = references();
    for spec in ["random", "greedy", "policy", "strong", "champion"] {
        println!("{spec} loses {:.3} points a move", mean_loss(spec, &references));
    }
    assert!(mean_loss("champion", &references) < 0.2);
}

#[test]
#[ignore = "a measurement; run it with --nocapture"]
fn the_value_of_open_duels_is_better_than_the_first_releases() {
    let duels = (0..4000).filter_map(|seed| endgame(Rules::default(), seed, 14));
    let solved = duels.filter_map(|duel| Some((solve(&duel, 200_000).ok()?[0].1, duel)));
    let open: Vec<_> = solved.filter(|(value, _)| (0.02..0.98).contains(value)).collect();
    let [shipped, first] = [Model::shipped(), Model::first_release()].map(|model| {
        let square = |(value, duel): &(f64, Position)| {
            (value - f64::from(model.win_chances(duel)[duel.turn().index()])).powi(2)
        };
        100.0 * (open.iter().map(square).sum::<f64>() / open.len() as f64).sqrt()
    });
    println!("in {} open duels, off by {shipped:.1} points against {first:.1}", open.len());
    assert!(shipped < first);
}

#[test]
#[ignore = "a measurement; run it with --nocapture"]
fn reach_by_cards_in_play() {
    for cards in [12, 14, 16, 18, 20, 22] {
        let endgames = (0..).filter_map(|seed| endgame(Rules::default(), seed, cards));
        let endgames: Vec<_> =
            endgames.filter(|found| cards_in_play(found) == cards).take(100).collect();
        let solved = endgames.iter().filter(|position| solve(position, 200_000).is_ok()).count();
        println!("{cards} cards: {solved} of 100 solved within 200,000 nodes");
        assert!(cards > 12 || solved == 100);
    }
}
