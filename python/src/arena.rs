//! Matches and tournaments, in pieces that any machine can play.

use peace_models::Model;
use pyo3::prelude::*;

use crate::agent::Agent;
use crate::config::Config;
use crate::errors::{from_arena, invalid};
use crate::threads::interruptibly;

#[pyclass(frozen, module = "peace_rl._native")]
pub(crate) struct Match(peace_arena::Match);

#[pymethods]
impl Match {
    #[new]
    fn new(
        config: &Config,
        agents: Vec<PyRef<Agent>>,
        tournament: bool,
        seed: u64,
        luck: bool,
        batch: Option<usize>,
    ) -> PyResult<Self> {
        let rules = config.0.rules;
        let agents: Vec<_> = agents.iter().map(|agent| agent.agent.clone()).collect();
        let contest = match agents.split_first() {
            Some((first, rest)) if !tournament => {
                peace_arena::Match::against_mix(rules, first.clone(), rest.to_vec())
            }
            _ => peace_arena::Match::tournament(rules, agents),
        };
        let mut contest = contest.map_err(from_arena)?.with_seed(seed);
        if luck {
            contest = contest.with_luck(Model::shipped());
        }
        if let Some(games) = batch {
            contest = contest.with_batch(games);
        }
        Ok(Self(contest))
    }

    /// Plays the deals from `first` up to `end`. 0 threads means one for each core.
    fn play(&self, py: Python, first: u64, end: u64, threads: usize) -> PyResult<Tally> {
        let contest = self.0.clone();
        interruptibly(py, threads, move || contest.tally(first..end))?
            .map(Tally)
            .map_err(from_arena)
    }
}

#[pyclass(module = "peace_rl._native")]
pub(crate) struct Tally(peace_arena::Tally);

#[pymethods]
impl Tally {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        serde_json::from_str(json).map(Self).map_err(invalid)
    }

    fn __getnewargs__(&self) -> PyResult<(String,)> {
        Ok((serde_json::to_string(&self.0).map_err(invalid)?,))
    }

    fn merge(&mut self, other: &Self) {
        self.0.merge(&other.0);
    }

    #[getter]
    fn games(&self) -> u64 {
        self.0.games()
    }

    #[getter]
    fn faults(&self) -> Vec<u64> {
        self.0.faults()
    }

    fn evaluation_json(&self) -> PyResult<String> {
        serde_json::to_string(&self.0.evaluation()).map_err(invalid)
    }

    fn ratings_json(&self, py: Python, anchor: usize) -> PyResult<String> {
        serde_json::to_string(&py.detach(|| self.0.ratings(anchor))).map_err(invalid)
    }
}
