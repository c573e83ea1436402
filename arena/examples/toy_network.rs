//! A network of your own in Peace's search. This toy has one linear layer, with weights set by eye.
//!
//! `cargo run --release --example toy_network`

use std::sync::Arc;

use ndarray::{Array1, Array2, array};
use peace_agents::{Budget, Policy, Random, Search};
use peace_arena::{ArenaError, Evaluation, Match};
use peace_env::{Agent, Player, Position, Rules, Seat};
use peace_models::{Evaluations, Evaluator, EvaluatorError};

struct Linear {
    weights: Array1<f32>,
}

/// How many cards a seat holds, and how high the ones that it shows are.
fn features(player: &Player) -> [f32; 2] {
    let ranks: usize = player.zone().face_up().map(|(_, rank)| rank.index()).sum();
    [(1.0 + player.cards() as f32).ln(), ranks as f32]
}

impl Evaluator for Linear {
    fn evaluate_batch(
        &self,
        positions: &[&Position],
        out: &mut Evaluations,
    ) -> Result<(), EvaluatorError> {
        // One product serves every seat of every position.
        let seats = positions.iter().flat_map(|position| position.players());
        let scores = Array2::from(seats.map(features).collect::<Vec<_>>()).dot(&self.weights);
        let mut first_row = 0;
        for position in positions {
            // The chances are scaled to add up to 1, which makes this a softmax. No move is preferred.
            out.push(position, |seat: Seat| scores[first_row + seat.index()].exp(), |_| 0.0)?;
            first_row += position.rules().players();
        }
        Ok(())
    }
}

/// Against three `random`: without a search, and with one.
fn results(games: u64) -> Result<[Evaluation; 2], ArenaError> {
    let network = Arc::new(Linear { weights: array![2.0, 0.05] });
    let play = |agent: Arc<dyn Agent>| {
        Match::new(Rules::default(), agent, Arc::new(Random)).evaluate(games)
    };
    let search = Search::with_evaluator(network.clone(), Budget::Sims(64));
    Ok([play(Arc::new(Policy::with_evaluator(network)))?, play(Arc::new(search))?])
}

fn main() -> Result<(), ArenaError> {
    for (name, result) in ["policy", "search"].into_iter().zip(results(1000)?) {
        println!("{name} wins {:.3}, within {:.3?}", result.win_rate, result.ci95);
    }
    Ok(())
}

#[test]
fn a_search_makes_the_toy_much_stronger() {
    let [policy, search] = results(100).unwrap();
    assert!(search.ci95[0] > policy.ci95[1].max(0.4), "{search:?} {policy:?}");
}
