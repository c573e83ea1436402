//! Agents whose models are in memory only while they play, so that a thousand can enter.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use peace_agents::{AgentSpec, SpecError};
use peace_env::{Agent, AgentError, Decision, Move, Position, Rng};

/// So many models are simply all kept.
pub(crate) const MODELS_KEPT: usize = 24;

/// Keeps alive the agents that were loaded last.
pub(crate) struct Shelf {
    agents: Mutex<VecDeque<Arc<dyn Agent>>>,
    seats: usize,
}

impl Shelf {
    pub(crate) fn new(seats: usize) -> Arc<Self> {
        Arc::new(Self { agents: Mutex::default(), seats })
    }

    fn put(&self, agent: Arc<dyn Agent>) {
        let mut agents = self.agents.lock().unwrap_or_else(PoisonError::into_inner);
        agents.push_front(agent);
        // Each thread plays one deal at a time, and a deal has one agent that the last had not.
        agents.truncate(self.seats + 2 * rayon::current_num_threads());
    }
}

pub(crate) struct OnDemand {
    spec: AgentSpec,
    model_hash: Option<String>,
    uses_history: bool,
    loaded: Mutex<Weak<dyn Agent>>,
    shelf: Arc<Shelf>,
}

impl OnDemand {
    pub(crate) fn start(spec: &AgentSpec, shelf: &Arc<Shelf>) -> Result<Arc<dyn Agent>, SpecError> {
        let agent = spec.build()?;
        Ok(Arc::new(Self {
            spec: spec.clone(),
            model_hash: agent.model_hash(),
            uses_history: agent.uses_history(),
            loaded: Mutex::new(Arc::downgrade(&agent)),
            shelf: shelf.clone(),
        }))
    }

    fn agent(&self) -> Result<Arc<dyn Agent>, AgentError> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(agent) = loaded.upgrade() {
            return Ok(agent);
        }
        let agent = self.spec.build()?;
        if agent.model_hash() != self.model_hash {
            return Err("its model file has changed since the tournament began".into());
        }
        *loaded = Arc::downgrade(&agent);
        self.shelf.put(agent.clone());
        Ok(agent)
    }
}

impl Agent for OnDemand {
    fn name(&self) -> String {
        self.spec.to_string()
    }

    fn model_hash(&self) -> Option<String> {
        self.model_hash.clone()
    }

    fn uses_history(&self) -> bool {
        self.uses_history
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        self.agent()?.choose(position, rng)
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        self.agent()?.decide(decision)
    }

    fn choose_batch(&self, decisions: &mut [Decision<'_>]) -> Vec<Result<Move, AgentError>> {
        match self.agent() {
            Ok(agent) => agent.choose_batch(decisions),
            Err(cause) => decisions.iter().map(|_| Err(cause.to_string().into())).collect(),
        }
    }
}
