//! `champion`: the strongest play that a fixed amount of work can buy.

use peace_env::{Interrupt, Move, Position};
use peace_models::Model;

use crate::policy::evaluate;
use crate::{Budget, endgame};

/// The solver's cap: about half of the champion's time.
const NODES: u64 = 200_000;

/// About 50 ms on one core. An evaluation costs about as much as its seats and two more.
pub(crate) fn budget(position: &Position) -> Budget {
    // WebAssembly is several times slower, and a phone must still answer within a second.
    const WORK: u32 = if cfg!(target_arch = "wasm32") { 15_000 } else { 30_000 };
    Budget::Sims(WORK / (position.players_in() as u32 + 2))
}

/// Of equally good moves it takes the policy's choice, since an opponent may yet go wrong.
pub(crate) fn perfect_move(
    model: &Model,
    position: &Position,
    interrupt: Interrupt,
) -> Option<Move> {
    if !endgame::is_endgame(position) {
        return None;
    }
    let mut moves = evaluate(model, &[position], |found| found.moves(0).to_vec()).ok()?;
    moves.sort_by(|a, b| b.logit.total_cmp(&a.logit));
    let nodes = endgame::allowance(position, NODES);
    endgame::best_move(position, moves.iter().map(|choice| choice.mv), nodes, interrupt).ok()
}
