//! `policy`: the network's favourite move, without search.

use std::cell::RefCell;
use std::sync::Arc;

use peace_env::{Agent, AgentError, Decision, Move, Position, Rng};
use peace_models::{Evaluations, Model, MoveLogit};

/// Plays the move that the network's policy likes best.
#[derive(Clone, Debug)]
pub struct Policy {
    model: Arc<Model>,
}

impl Policy {
    /// Plays with `model`.
    pub fn new(model: Arc<Model>) -> Self {
        Self { model }
    }
}

/// Lends this thread's buffers, so that an evaluation allocates nothing.
pub(crate) fn with_evaluations<T>(work: impl FnOnce(&mut Evaluations) -> T) -> T {
    thread_local!(static EVALUATIONS: RefCell<Evaluations> = RefCell::default());
    EVALUATIONS.with_borrow_mut(work)
}

pub(crate) fn favourite<'a>(moves: impl IntoIterator<Item = &'a MoveLogit>) -> Option<Move> {
    moves.into_iter().max_by(|a, b| a.logit.total_cmp(&b.logit)).map(|best| best.mv)
}

impl Agent for Policy {
    fn name(&self) -> String {
        "policy".into()
    }

    fn model_hash(&self) -> Option<String> {
        Some(self.model.hash().into())
    }

    fn choose(&self, position: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        with_evaluations(|evaluations| {
            self.model.evaluate([position], evaluations);
            favourite(evaluations.moves(0)).ok_or_else(crate::no_move)
        })
    }

    fn choose_batch(&self, decisions: &mut [Decision<'_>]) -> Vec<Result<Move, AgentError>> {
        with_evaluations(|evaluations| {
            self.model.evaluate(decisions.iter().map(|decision| decision.position), evaluations);
            let best = |index| favourite(evaluations.moves(index)).ok_or_else(crate::no_move);
            (0..decisions.len()).map(best).collect()
        })
    }
}
