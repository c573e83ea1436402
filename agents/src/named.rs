//! An agent under another name.

use peace_env::{Agent, AgentError, Decision, Move, Position, Rng};

/// Gives an agent its full spec as its name, as the agent does not know its model's file.
pub(crate) struct Named<A>(pub(crate) String, pub(crate) A);

impl<A: Agent> Agent for Named<A> {
    fn name(&self) -> String {
        self.0.clone()
    }

    fn model_hash(&self) -> Option<String> {
        self.1.model_hash()
    }

    fn uses_history(&self) -> bool {
        self.1.uses_history()
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        self.1.choose(position, rng)
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        self.1.decide(decision)
    }

    fn choose_batch(&self, decisions: &mut [Decision<'_>]) -> Vec<Result<Move, AgentError>> {
        self.1.choose_batch(decisions)
    }
}
