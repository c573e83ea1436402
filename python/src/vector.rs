//! Many tables, stepped straight into NumPy's arrays.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadwriteArray1, PyReadwriteArray2};
use peace_env::BatchViewMut;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use crate::agent::{Agent, opponents};
use crate::config::Config;
use crate::env::{position_json, restore, save};
use crate::errors::{IllegalActionError, from_env};
use crate::position::out_of_range;
use crate::render;
use crate::threads::Threads;

/// In the order of the fields of [`BatchViewMut`].
#[derive(FromPyObject)]
struct Arrays<'py>(
    PyReadwriteArray2<'py, f32>,
    PyReadwriteArray2<'py, bool>,
    PyReadwriteArray1<'py, u8>,
    PyReadwriteArray2<'py, f32>,
    PyReadwriteArray1<'py, bool>,
    PyReadwriteArray1<'py, bool>,
);

impl Arrays<'_> {
    fn view(&mut self) -> BatchViewMut<'_> {
        BatchViewMut {
            observations: self.0.as_array_mut(),
            masks: self.1.as_array_mut(),
            seats: self.2.as_array_mut(),
            rewards: self.3.as_array_mut(),
            terminated: self.4.as_array_mut(),
            truncated: self.5.as_array_mut(),
        }
    }
}

#[pyclass(module = "peace_rl._native")]
pub(crate) struct VecEnv(peace_env::VecEnv);

impl VecEnv {
    fn position(&self, index: usize) -> PyResult<&peace_env::Position> {
        let missing = || PyIndexError::new_err(format!("there is no environment {index}"));
        self.0.envs().nth(index).map(|env| env.position()).ok_or_else(missing)
    }
}

#[pymethods]
impl VecEnv {
    #[new]
    fn new(
        count: usize,
        config: &Config,
        agents: Vec<PyRef<Agent>>,
        seat: Option<u8>,
    ) -> PyResult<Self> {
        Ok(Self(match opponents(&agents, seat) {
            Some(them) => {
                peace_env::VecEnv::with_opponents(count, config.0, them).map_err(from_env)?
            }
            None => peace_env::VecEnv::new(count, config.0),
        }))
    }

    #[staticmethod]
    fn restore(saved: Vec<String>, agents: Vec<PyRef<Agent>>, seat: Option<u8>) -> PyResult<Self> {
        let envs: PyResult<_> = saved.iter().map(|env| restore(env, &agents, seat)).collect();
        peace_env::VecEnv::from_envs(envs?).map(Self).map_err(from_env)
    }

    fn save(&self) -> PyResult<Vec<String>> {
        self.0.envs().map(save).collect()
    }

    fn reset(
        &mut self,
        py: Python,
        threads: &mut Threads,
        seed: Option<u64>,
        mut out: Arrays,
    ) -> PyResult<()> {
        let out = out.view();
        threads.run(py, || self.0.reset(seed, out))?.map_err(from_env)
    }

    fn step(
        &mut self,
        py: Python,
        threads: &mut Threads,
        actions: PyReadonlyArray1<i64>,
        mut out: Arrays,
    ) -> PyResult<()> {
        let actions = actions.as_slice()?;
        if let Some(index) = actions.iter().position(|&action| action < 0) {
            let cause = out_of_range(actions[index], self.0.config().rules.actions());
            return Err(IllegalActionError::new_err(format!("environment {index}: {cause}")));
        }
        let number = |&action| usize::try_from(action).unwrap_or(usize::MAX);
        let (numbers, out): (Vec<_>, _) = (actions.iter().map(number).collect(), out.view());
        threads.run(py, || self.0.step(&numbers, out))?.map_err(from_env)
    }

    fn final_observation<'py>(
        &self,
        py: Python<'py>,
        index: usize,
    ) -> Option<Bound<'py, PyArray1<f32>>> {
        self.0.final_observation(index).map(|observation| observation.into_pyarray(py))
    }

    fn position_json(&self, index: usize) -> PyResult<String> {
        position_json(self.position(index)?)
    }

    fn render(&self, index: usize) -> PyResult<String> {
        self.position(index).map(render::table)
    }
}
