//! Agents: built in, outside programs, and Python functions.

use std::path::PathBuf;
use std::sync::Arc;

use peace_agents::{AgentSpec, Budget, analyze};
use peace_env::{AgentError, Decision, Move, Opponents, Rng, Seat};
use peace_models::Model;
use peace_selfplay::PackedAgent;
use pyo3::prelude::*;

use crate::callable::{Callable, all_failed};
use crate::config::word;
use crate::errors::{from_agent, invalid};
use crate::position::Position;
use crate::threads::{check_interrupt, interruptibly};

/// Enough positions for a network's full speed, and few enough for a search to hear Ctrl-C soon.
const MOVES_BETWEEN_CHECKS: usize = 16;

/// A Rust agent that stops when Python is interrupted.
struct Interruptible {
    name: String,
    agent: Arc<dyn peace_env::Agent>,
}

impl peace_env::Agent for Interruptible {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn model_hash(&self) -> Option<String> {
        self.agent.model_hash()
    }

    fn choose(&self, position: &peace_env::Position, rng: &mut Rng) -> Result<Move, AgentError> {
        check_interrupt()?;
        self.agent.choose(position, rng)
    }

    fn choose_batch(&self, decisions: &mut [Decision<'_>]) -> Vec<Result<Move, AgentError>> {
        let answer = |some: &mut [Decision]| match check_interrupt() {
            Ok(()) => self.agent.choose_batch(some),
            Err(raised) => all_failed(raised, some.len()),
        };
        decisions.chunks_mut(MOVES_BETWEEN_CHECKS).flat_map(answer).collect()
    }
}

#[pyclass(frozen, module = "peace_rl._native")]
pub(crate) struct Agent {
    pub(crate) agent: Arc<dyn peace_env::Agent>,
    /// `None` for a Python function.
    packed: Option<PackedAgent>,
    model: Option<Arc<Model>>,
}

impl Agent {
    fn of(name: String, agent: Arc<dyn peace_env::Agent>, packed: PackedAgent) -> PyResult<Self> {
        let model = match &packed.model {
            Some(bytes) => Some(Arc::new(Model::from_bytes(bytes).map_err(invalid)?)),
            None => agent.model_hash().map(|_| Model::shipped()),
        };
        Ok(Self { agent: Arc::new(Interruptible { name, agent }), packed: Some(packed), model })
    }

    fn model(&self) -> PyResult<Arc<Model>> {
        self.model.clone().ok_or_else(|| {
            let name = self.agent.name();
            invalid(format_args!("{name} has no network to judge with; ask champion or a model"))
        })
    }
}

/// `None` if the caller plays every seat.
pub(crate) fn opponents(agents: &[PyRef<Agent>], seat: Option<u8>) -> Option<Opponents> {
    let agents: Vec<_> = agents.iter().map(|agent| agent.agent.clone()).collect();
    let opponents = (!agents.is_empty()).then(|| Opponents::each(agents))?;
    Some(match seat {
        Some(seat) => opponents.with_learner_at(Seat(seat)),
        None => opponents,
    })
}

#[pymethods]
impl Agent {
    #[staticmethod]
    fn from_spec(py: Python, spec: &str, name: Option<String>) -> PyResult<Self> {
        let spec: AgentSpec = spec.parse().map_err(invalid)?;
        let packed = PackedAgent::new(&spec).map_err(invalid)?;
        Self::unpack(py, name.unwrap_or_else(|| spec.to_string()), packed.spec, packed.model)
    }

    #[staticmethod]
    fn from_file(py: Python, path: PathBuf, name: Option<String>) -> PyResult<Self> {
        let packed = PackedAgent::policy(&Model::load(&path).map_err(invalid)?);
        let name = name.unwrap_or_else(|| format!("policy:model={}", path.display()));
        Self::unpack(py, name, packed.spec, packed.model)
    }

    #[staticmethod]
    fn from_function(function: Py<PyAny>, name: String, view: &str) -> PyResult<Self> {
        let callable = Callable { name, view: word("view", view)?, function: Arc::new(function) };
        Ok(Self { agent: Arc::new(callable), packed: None, model: None })
    }

    #[staticmethod]
    fn unpack(py: Python, name: String, spec: String, model: Option<Vec<u8>>) -> PyResult<Self> {
        let packed = PackedAgent { spec, model };
        let agent = py.detach(|| packed.unpack()).map_err(invalid)?;
        Self::of(name, agent, packed)
    }

    fn pack(&self) -> Option<(&str, Option<&[u8]>)> {
        self.packed.as_ref().map(|packed| (&*packed.spec, packed.model.as_deref()))
    }

    #[getter]
    fn name(&self) -> String {
        self.agent.name()
    }

    #[getter]
    fn model_hash(&self) -> Option<String> {
        self.agent.model_hash()
    }

    fn choose(&self, py: Python, position: &Position, seed: u64) -> PyResult<String> {
        let (agent, position) = (self.agent.clone(), position.0.clone());
        let chosen = interruptibly(py, 1, move || agent.choose(&position, &mut Rng::new(seed)))?;
        chosen.map(|mv| mv.to_string()).map_err(|cause| {
            let message = format!("{} failed: {cause}", self.agent.name());
            from_agent(cause, message)
        })
    }

    fn win_chances(&self, position: &Position) -> PyResult<Vec<f32>> {
        Ok(self.model()?.win_chances(&position.0))
    }

    fn analyze(&self, py: Python, position: &Position, sims: u32, seed: u64) -> PyResult<String> {
        let (model, position) = (self.model()?, position.0.clone());
        let search = move || analyze(&position, &model, Budget::Sims(sims), &mut Rng::new(seed));
        serde_json::to_string(&interruptibly(py, 1, search)?).map_err(invalid)
    }
}
