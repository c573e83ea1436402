//! The `heuristic` baseline, version 1. It is a yardstick, so how it plays must never change.
//!
//! Each class of move collects points from the rules of thumb in [`weights`], and the best is
//! played. Only `+`, `-`, `*` and `/` are used, which round alike on every platform.

mod outlook;
mod scoring;
mod weights;

use peace_env::{Agent, AgentError, Move, Position, Rng};

/// Plays by rules of thumb, with card counting but no search and no random choice.
#[derive(Clone, Copy, Debug, Default)]
pub struct Heuristic;

impl Agent for Heuristic {
    fn name(&self) -> String {
        "heuristic".into()
    }

    fn choose(&self, position: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        let mut best: Option<(Move, f32)> = None;
        scoring::for_each_score(position, |mv, score| {
            if best.is_none_or(|(_, points)| score.points() > points) {
                best = Some((mv, score.points()));
            }
        });
        best.map(|(mv, _)| mv).ok_or_else(crate::no_move)
    }
}
