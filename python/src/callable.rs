//! A Python function as an agent.

use std::sync::Arc;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyReadonlyArray1};
use peace_env::{Agent, AgentError, Decision, History, Layout, Move, Position, Rng, View};
use pyo3::prelude::*;

use crate::errors::{IllegalActionError, all_failed};
use crate::position::legal_move;
use crate::record::Record;
use crate::threads::on_caller;

pub(crate) struct Callable {
    pub(crate) name: String,
    pub(crate) view: View,
    pub(crate) uses_history: bool,
    /// From `(observations, masks, records)` to an int64 array with an action for each row.
    pub(crate) function: Arc<Py<PyAny>>,
}

impl Callable {
    /// The decisions must share their rules, and there must be at least one.
    fn moves(&self, decisions: &[Decision]) -> PyResult<Vec<Move>> {
        let rules = decisions[0].position.rules();
        let layout = Layout::new(rules, self.view);
        let mut observations = Array2::default((decisions.len(), layout.features()));
        let mut masks = Array2::default((decisions.len(), rules.actions()));
        let rows = observations.rows_mut().into_iter().zip(masks.rows_mut());
        for (decision, (observation, mask)) in decisions.iter().zip(rows) {
            let (observation, mask) =
                observation.into_slice().zip(mask.into_slice()).expect("they are rows");
            layout.write_for_mover(decision.position, observation, mask);
        }
        let record =
            |Decision { position, history, .. }: &Decision| {
                Record(history.map_or_else(
                    || peace_env::Record::new(position, Vec::new()),
                    History::to_record,
                ))
            };
        let records: Vec<_> = decisions.iter().filter(|_| self.uses_history).map(record).collect();
        let function = self.function.clone();
        let actions = on_caller(move |py| {
            let arguments = (observations.into_pyarray(py), masks.into_pyarray(py), records);
            let answer = function.call1(py, arguments)?;
            Ok(answer.extract::<PyReadonlyArray1<i64>>(py)?.as_array().to_vec())
        })?;
        let checked = |(row, (decision, action)): (usize, (&Decision, i64))| {
            legal_move(decision.position, action).map_err(|cause| {
                IllegalActionError::new_err(format!("{}, in row {row}: {cause}", self.name))
            })
        };
        decisions.iter().zip(actions).enumerate().map(checked).collect()
    }
}

impl Agent for Callable {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn uses_history(&self) -> bool {
        self.uses_history
    }

    fn choose(&self, position: &Position, rng: &mut Rng) -> Result<Move, AgentError> {
        self.decide(&mut Decision::new(position, rng))
    }

    fn decide(&self, decision: &mut Decision<'_>) -> Result<Move, AgentError> {
        Ok(self.moves(std::slice::from_ref(decision))?[0])
    }

    fn choose_batch(&self, decisions: &mut [Decision<'_>]) -> Vec<Result<Move, AgentError>> {
        if decisions.is_empty() {
            return Vec::new();
        }
        match self.moves(decisions) {
            Ok(moves) => moves.into_iter().map(Ok).collect(),
            Err(raised) => all_failed(raised, decisions.len()),
        }
    }
}
