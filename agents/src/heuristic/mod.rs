//! The `heuristic` baselines. They are yardsticks, so how each version plays must never change.
//!
//! Each class of move collects points from the rules of thumb in [`weights`], and the best is
//! played. Only `+`, `-`, `*` and `/` are used, which round alike on every platform.

mod outlook;
mod scoring;
mod tips;
mod weights;

use peace_env::{Agent, AgentError, Move, Position, Rng};

pub use weights::Variation;

/// Plays by rules of thumb, with card counting but no search and no random choice.
#[derive(Clone, Copy, Debug, Default)]
pub struct Heuristic;

impl Heuristic {
    /// Calls `visit` with the points of each class of legal move, in order.
    #[doc(hidden)]
    pub fn for_each_score(position: &Position, variation: Variation, mut visit: impl FnMut(f32)) {
        scoring::for_each_score(position, Some(variation), |_, score| visit(score.points()));
    }
}

impl Agent for Heuristic {
    fn name(&self) -> String {
        "heuristic".into()
    }

    fn choose(&self, position: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        best_move(position, |_| 0.0)
    }
}

/// `heuristic:v=2`, which also follows [`tips`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct HeuristicWithTips;

impl Agent for HeuristicWithTips {
    fn name(&self) -> String {
        "heuristic:v=2".into()
    }

    fn choose(&self, position: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        let situation = tips::Situation::new(position);
        best_move(position, |mv| position.class_of(mv).map_or(0.0, |class| situation.points(class)))
    }
}

fn best_move(position: &Position, bonus: impl Fn(Move) -> f32) -> Result<Move, AgentError> {
    let mut best: Option<(Move, f32)> = None;
    scoring::for_each_score(position, None, |mv, score| {
        let points = score.points() + bonus(mv);
        if best.is_none_or(|(_, most)| points > most) {
            best = Some((mv, points));
        }
    });
    best.map(|(mv, _)| mv).ok_or_else(crate::no_move)
}
