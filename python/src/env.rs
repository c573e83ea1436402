//! One table, behind the PettingZoo and Gymnasium environments.

use numpy::{PyReadonlyArray1, PyReadwriteArray2};
use peace_env::{EnvError, Seat, Step};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::agent::{Agent, opponents};
use crate::config::Config;
use crate::errors::{IllegalActionError, from_env, invalid};
use crate::position::{Position, Seen, legal_move, observe, out_of_range};
use crate::render;
use crate::threads::Threads;

#[pyclass(module = "peace_rl._native")]
pub(crate) struct Env {
    env: peace_env::Env,
    has_opponents: bool,
}

/// The inverse of `save`.
pub(crate) fn restore(
    saved: &str,
    agents: &[PyRef<Agent>],
    seat: Option<u8>,
) -> PyResult<peace_env::Env> {
    let saved = serde_json::from_str(saved).map_err(invalid)?;
    peace_env::Env::restore(saved, opponents(agents, seat)).map_err(from_env)
}

pub(crate) fn save(env: &peace_env::Env) -> PyResult<String> {
    serde_json::to_string(&env.save()).map_err(invalid)
}

pub(crate) fn position_json(position: &peace_env::Position) -> PyResult<String> {
    serde_json::to_string(position).map_err(invalid)
}

impl Env {
    /// Giving up the GIL can cost milliseconds, which only an opponent's thinking is worth.
    fn run<T: Send>(
        &mut self,
        py: Python,
        work: impl FnOnce(&mut peace_env::Env) -> T + Send,
    ) -> T {
        if self.has_opponents { py.detach(|| work(&mut self.env)) } else { work(&mut self.env) }
    }
}

#[pymethods]
impl Env {
    #[new]
    fn new(config: &Config, agents: Vec<PyRef<Agent>>, seat: Option<u8>) -> PyResult<Self> {
        let env = match opponents(&agents, seat) {
            Some(them) => peace_env::Env::with_opponents(config.0, them).map_err(from_env)?,
            None => peace_env::Env::new(config.0),
        };
        Ok(Self { env, has_opponents: !agents.is_empty() })
    }

    #[staticmethod]
    fn restore(saved: &str, agents: Vec<PyRef<Agent>>, seat: Option<u8>) -> PyResult<Self> {
        Ok(Self { env: restore(saved, &agents, seat)?, has_opponents: !agents.is_empty() })
    }

    fn save(&self) -> PyResult<String> {
        save(&self.env)
    }

    fn reset(&mut self, py: Python, seed: Option<u64>, start: Option<&Position>) -> PyResult<()> {
        let first = self.run(py, |env| match start {
            Some(start) => env.reset_to(&start.0, seed),
            None => env.reset(seed),
        });
        first.map(drop).map_err(from_env)
    }

    fn step(&mut self, py: Python, action: i64) -> PyResult<(Vec<f32>, bool, bool)> {
        let actions = self.env.config().rules.actions();
        let number = usize::try_from(action)
            .map_err(|_| IllegalActionError::new_err(out_of_range(action, actions)))?;
        let step = self.run(py, |env| env.step(number)).map_err(from_env)?;
        Ok((step.rewards.to_vec(), step.terminated, step.truncated))
    }

    fn refusal(&self, action: i64) -> Option<String> {
        legal_move(self.env.position(), action).err()
    }

    fn observe<'py>(&self, py: Python<'py>, seat: u8) -> PyResult<Seen<'py>> {
        observe(py, self.env.position(), Seat(seat), self.env.config().view)
    }

    #[getter]
    fn turn(&self) -> u8 {
        self.env.position().turn().0
    }

    /// The learner's seat, or without opponents the seat to move.
    #[getter]
    fn observer(&self) -> u8 {
        self.env.learner().map_or(self.turn(), |seat| seat.0)
    }

    fn is_in(&self, seat: usize) -> bool {
        self.env.position().players().get(seat).is_some_and(|player| player.is_in())
    }

    fn place(&self, seat: usize) -> Option<usize> {
        self.env.position().players().get(seat)?.place()
    }

    fn position_json(&self) -> PyResult<String> {
        position_json(self.env.position())
    }

    fn render(&self) -> String {
        render::table(self.env.position())
    }
}

/// Steps environments that have opponents. Each comes with its row in all three arrays.
///
/// Returns each learner's reward, and whether its episode terminated or was truncated.
#[pyfunction]
pub(crate) fn step_each(
    py: Python,
    threads: &mut Threads,
    mut envs: Vec<(usize, PyRefMut<Env>)>,
    actions: PyReadonlyArray1<i64>,
    mut observations: PyReadwriteArray2<f32>,
    mut masks: PyReadwriteArray2<bool>,
) -> PyResult<Vec<(f32, bool, bool)>> {
    let actions = actions.as_array();
    let action = |row: usize| usize::try_from(actions[row]).unwrap_or(usize::MAX);
    let tasks: Vec<_> = envs.iter_mut().map(|(row, env)| (&mut env.env, action(*row))).collect();
    let step_all = || tasks.into_par_iter().map(|(env, action)| env.step(action)).collect();
    let steps: Result<Vec<Step>, EnvError> = threads.run(py, step_all)?;
    let (mut observations, mut masks) = (observations.as_array_mut(), masks.as_array_mut());
    let write = |(step, &(row, _)): (Step, &(usize, _))| {
        observations.row_mut(row).assign(&step.observation);
        masks.row_mut(row).assign(&step.mask);
        (step.rewards[step.seat.index()], step.terminated, step.truncated)
    };
    Ok(steps.map_err(from_env)?.into_iter().zip(&envs).map(write).collect())
}
