use std::collections::HashMap;

use peace_agents::endgame::{Unsolved, solve_crowded};
use peace_agents::{Budget, Greedy, analyze};
use peace_env::{Agent, Game, Interrupt, Move, Position, Rng, Rules, Status};
use peace_models::Model;

use crate::cards_in_play;

/// From a separate implementation of the rules and of perfect play.
#[derive(serde::Deserialize)]
struct Reference {
    position: Position,
    win_probability: HashMap<Move, f64>,
    mean_place: HashMap<Move, f64>,
}

fn references() -> Vec<Reference> {
    let lines = include_str!("crowded-endgames.jsonl").lines();
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A position with `cards` in play and three or more in, from half greedy, half random moves.
fn crowded(rules: Rules, seed: u64, cards: usize) -> Option<Position> {
    let (mut game, mut rng) = (Game::new(rules, Rng::for_cards(seed, 0)), Rng::new(seed));
    while cards_in_play(game.position()) > cards {
        let random = game.position().legal_moves().sample(&mut rng)?;
        let mv = match Greedy.choose(game.position(), &mut rng).unwrap() {
            Move::Flip => random,
            greedy => [greedy, random][rng.below(2)],
        };
        game.play(mv).unwrap();
    }
    Some(game.position().clone()).filter(|it| it.players_in() > 2 && cards_in_play(it) == cards)
}

#[test]
fn analysis_gives_every_move_the_figures_that_a_separate_implementation_found() {
    let references = references();
    assert_eq!(references.len(), 60);
    for (line, Reference { position, win_probability, mean_place }) in (1..).zip(references) {
        let found = analyze(&position, &Model::shipped(), Budget::Sims(100_000), &mut Rng::new(0));
        assert!(found.exact && found.moves.len() == win_probability.len(), "line {line}");
        assert!(found.moves.is_sorted_by(|a, b| a.win_probability >= b.win_probability));
        assert!((found.win_chances.iter().sum::<f64>() - 1.0).abs() < 1e-9);
        for it in found.moves {
            assert!((it.win_probability - win_probability[&it.mv]).abs() < 1e-8, "{line}: {it:?}");
            assert!((it.mean_place.unwrap() - mean_place[&it.mv]).abs() < 1e-8, "{line}: {it:?}");
        }
    }
}

type Figures = Vec<[f64; 2]>;

fn mean(weighted: Vec<(f64, Figures)>) -> Figures {
    let all: f64 = weighted.iter().map(|it| it.0).sum();
    let figure = |seat: usize, kind: usize| weighted.iter().map(|it| it.0 * it.1[seat][kind]).sum();
    (0..weighted[0].1.len())
        .map(|seat| [0, 1].map(|it| figure(seat, it)).map(|it: f64| it / all))
        .collect()
}

/// Each seat's chance and place by every move and card, with no two positions taken as alike.
fn enumerate(position: &Position, known: &mut HashMap<Position, Figures>) -> Figures {
    if let Some(figures) = known.get(position) {
        return figures.clone();
    }
    let mut after = |step: &dyn Fn(&mut Position)| {
        let mut next = position.clone();
        step(&mut next);
        enumerate(&next, known)
    };
    let figures = match position.status() {
        Status::Over(_) => {
            position.places().unwrap().iter().map(|&it| [f64::from(it == 1), it as f64]).collect()
        }
        Status::Card(_) => {
            let cards = position.possible_cards().unwrap().odds();
            mean(
                cards
                    .map(|(it, odds)| (odds, after(&|at| at.reveal(it, |_| {}).unwrap())))
                    .collect(),
            )
        }
        Status::Move(mover) => {
            let moves = position.legal_moves().iter();
            let mut moves: Vec<_> =
                moves.map(|mv| (1.0, after(&|next| next.begin(mv, |_| {}).unwrap()))).collect();
            for (kind, sign) in [(0, 1.0), (1, -1.0)] {
                let score = |it: &(f64, Figures)| sign * it.1[mover.index()][kind];
                let best = moves.iter().map(score).fold(f64::MIN, f64::max);
                moves.retain(|it| score(it) > best - 1e-9);
            }
            mean(moves)
        }
    };
    known.insert(position.clone(), figures.clone());
    figures
}

fn check_against_enumeration(position: &Position) {
    let mut known = HashMap::new();
    for solved in solve_crowded(position, u64::MAX, Interrupt::default()).unwrap() {
        let mut next = position.clone();
        next.begin(solved.mv, |_| {}).unwrap();
        let expected = enumerate(&next, &mut known);
        let gaps = expected.iter().zip(&solved.win_chances).map(|(it, found)| it[0] - found);
        let mut gaps = gaps.chain([expected[position.turn().index()][1] - solved.mean_place]);
        let written = serde_json::to_string(position).unwrap();
        assert!(gaps.all(|gap| gap.abs() < 1e-9), "{solved:?}, not {expected:?}: {written}");
    }
}

#[test]
fn merging_positions_changes_no_figure_at_any_table() {
    let rules = |players| Rules::standard(players).unwrap();
    for rules in [rules(3).with_blind_attacks(true), rules(4), rules(8)] {
        let positions: Vec<_> =
            (0..2000).filter_map(|seed| crowded(rules, seed, 6)).take(25).collect();
        assert_eq!(positions.len(), 25);
        positions.iter().for_each(check_against_enumeration);
    }
}

#[test]
fn cards_that_change_sides_are_solved_exactly() {
    let mut rng = Rng::new(1);
    for _ in 0..20 {
        let mut pack: Vec<char> = "22355KKAA".chars().collect();
        let cards = [(); 7].map(|()| pack.swap_remove(rng.below(pack.len())));
        let mut casualties = "23456789TJQKA".repeat(4);
        for card in cards {
            casualties.remove(casualties.find(card).unwrap());
        }
        let [a, b, c, d, e, f, g] = cards;
        let position = serde_json::json!({
            "rules": {"players": 3, "reinforcement_decks": 2},
            "turn": rng.below(3), "main": 0, "casualties": casualties,
            "seats": [
                {"zone": format!("{a}{b}-"), "decks_left": 0},
                {"zone": format!("{c}{d}{e}"), "next_deck": format!("{f}"), "decks_left": 1},
                {"zone": format!("{g}--"), "decks_left": 0},
            ],
        });
        check_against_enumeration(&serde_json::from_value(position).unwrap());
    }
}

#[test]
fn it_gives_up_at_the_cap_and_while_the_main_pile_lasts() {
    let solve = |position: &Position| solve_crowded(position, 1000, Interrupt::default());
    let late = |cards| (0..).find_map(|seed| crowded(Rules::default(), seed, cards)).unwrap();
    assert_eq!(solve(&late(52)), Err(Unsolved::NotAnEndgame));
    assert_eq!([solve(&late(14)), solve(&late(30))], [const { Err(Unsolved::TooLarge) }; 2]);
}

#[test]
#[ignore = "a measurement; run it with --nocapture"]
fn reach_by_cards_in_play() {
    for cards in 6..=14 {
        let positions = (0..).filter_map(|seed| crowded(Rules::default(), seed, cards)).take(30);
        let positions: Vec<_> = positions.collect();
        let solved = [40_000, 400_000, 4_000_000].map(|nodes| {
            positions
                .iter()
                .filter(|it| solve_crowded(it, nodes, Interrupt::default()).is_ok())
                .count()
        });
        println!(
            "{cards} cards: {solved:?} of 30 solved within 40,000, 400,000 and 4 million nodes"
        );
        assert!(cards > 8 || solved[2] == 30);
    }
}

#[test]
#[ignore = "a measurement; run it with --nocapture"]
fn loss_against_perfect_play() {
    let references = references().into_iter();
    let references: Vec<_> = references
        .map(|it| crate::Reference { position: it.position, win_probability: it.win_probability })
        .collect();
    let losses =
        ["greedy", "policy", "strong", "champion"].map(|it| crate::mean_loss(it, &references));
    println!("greedy, policy, strong and champion lose {losses:.2?} points a move");
    assert!(losses[3] < losses[0]);
}
