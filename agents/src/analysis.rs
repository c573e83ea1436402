//! The chance to win after each legal move.

use std::collections::HashMap;
use std::sync::Arc;

use peace_env::{Move, Position, Rng};
use peace_models::Model;
use serde::Serialize;

use crate::Budget;
use crate::search::{Plan, with_searcher};

/// A legal move, and the mover's chance to win after it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MoveValue {
    /// The move.
    #[serde(rename = "move")]
    pub mv: Move,
    /// From 0 to 1.
    pub win_probability: f64,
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

/// Searches every class of legal move at least once, and the best few for longest.
pub fn analyze(position: &Position, model: &Arc<Model>, budget: Budget, rng: &mut Rng) -> Analysis {
    let mover = position.turn().index();
    let mut classes = 0;
    position.for_each_class(|_, _| classes += 1);
    let budget = match budget {
        Budget::Sims(sims) => Budget::Sims(sims.max(classes)),
        timed => timed,
    };
    let plan =
        Plan { considered: usize::MAX, finalists: 4, prior_weight: 0.0, ..Plan::to_play(budget) };
    let by_class: HashMap<_, _> = with_searcher(|searcher| {
        searcher.run(model, position, &plan, rng);
        searcher
            .findings()
            .map(|found| (position.class_of(found.mv), found.win_chances.to_vec()))
            .collect()
    });
    let chances_after = |mv| &by_class[&position.class_of(mv)];
    let value =
        |mv| MoveValue { mv, win_probability: chances_after(mv)[mover].clamp(0.0, 1.0).into() };
    let mut moves: Vec<_> = position.legal_moves().iter().map(value).collect();
    moves.sort_by(|a, b| b.win_probability.total_cmp(&a.win_probability));
    let win_chances = match moves.first() {
        Some(best) => chances_after(best.mv).clone(),
        None => model.win_chances(position),
    };
    let win_chances = win_chances.into_iter().map(|chance| chance.clamp(0.0, 1.0).into()).collect();
    Analysis { moves, win_chances, exact: false }
}
