//! `champion`: the strongest play that a fixed amount of work can buy.
//!
//! The network learned to read rivals who search little or not at all. One who searches deeply opens
//! as they do and then makes none of their mistakes, so the champion allows for that.

use std::sync::Arc;

use peace_env::{Agent, AgentError, Decision, Interrupt, Move, Position};
use peace_models::Model;

use crate::policy::evaluate;
use crate::search::OpponentModel;
use crate::{Budget, Policy, Search, endgame};

/// Only a reading that triples its odds changes its opening, and the policy hedges such a one.
/// A competent rival does not promise so much.
const PLAINLY_WEAK: f32 = 1.15;
/// Rivals lean towards what the search finds good for them, and play a duel at their best. More
/// rationality than this predicts even a deep search worse, because its values differ from ours.
const THINKING_RIVALS: OpponentModel =
    OpponentModel { rationality: 4.0, greedy_share: 0.0, in_duels: false };

/// The solver's cap: about half of the champion's time.
const NODES: u64 = 200_000;

pub(crate) fn decide(
    model: &Arc<Model>,
    adapts: bool,
    decision: &mut Decision<'_>,
) -> Result<Move, AgentError> {
    let position = decision.position;
    if position.main_pile() > 0 {
        let policy = Policy::new(model.clone()).with_adaptation(adapts);
        return policy.with_least_promise(PLAINLY_WEAK).decide(decision);
    }
    perfect_move(model, position, decision.interrupt).map_or_else(
        || {
            let search = Search::new(model.clone(), budget(position)).with_adaptation(adapts);
            search.with_opponent_model(THINKING_RIVALS).decide(decision)
        },
        Ok,
    )
}

/// About 50 ms on one core. An evaluation costs about as much as its seats and two more.
fn budget(position: &Position) -> Budget {
    // WebAssembly is several times slower, and a phone must still answer within a second.
    const WORK: u32 = if cfg!(target_arch = "wasm32") { 15_000 } else { 30_000 };
    Budget::Sims(WORK / (position.players_in() as u32 + 2))
}

/// Of equally good moves it takes the policy's choice, since an opponent may yet go wrong.
fn perfect_move(model: &Model, position: &Position, interrupt: Interrupt) -> Option<Move> {
    if !endgame::is_endgame(position) {
        return None;
    }
    let mut moves = evaluate(model, &[position], |found| found.moves(0).to_vec()).ok()?;
    moves.sort_by(|a, b| b.logit.total_cmp(&a.logit));
    let nodes = endgame::allowance(position, NODES);
    endgame::best_move(position, moves.iter().map(|choice| choice.mv), nodes, interrupt).ok()
}
