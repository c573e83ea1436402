//! `champion`: the strongest play that a fixed amount of work can buy.

use std::sync::Arc;

use peace_env::{Agent, AgentError, Decision, Interrupt, Move, Position, Rng};
use peace_models::{Evaluator, Model};

use crate::policy::evaluate;
use crate::{Budget, Policy, Search, endgame};

/// The solver's cap: about half of the champion's time.
const NODES: u64 = 200_000;

#[derive(Clone, Debug)]
pub(crate) struct Champion {
    pub(crate) model: Arc<Model>,
    pub(crate) adapts: bool,
}

/// About 50 ms on one core. An evaluation costs about as much as its seats and two more.
fn budget(position: &Position) -> Budget {
    // WebAssembly is several times slower, and a phone must still answer within a second.
    const WORK: u32 = if cfg!(target_arch = "wasm32") { 15_000 } else { 30_000 };
    Budget::Sims(WORK / (position.players_in() as u32 + 2))
}

impl Champion {
    /// Of equally good moves it takes the policy's choice, since an opponent may yet go wrong.
    fn perfect_move(&self, position: &Position, interrupt: Interrupt) -> Option<Move> {
        if !endgame::is_endgame(position) {
            return None;
        }
        let mut moves =
            evaluate(&*self.model, &[position], |found| found.moves(0).to_vec()).ok()?;
        moves.sort_by(|a, b| b.logit.total_cmp(&a.logit));
        let nodes = endgame::allowance(position, NODES);
        endgame::best_move(position, moves.iter().map(|choice| choice.mv), nodes, interrupt).ok()
    }
}

impl Agent for Champion {
    fn name(&self) -> String {
        "champion".into()
    }

    fn model_hash(&self) -> Option<String> {
        self.model.model_hash()
    }

    fn uses_history(&self) -> bool {
        self.adapts && self.model.reads_styles()
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        self.decide(&mut Decision::new(position, rng))
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        let (position, model) = (decision.position, self.model.clone());
        // While the main pile lasts, a search does not improve on the policy.
        if position.main_pile() > 0 {
            return Policy::new(model).with_adaptation(self.adapts).decide(decision);
        }
        match self.perfect_move(position, decision.interrupt) {
            Some(mv) => Ok(mv),
            None => {
                Search::new(model, budget(position)).with_adaptation(self.adapts).decide(decision)
            }
        }
    }
}
