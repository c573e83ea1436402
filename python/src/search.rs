//! Our search on a network that Python runs.

use std::sync::Arc;

use numpy::ndarray::{Array1, Array2};
use numpy::{IntoPyArray, PyReadonlyArray2};
use peace_agents::Budget;
use peace_agents::search::{self, Settings};
use peace_env::{Decision, Interrupt, Rng, Status};
use peace_models::{Evaluator, EvaluatorError, ObservationEvaluator};
use pyo3::prelude::*;

use crate::agent::Agent;
use crate::config::word;
use crate::errors::{from_agent, invalid};
use crate::interruptible::listening;
use crate::position::Position;
use crate::threads::on_caller;

#[pyclass(frozen, module = "peace_rl._native")]
pub(crate) struct Search {
    evaluator: Arc<dyn Evaluator>,
    budget: Budget,
}

#[pymethods]
impl Search {
    /// `function` takes observations and masks, and gives two matrices of float32.
    #[new]
    fn new(function: Py<PyAny>, view: &str, sims: u32, batch: usize) -> PyResult<Self> {
        let function = Arc::new(function);
        let network = move |observations: Array2<f32>, masks: Array2<bool>| {
            let function = function.clone();
            let answers = on_caller(move |py| {
                let arguments = (observations.into_pyarray(py), masks.into_pyarray(py));
                let answer = function.call1(py, arguments)?;
                let (logits, values): (PyReadonlyArray2<f32>, PyReadonlyArray2<f32>) =
                    answer.extract(py)?;
                Ok((logits.as_array().to_owned(), values.as_array().to_owned()))
            });
            answers.map_err(EvaluatorError::from)
        };
        let evaluator = ObservationEvaluator::new(word("view", view)?, batch, network);
        Ok(Self { evaluator: Arc::new(evaluator), budget: Budget::Sims(sims) })
    }

    fn agent(&self, name: String) -> Agent {
        let search = peace_agents::Search::with_evaluator(self.evaluator.clone(), self.budget);
        Agent::without_spec(name, Arc::new(search))
    }

    /// For each position: the chosen action, the policy by action, and the values from the mover on.
    fn run<'py>(
        &self,
        py: Python<'py>,
        positions: Vec<PyRef<Position>>,
        self_play: bool,
        seed: u64,
    ) -> PyResult<impl IntoPyObject<'py> + use<'py>> {
        let positions: Vec<_> = positions.iter().map(|position| &position.0).collect();
        let rules = positions.first().ok_or_else(|| invalid("there is no position"))?.rules();
        for (row, position) in positions.iter().enumerate() {
            if position.rules().players() != rules.players() {
                return Err(invalid(format_args!("position {row} is at a table of another size")));
            } else if !matches!(position.status(), Status::Move(_)) {
                return Err(invalid(format_args!("position {row} is not waiting for a move")));
            }
        }
        let settings = if self_play { Settings::for_self_play } else { Settings::new }(self.budget);
        let results = py.detach(|| {
            let stream = |row| Rng::stream(seed, &[row as u64]);
            let mut streams: Vec<_> = (0..positions.len()).map(stream).collect();
            listening(Interrupt::default(), |interrupt| {
                let decide =
                    |(&position, rng)| Decision::new(position, rng).with_interrupt(interrupt);
                let mut decisions: Vec<_> =
                    positions.iter().zip(&mut streams).map(decide).collect();
                search::run(&*self.evaluator, &settings, &mut decisions)
            })
        })?;
        let results = results.map_err(|cause| {
            let message = format!("the search failed: {cause}");
            from_agent(cause, message)
        })?;

        let mut actions = Array1::<i64>::zeros(positions.len());
        let mut policy = Array2::<f32>::zeros((positions.len(), rules.actions()));
        let mut values = Array2::<f32>::zeros((positions.len(), rules.players()));
        for (row, (position, result)) in positions.iter().zip(results).enumerate() {
            for (&mv, share) in result.moves.iter().zip(&result.policy) {
                let each = share / position.actions_like(mv).count() as f32;
                position.actions_like(mv).for_each(|action| policy[[row, action]] = each);
            }
            let chosen = result.moves[result.chosen.expect("the position waits for a move")];
            actions[row] = chosen.to_action(position.turn(), rules).expect("it is legal") as i64;
            let by_seat = result.mean_win_chances();
            let from_mover = rules.seats_from(position.turn()).map(|seat| by_seat[seat.index()]);
            values.row_mut(row).assign(&Array1::from_iter(from_mover));
        }
        Ok((actions.into_pyarray(py), policy.into_pyarray(py), values.into_pyarray(py)))
    }
}
