//! Matches and tournaments, whole or in parts that any machine can play.

use std::path::PathBuf;
use std::sync::Arc;

use peace_agents::bot::ExecBot;
use peace_arena::{
    ArenaError, Cancel, Ending, Field, Files, Format, Luck, OverSeeds, Request, Run,
};
use peace_models::Model;
use pyo3::prelude::*;
use pyo3::types::PyIterator;
use serde::Serialize;

use crate::agent::Agent;
use crate::config::Config;
use crate::errors::{from_arena, invalid};
use crate::threads::{interruptibly, on_caller};

#[derive(FromPyObject)]
enum Entry<'py> {
    Started(PyRef<'py, Agent>),
    /// Of a model file, which the arena loads when it needs it.
    Spec(String),
}

/// Its methods give JSON. Once one is interrupted, it plays no more.
#[pyclass(frozen, module = "peace_rl._native")]
pub(crate) struct Schedule {
    schedule: peace_arena::Schedule,
    cancel: Cancel,
}

#[pymethods]
impl Schedule {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "Python passes them by name")]
    fn new(
        py: Python,
        config: &Config,
        entries: Vec<Entry>,
        tournament: bool,
        seed: u64,
        games: Option<u64>,
        matrix_games: Option<u64>,
        luck: bool,
        batch: Option<usize>,
    ) -> PyResult<Self> {
        let specs = entries.iter().filter_map(|entry| match entry {
            Entry::Spec(spec) => Some(spec.parse().map_err(invalid)),
            Entry::Started(_) => None,
        });
        let field = Field::from(specs.collect::<PyResult<Vec<_>>>()?);
        let rules = config.0.rules;
        let start = move || field.request(rules, ExecBot::DEFAULT_TIME_LIMIT);
        let mut request = interruptibly(py, 1, start)?.map_err(invalid)?;
        for (index, entry) in entries.iter().enumerate() {
            let Entry::Started(started) = entry else { continue };
            request.agents.insert(index, started.agent.clone());
            let is_anchor =
                started.spec.as_ref().is_some_and(|it| it.to_string() == Request::ANCHOR);
            request.anchor = request.anchor.or(is_anchor.then_some(index));
        }
        request.format = if tournament { Format::Tournament } else { Format::Evaluation };
        request.luck = if luck { Luck::By(Model::shipped()) } else { Luck::Off };
        (request.games, request.matrix_games) = (games, matrix_games);
        (request.seed, request.batch) = (seed, batch);
        let cancel = request.cancel.clone();
        Ok(Self { schedule: peace_arena::Schedule::new(request).map_err(from_arena)?, cancel })
    }

    #[getter]
    fn deals(&self) -> u64 {
        self.schedule.deals()
    }

    fn provenance(&self) -> PyResult<String> {
        serde_json::to_string(&self.schedule.provenance()).map_err(invalid)
    }

    /// 0 threads means one for each core.
    fn play(&self, py: Python, threads: usize, record: Option<PathBuf>) -> PyResult<String> {
        let mut files = Files::default();
        files.record = record;
        self.run(py, threads, |schedule| {
            let Ending { results, error, .. } = Run::open(files)?.play(schedule, |_| {})?;
            error.map_or(Ok(results), Err)
        })
    }

    fn play_part(&self, py: Python, first: u64, end: u64) -> PyResult<String> {
        self.run(py, 1, move |schedule| schedule.play_part(first..end))
    }

    /// The results of all the `parts`, each of which is dropped once it is counted.
    fn join(&self, py: Python, parts: Py<PyIterator>) -> PyResult<String> {
        let (schedule, parts) = (self.schedule.clone(), Arc::new(parts));
        let next = move || {
            let parts = parts.clone();
            let text = on_caller(move |py| {
                parts.bind(py).clone().next().map(|part| part?.extract::<String>()).transpose()
            })?;
            text.map(|text| serde_json::from_str(&text).map_err(invalid)).transpose()
        };
        interruptibly(py, 1, move || {
            let mut raised = Ok(());
            let parts = std::iter::from_fn(|| next().map_err(|error| raised = Err(error)).ok()?);
            let results = schedule.join(parts);
            raised.and_then(|()| serde_json::to_string(&results).map_err(invalid))
        })?
    }
}

impl Schedule {
    fn run<T: Serialize>(
        &self,
        py: Python,
        threads: usize,
        games: impl FnOnce(&peace_arena::Schedule) -> Result<T, ArenaError> + Send + 'static,
    ) -> PyResult<String> {
        let schedule = self.schedule.clone();
        let work =
            move || serde_json::to_string(&games(&schedule).map_err(from_arena)?).map_err(invalid);
        interruptibly(py, threads, work).inspect_err(|_| self.cancel.cancel())?
    }
}

/// The mean of `runs`, less that of `others` if there are any, and its interval.
#[pyfunction]
pub(crate) fn over_seeds(
    runs: Vec<f64>,
    others: Vec<f64>,
    games: u64,
) -> PyResult<(f64, Option<[f64; 2]>)> {
    let found =
        OverSeeds::difference(&runs, &others, games).or_else(|| OverSeeds::mean(&runs, games));
    found.map(|found| (found.mean, found.ci95)).ok_or_else(|| invalid("there are no runs"))
}
