//! Agents: built in, outside programs, and Python functions.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use peace_agents::{AgentSpec, Budget};
use peace_env::{Decision, Interrupt, Rng, Seat};
use peace_models::Model;
use peace_table::sketch::Sketch;
use pyo3::prelude::*;

use crate::callable::Callable;
use crate::config::word;
use crate::errors::{from_agent, invalid};
use crate::interruptible::Interruptible;
use crate::position::{Position, refused};
use crate::record::Record;
use crate::threads::{check_interrupt, interruptibly};

#[pyclass(frozen, module = "peace_rl._native")]
pub(crate) struct Agent {
    pub(crate) agent: Arc<dyn peace_env::Agent>,
    /// Without its model file. `None` for a Python function.
    pub(crate) spec: Option<AgentSpec>,
    /// What that file held.
    own_model: Option<Arc<Model>>,
}

impl Agent {
    fn of(py: Python, name: String, spec: AgentSpec, model: Option<Model>) -> PyResult<Self> {
        let (spec, own_model) = (spec.with_model_file(None), model.map(Arc::new));
        let agent = match (&own_model, spec.clone()) {
            (Some(model), _) => spec.build_with_model(model.clone()),
            // A program may be slow to start.
            (None, spec) if spec.exec_command().is_some() => {
                interruptibly(py, 1, move || spec.build())?
            }
            (None, _) => spec.build(),
        };
        let agent = Arc::new(Interruptible { name, agent: agent.map_err(invalid)? });
        Ok(Self { agent, spec: Some(spec), own_model })
    }

    pub(crate) fn without_spec(name: String, agent: Arc<dyn peace_env::Agent>) -> Self {
        Self { agent: Arc::new(Interruptible { name, agent }), spec: None, own_model: None }
    }

    fn model(&self) -> PyResult<Arc<Model>> {
        let shipped = || self.agent.model_hash().map(|_| Model::shipped());
        let model = self.own_model.clone().or_else(shipped).ok_or_else(|| {
            let name = self.agent.name();
            invalid(format_args!(
                "{name} has no network to judge with in a model file; ask champion or a model"
            ))
        })?;
        model.check_values().map_err(invalid).map(|()| model)
    }
}

/// Who plays against a learner.
#[pyclass(frozen, module = "peace_rl._native")]
pub(crate) struct Opponents(pub(crate) peace_env::Opponents);

/// What tells an agent from all others that are alive.
pub(crate) fn id_of(agent: &Arc<dyn peace_env::Agent>) -> usize {
    Arc::as_ptr(agent).addr()
}

/// The ids of the agents that play in the episode of `env`.
pub(crate) fn seated(env: &peace_env::Env) -> Vec<usize> {
    env.seated_opponents().iter().flat_map(|seated| seated.agents()).map(id_of).collect()
}

#[pymethods]
impl Opponents {
    /// With `weights` they are a pool.
    #[new]
    fn new(
        agents: Vec<PyRef<Agent>>,
        weights: Option<Vec<f64>>,
        seat: Option<u8>,
    ) -> PyResult<Self> {
        let agents = agents.iter().map(|agent| agent.agent.clone());
        let opponents = match weights {
            Some(weights) => {
                peace_env::Opponents::pool(agents.zip(weights).collect()).map_err(invalid)?
            }
            None => peace_env::Opponents::each(agents.collect()),
        };
        Ok(Self(seat.map(Seat).into_iter().fold(opponents, peace_env::Opponents::with_learner_at)))
    }
}

#[pymethods]
impl Agent {
    #[staticmethod]
    fn from_spec(py: Python, spec: &str, name: Option<String>) -> PyResult<Self> {
        let spec: AgentSpec = spec.parse().map_err(invalid)?;
        let model = spec.model_file().map(Model::load).transpose().map_err(invalid)?;
        Self::of(py, name.unwrap_or_else(|| spec.to_string()), spec, model)
    }

    #[staticmethod]
    fn from_file(py: Python, path: PathBuf, name: Option<String>) -> PyResult<Self> {
        let model = Model::load(&path).map_err(invalid)?;
        let policy: AgentSpec = "policy".parse().map_err(invalid)?;
        let spec = policy.with_model_file(Some(&path.to_string_lossy()));
        Self::of(py, name.unwrap_or_else(|| spec.to_string()), spec, Some(model))
    }

    #[staticmethod]
    fn from_function(
        function: Py<PyAny>,
        name: String,
        view: &str,
        uses_history: bool,
    ) -> PyResult<Self> {
        let (view, function) = (word("view", view)?, Arc::new(function));
        let callable = Callable { name, view, uses_history, function };
        Ok(Self { agent: Arc::new(callable), spec: None, own_model: None })
    }

    #[staticmethod]
    fn unpack(py: Python, name: String, spec: &str, model: Option<&[u8]>) -> PyResult<Self> {
        let model = model.map(Model::from_bytes).transpose().map_err(invalid)?;
        Self::of(py, name, spec.parse().map_err(invalid)?, model)
    }

    fn pack(&self) -> Option<(String, Option<&[u8]>)> {
        Some((self.spec.as_ref()?.to_string(), self.own_model.as_deref().map(Model::as_bytes)))
    }

    #[getter]
    fn name(&self) -> String {
        self.agent.name()
    }

    #[getter]
    fn id(&self) -> usize {
        id_of(&self.agent)
    }

    #[getter]
    fn model_hash(&self) -> Option<String> {
        self.agent.model_hash()
    }

    /// Its name, if that is the spec of a model file that can be opened.
    #[getter]
    fn file_spec(&self) -> Option<String> {
        let spec: AgentSpec = self.own_model.as_ref().and(self.name().parse().ok())?;
        Path::new(spec.model_file()?).is_file().then(|| spec.to_string())
    }

    fn choose(&self, py: Python, game: &Record, is_history: bool, seed: u64) -> PyResult<String> {
        let (agent, record) = (self.agent.clone(), game.0.clone());
        let chosen = interruptibly(py, 1, move || {
            let (position, rng) = (record.play_through(|_, _| {})?, &mut Rng::new(seed));
            let history = is_history.then_some(&record);
            agent.decide(&mut Decision::new(&position, rng).with_history_for(&*agent, history))
        })?;
        chosen.map(|mv| mv.to_string()).map_err(|cause| {
            let message = format!("{} failed: {cause}", self.agent.name());
            from_agent(cause, message)
        })
    }

    fn win_chances(&self, position: &Position) -> PyResult<Vec<f32>> {
        Ok(self.model()?.win_chances(&position.0))
    }

    fn analyze(&self, py: Python, position: &str, sims: u32, seed: u64) -> PyResult<String> {
        let (sketch, model) = (Sketch::parse(position).map_err(refused)?, self.model()?);
        let search = move || {
            let (rng, is_interrupted) = (&mut Rng::new(seed), || check_interrupt().is_err());
            sketch.analyze(&*model, Budget::Sims(sims), rng, Interrupt::when(&is_interrupted))
        };
        serde_json::to_string(&interruptibly(py, 1, search)?.map_err(refused)?).map_err(invalid)
    }
}
