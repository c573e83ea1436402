//! Agents: built in, outside programs, and Python functions.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use peace_agents::{AgentSpec, Budget};
use peace_env::{Interrupt, Opponents, Rng, Seat};
use peace_models::Model;
use peace_table::sketch::Sketch;
use pyo3::prelude::*;

use crate::callable::Callable;
use crate::config::word;
use crate::errors::{from_agent, invalid};
use crate::interruptible::Interruptible;
use crate::position::{Position, refused};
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

    fn model(&self) -> PyResult<Arc<Model>> {
        let shipped = || self.agent.model_hash().map(|_| Model::shipped());
        self.own_model.clone().or_else(shipped).ok_or_else(|| {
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
    fn from_function(function: Py<PyAny>, name: String, view: &str) -> PyResult<Self> {
        let callable = Callable { name, view: word("view", view)?, function: Arc::new(function) };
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
    fn model_hash(&self) -> Option<String> {
        self.agent.model_hash()
    }

    /// Its name, if that is the spec of a model file that can be opened.
    #[getter]
    fn file_spec(&self) -> Option<String> {
        let spec: AgentSpec = self.own_model.as_ref().and(self.name().parse().ok())?;
        Path::new(spec.model_file()?).is_file().then(|| spec.to_string())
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

    fn analyze(&self, py: Python, position: &str, sims: u32, seed: u64) -> PyResult<String> {
        let (sketch, model) = (Sketch::parse(position).map_err(refused)?, self.model()?);
        let search = move || {
            let (rng, is_interrupted) = (&mut Rng::new(seed), || check_interrupt().is_err());
            sketch.analyze(&*model, Budget::Sims(sims), rng, Interrupt::when(&is_interrupted))
        };
        serde_json::to_string(&interruptibly(py, 1, search)?.map_err(refused)?).map_err(invalid)
    }
}
