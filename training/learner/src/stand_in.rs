//! Keeps a run going when an outside bot in its league slips.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use peace_agents::bot::{Fault, STAND_IN};
use peace_env::{Agent, AgentError, Decision, Move, Position, Rng};
use peace_host::note;

/// After this many, the bot is broken and the run would only learn to beat `greedy`.
const MAX_FAULTS_IN_A_ROW: u32 = 10;

/// `greedy` makes each move that the agent fails to make by the protocol.
pub(crate) struct WithStandIn {
    agent: Arc<dyn Agent>,
    faults_in_a_row: AtomicU32,
    has_warned: AtomicBool,
}

impl WithStandIn {
    pub(crate) fn wrap(agent: Arc<dyn Agent>) -> Arc<dyn Agent> {
        Arc::new(Self { agent, faults_in_a_row: 0.into(), has_warned: false.into() })
    }
}

impl Agent for WithStandIn {
    fn name(&self) -> String {
        self.agent.name()
    }

    fn model_hash(&self) -> Option<String> {
        self.agent.model_hash()
    }

    fn uses_history(&self) -> bool {
        self.agent.uses_history()
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        self.decide(&mut Decision::new(position, rng))
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        match self.agent.decide(decision) {
            Err(fault) if fault.is::<Fault>() => {
                if self.faults_in_a_row.fetch_add(1, Ordering::Relaxed) >= MAX_FAULTS_IN_A_ROW {
                    return Err(fault);
                }
                if !self.has_warned.swap(true, Ordering::Relaxed) {
                    note(format_args!(
                        "warning: {}: {fault}; greedy makes such moves for it",
                        self.name()
                    ));
                }
                STAND_IN.decide(decision)
            }
            answer => answer.inspect(|_| self.faults_in_a_row.store(0, Ordering::Relaxed)),
        }
    }
}
