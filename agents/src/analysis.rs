//! The chance to win after each legal move.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use peace_env::{Move, Position, Rng};
use peace_models::Model;
use serde::Serialize;

use crate::search::{Plan, with_searcher};
use crate::{Budget, endgame};

/// The solver visits about this many positions while the search evaluates one.
const NODES_A_SIM: u64 = 40;
/// About half of the solver's speed, so that the search has time left if the solver gives up.
const NODES_A_MILLISECOND: u64 = 4000;
const FEWEST_NODES: u64 = 20_000;
/// It bounds the solver's memory.
const MOST_NODES: u64 = 20_000_000;

/// A legal move, and the mover's chance to win after it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MoveValue {
    /// The move.
    #[serde(rename = "move")]
    pub mv: Move,
    /// From 0 to 1.
    pub win_probability: f64,
    /// Each seat's chance to win after the move, by seat number.
    #[serde(skip)]
    pub win_chances: Vec<f64>,
}

/// What [`analyze`] found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// Every legal move, best first; none unless the position waits for a move.
    pub moves: Vec<MoveValue>,
    /// Each seat's chance to win after the best move, by seat number.
    pub win_chances: Vec<f64>,
    /// Whether the figures are those of perfect play rather than estimates.
    pub exact: bool,
}

/// Solves an endgame exactly if that takes no longer than `budget` would, roughly. Otherwise it
/// searches every class of legal move at least once, and the best few for longest.
pub fn analyze(position: &Position, model: &Arc<Model>, budget: Budget, rng: &mut Rng) -> Analysis {
    let started = Instant::now();
    let nodes = match budget {
        Budget::Sims(sims) => u64::from(sims) * NODES_A_SIM,
        Budget::Millis(millis) => u64::from(millis) * NODES_A_MILLISECOND,
    };
    let nodes = endgame::allowance(position, nodes.clamp(FEWEST_NODES, MOST_NODES));
    let solution = endgame::solve(position, nodes);
    let moves = match (&solution, budget) {
        (Ok(solution), _) => solution.iter().map(|&found| solved(position, found)).collect(),
        (Err(_), Budget::Millis(millis)) => {
            let left = millis.saturating_sub(started.elapsed().as_millis() as u32);
            searched(position, model, Budget::Millis(left.max(1)), rng)
        }
        (Err(_), _) => searched(position, model, budget, rng),
    };
    let win_chances = match moves.first() {
        Some(best) => best.win_chances.clone(),
        None => widened(&model.win_chances(position)),
    };
    Analysis { moves, win_chances, exact: solution.is_ok() }
}

fn solved(position: &Position, (mv, win_probability): (Move, f64)) -> MoveValue {
    let chance = |seat| match seat == position.turn() {
        true => win_probability,
        false if position[seat].is_in() => 1.0 - win_probability,
        false => 0.0,
    };
    MoveValue { mv, win_probability, win_chances: position.rules().seats().map(chance).collect() }
}

fn searched(
    position: &Position,
    model: &Arc<Model>,
    budget: Budget,
    rng: &mut Rng,
) -> Vec<MoveValue> {
    let mut classes = 0;
    position.for_each_class(|_, _| classes += 1);
    let budget = match budget {
        Budget::Sims(sims) => Budget::Sims(sims.max(classes)),
        timed => timed,
    };
    // With rivals, the figures would favour whoever is to move.
    let plan = Plan {
        considered: usize::MAX,
        finalists: 4,
        prior_weight: 0.0,
        rivals: None,
        ..Plan::to_play(budget)
    };
    let by_class: HashMap<_, _> = with_searcher(|searcher| {
        searcher.run(model, position, &plan, rng);
        searcher
            .findings()
            .map(|found| (position.class_of(found.mv), widened(found.win_chances)))
            .collect()
    });
    let value = |mv| {
        let win_chances = by_class[&position.class_of(mv)].clone();
        MoveValue { mv, win_probability: win_chances[position.turn().index()], win_chances }
    };
    let mut moves: Vec<_> = position.legal_moves().iter().map(value).collect();
    moves.sort_by(|a, b| b.win_probability.total_cmp(&a.win_probability));
    moves
}

fn widened(chances: &[f32]) -> Vec<f64> {
    chances.iter().map(|chance| chance.clamp(0.0, 1.0).into()).collect()
}
