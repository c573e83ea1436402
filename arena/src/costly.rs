//! Finding the moves of a match that threw away the most.

use std::sync::Arc;

use peace_agents::Budget;
use peace_env::{Move, Position, Replay, Rng, Seat};
use peace_models::Model;
use serde::{Deserialize, Serialize};

use crate::review::Choice;

/// A quick look at every move picks a seat's worst, and a longer one says what that cost.
const QUICK_LOOK: Budget = Budget::Sims(32);
const LONG_LOOK: Budget = Budget::Sims(1000);

/// The move that cost one seat the most in one game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CostlyMove {
    /// The mover's index among the agents.
    pub agent: usize,
    /// The game's number, from 1.
    pub game: u64,
    /// The turn's number, from 1.
    pub turn: usize,
    /// The position before the move.
    pub position: Position,
    /// The move made.
    #[serde(rename = "move")]
    pub mv: Move,
    /// The best move.
    pub best: Move,
    /// How much higher the mover's chance to win is with the best move.
    pub cost: f64,
}

impl CostlyMove {
    /// The costliest move made from `seat`, if any cost anything.
    pub(crate) fn find(
        replay: &Replay,
        seat: Seat,
        (agent, game): (usize, u64),
        model: &Arc<Model>,
    ) -> Option<Self> {
        let rng = &mut Rng::stream(game, &[seat.0.into()]);
        let own = (1..).zip(&replay.turns).filter(|(_, turn)| turn.before.turn() == seat);
        let costs = own.map(|turn| (Choice::judge(turn.1, model, QUICK_LOOK, rng).cost, turn));
        let (_, (number, turn)) = costs.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let Choice { best, cost, .. } = Choice::judge(turn, model, LONG_LOOK, rng);
        let position = turn.before.clone();
        (cost > 0.0).then_some(Self {
            agent,
            game,
            turn: number,
            position,
            mv: turn.mv,
            best,
            cost,
        })
    }

    /// Adds `more`, keeping the `count` costliest, in that order.
    pub(crate) fn keep_worst<'a>(
        kept: &mut Vec<Self>,
        more: impl IntoIterator<Item = &'a Self>,
        count: usize,
    ) {
        kept.extend(more.into_iter().cloned());
        kept.sort_by(|a, b| {
            b.cost.total_cmp(&a.cost).then((a.game, a.turn).cmp(&(b.game, b.turn)))
        });
        kept.truncate(count);
    }
}
