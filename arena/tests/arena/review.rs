use std::sync::{Arc, Mutex};

use peace_agents::Budget;
use peace_arena::{ArenaError, Cancel, Judgement, Match, Reviewer};
use peace_env::{Game, Move, Position, Record, Rng, Seat};
use peace_models::{Evaluations, Evaluator, EvaluatorError, Model};

use crate::{greedy, on_threads, rules};

fn game(players: usize, turns: usize) -> Record {
    let (mut game, rng) = (Game::new(rules(players), Rng::new(3)), &mut Rng::new(4));
    let mut record = Record::new(game.position(), Vec::new());
    while !game.position().is_over() && record.turns.len() < turns {
        let mv = greedy().choose(game.position(), rng).unwrap();
        record.play(&mut game, mv, |_| {}).unwrap();
    }
    record
}

fn reviewer() -> Reviewer {
    Reviewer::new(Model::shipped()).with_budget(Budget::Sims(30))
}

#[test]
fn a_review_accounts_for_every_turn_and_card() {
    let record = game(3, usize::MAX);
    let review = on_threads(1, || reviewer().review(&record).unwrap());
    assert_eq!(review, on_threads(3, || reviewer().review(&record).unwrap()));
    assert_eq!(review.turns.len(), record.turns.len());
    for (turn, written) in review.turns.iter().zip(&record.turns) {
        assert!(turn.cards.iter().map(|luck| luck.card).eq(written.cards.iter().copied()));
        assert!(turn.cards.iter().all(|card| card.luck.iter().sum::<f64>().abs() < 1e-4));
        assert!((turn.chances.iter().sum::<f64>() - 1.0).abs() < 1e-3);
        assert_eq!(turn.cost == 0.0, turn.best == written.mv);
    }
    for (seat, place) in review.seats.iter().zip(record.places.unwrap()) {
        assert_eq!(seat.end, f64::from(place == 1));
    }
    assert_eq!(review.seats.iter().map(|seat| seat.moves).sum::<usize>(), record.turns.len());
}

#[test]
fn a_chance_changes_only_by_an_error_or_a_card() {
    let (mut errors, mut quiet) = (0, 0);
    for players in [2, 3, 4, 5] {
        let review = reviewer().review(&game(players, usize::MAX)).unwrap();
        let mut before = &review.start;
        for turn in &review.turns {
            for (seat, chance) in turn.chances.iter().enumerate() {
                let luck: f64 = turn.cards.iter().map(|card| card.luck[seat]).sum();
                let rest = chance - before[seat] - luck;
                // In a solved position, a choice among equally good moves can favour one rival.
                if turn.best == turn.mv && !(turn.exact && players > 2) || seat == turn.seat.index()
                {
                    assert!((rest + turn.cost).abs() < 1e-9, "{rest} in {turn:?}");
                }
            }
            assert!(turn.cost == 0.0 || turn.exact || turn.cost >= 0.02, "{turn:?}");
            errors += usize::from(turn.cost > 0.0);
            quiet += usize::from(turn.cards.is_empty() && turn.best == turn.mv);
            before = &turn.chances;
        }
    }
    assert!(errors > 5 && quiet > 5, "{errors}, {quiet}");
}

/// The shipped model behind the trait. It notes its batches' sizes, and fails once it has had `life`.
struct Wrapped {
    sizes: Mutex<Vec<usize>>,
    life: usize,
}

impl Evaluator for Wrapped {
    fn evaluate_batch(
        &self,
        all: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        let mut sizes = self.sizes.lock().unwrap();
        sizes.push(all.len());
        if sizes.len() > self.life {
            Err("worn out".into())
        } else {
            // Like this wrapper, that model reads no styles.
            Model::first_release().evaluate_batch(all, out)
        }
    }
}

#[test]
fn review_and_luck_take_any_evaluator_in_batches() {
    let wrapped = |life| Arc::new(Wrapped { sizes: Mutex::default(), life });
    let mean_size = |it: &Wrapped| {
        let sizes = std::mem::take(&mut *it.sizes.lock().unwrap());
        sizes.iter().sum::<usize>() / sizes.len()
    };
    let (record, sound) = (game(3, usize::MAX), wrapped(usize::MAX));
    let review = |it| Reviewer::with_evaluator(it).with_budget(Budget::Sims(30)).review(&record);
    let native = Reviewer::new(Model::first_release()).with_budget(Budget::Sims(30));
    assert_eq!(review(sound.clone()).unwrap(), native.review(&record).unwrap());
    assert!(mean_size(&sound) > 16);

    let contest = || Match::new(rules(4), greedy(), greedy());
    let luck = |contest: Match| contest.evaluate(8).map(|result| result.luck_adjusted.unwrap());
    let native = luck(contest().with_luck(Model::first_release())).unwrap();
    assert_eq!(luck(contest().with_luck_by(sound.clone())).unwrap(), native);
    assert!(mean_size(&sound) > 128);

    let failures = [review(wrapped(5)).err(), luck(contest().with_luck_by(wrapped(5))).err()];
    assert_eq!(failures.map(|it| it.unwrap().to_string()), ["the network failed: worn out"; 2]);
}

#[test]
fn unfinished_and_empty_games_are_reviewed() {
    for turns in [0, 5] {
        let review = reviewer().review(&game(4, turns)).unwrap();
        assert_eq!(review.turns.len(), turns);
        assert!(review.seats.iter().all(|seat| seat.end > 0.0 && seat.end < 1.0));
    }
}

/// A duel in which seat 0 moves, with all cards but these among the casualties.
fn duel(seats: [(&str, &str); 2]) -> Position {
    let mut casualties = "23456789TJQKA".repeat(4);
    for card in seats.iter().flat_map(|(zone, deck)| zone.chars().chain(deck.chars())) {
        casualties = casualties.replacen(card, "", 1);
    }
    let seats = seats.map(|(zone, deck)| serde_json::json!({ "zone": zone, "deck": deck }));
    let position = serde_json::json!({
        "rules": { "players": 2 }, "turn": 0, "main": 0, "casualties": casualties, "seats": seats,
    });
    serde_json::from_value(position).unwrap()
}

#[test]
fn throwing_a_won_game_away_is_a_blunder() {
    // The king wins at once.
    let position = duel([("K--", ""), ("5--", "")]);
    let mut record = Record::new(&position, Vec::new());
    let mut game = Game::from_position(position, Rng::new(1));
    let winning: Move = "ax1a".parse().unwrap();
    record.play(&mut game, winning, |_| {}).unwrap();
    let turn = &reviewer().review(&record).unwrap().turns[0];
    assert_eq!((turn.cost, turn.win_probability, turn.judgement), (0.0, 1.0, None));

    // With equal last cards the defender wins, so the one who must attack first loses.
    let mut position = duel([("K--", ""), ("K--", "")]).to_setup().unwrap();
    position.passes = 1;
    let position = Position::try_from(&position).unwrap();
    let mut record = Record::new(&position, Vec::new());
    record.play(&mut Game::from_position(position, Rng::new(1)), winning, |_| {}).unwrap();
    let review = reviewer().review(&record).unwrap();
    let turn = &review.turns[0];
    assert_eq!(
        (turn.seat, turn.best, turn.judgement),
        (Seat(0), Move::Pass, Some(Judgement::Blunder))
    );
    assert!(turn.cost > 0.8 && review.seats[0].skill < -0.8, "{review:?}");
    assert_eq!((review.seats[0].luck, review.seats[0].blunders), (0.0, 1));
}

#[test]
fn a_broken_record_and_a_cancelled_review_are_errors() {
    let mut record = game(4, 10);
    let cancel = Cancel::default();
    cancel.cancel();
    assert!(matches!(reviewer().with_cancel(cancel).review(&record), Err(ArenaError::Cancelled)));
    record.turns[0].mv = "ax0a".parse().unwrap();
    assert!(reviewer().review(&record).unwrap_err().to_string().starts_with("turn 1: ax0a"));
}
