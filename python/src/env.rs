//! One table, behind the PettingZoo and Gymnasium environments.

use numpy::{PyReadonlyArray1, PyReadwriteArray2};
use peace_env::{EnvError, Seat, Step, step_together};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::agent::{Opponents, seated};
use crate::config::Config;
use crate::errors::{IllegalActionError, from_env, invalid};
use crate::position::{Position, Seen, legal_move, observe, out_of_range};
use crate::record::Record;
use crate::threads::Threads;

#[pyclass(module = "peace_rl._native")]
pub(crate) struct Env {
    env: peace_env::Env,
    has_opponents: bool,
}

/// The inverse of `save`.
pub(crate) fn restore(saved: &str, seated: Option<&Opponents>) -> PyResult<peace_env::Env> {
    let saved = serde_json::from_str(saved).map_err(invalid)?;
    peace_env::Env::restore(saved, seated.map(|them| them.0.clone())).map_err(from_env)
}

pub(crate) fn record(record: Option<&peace_env::Record>) -> Option<Record> {
    record.cloned().map(Record)
}

pub(crate) fn save(env: &peace_env::Env) -> PyResult<String> {
    serde_json::to_string(&env.save()).map_err(invalid)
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
    fn new(config: &Config, opponents: Option<&Opponents>) -> PyResult<Self> {
        let config = config.0.with_records(true);
        let env = match opponents {
            Some(them) => {
                peace_env::Env::with_opponents(config, them.0.clone()).map_err(from_env)?
            }
            None => peace_env::Env::new(config),
        };
        Ok(Self { env, has_opponents: opponents.is_some() })
    }

    #[staticmethod]
    fn restore(saved: &str, seated: Option<&Opponents>) -> PyResult<Self> {
        let mut env = restore(saved, seated)?;
        env.keep_records();
        Ok(Self { env, has_opponents: seated.is_some() })
    }

    fn set_opponents(&mut self, opponents: &Opponents) -> PyResult<()> {
        self.env.set_opponents(opponents.0.clone()).map_err(from_env)
    }

    #[getter]
    fn config(&self) -> Config {
        Config(*self.env.config())
    }

    fn seated(&self) -> Vec<usize> {
        seated(&self.env)
    }

    /// What each seat that is out was paid for its place.
    fn paid(&self) -> Vec<f32> {
        let position = self.env.position();
        let mut values = vec![0.0; position.rules().players()];
        self.env.config().reward.shares_to_values(position, &mut values);
        let seats = values.into_iter().zip(position.players());
        seats.map(|(value, player)| if player.is_in() { 0.0 } else { value }).collect()
    }

    fn reshuffle(&mut self, seed: u64) {
        self.env = self.env.fork(seed);
    }

    fn record(&self) -> Option<Record> {
        record(self.env.record())
    }

    fn save(&self) -> PyResult<String> {
        save(&self.env)
    }

    fn reset(&mut self, py: Python, seed: Option<u64>, start: Option<&Record>) -> PyResult<()> {
        let first = self.run(py, |env| match start {
            Some(start) => env.reset_after(&start.0, seed),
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

    fn position(&self) -> Position {
        Position(self.env.position().clone())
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
    let mut tasks: Vec<_> =
        envs.iter_mut().map(|(row, env)| (&mut env.env, action(*row))).collect();
    let step_all = || {
        let each = tasks.len().div_ceil(rayon::current_num_threads()).max(1);
        tasks.par_chunks_mut(each).map(step_together).collect()
    };
    // Its number would be that within a thread's part.
    let steps: Result<Vec<Vec<Step>>, _> = threads.run(py, step_all)?;
    let steps = steps.map_err(|error| match error {
        EnvError::InEnv { cause, .. } => from_env(*cause),
        other => from_env(other),
    })?;
    let (mut observations, mut masks) = (observations.as_array_mut(), masks.as_array_mut());
    let write = |(step, &(row, _)): (Step, &(usize, _))| {
        observations.row_mut(row).assign(&step.observation);
        masks.row_mut(row).assign(&step.mask);
        (step.rewards[step.seat.index()], step.terminated, step.truncated)
    };
    Ok(steps.into_iter().flatten().zip(&envs).map(write).collect())
}
