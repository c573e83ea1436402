//! A Python function as an agent.

use std::sync::Arc;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyReadonlyArray1};
use peace_env::{Agent, AgentError, Decision, Layout, Move, Position, Rng, View};
use pyo3::prelude::*;

use crate::errors::IllegalActionError;
use crate::position::legal_move;
use crate::threads::on_caller;

pub(crate) struct Callable {
    pub(crate) name: String,
    pub(crate) view: View,
    /// From `(observations, masks)` to an int64 array with an action for each row.
    pub(crate) function: Arc<Py<PyAny>>,
}

impl Callable {
    /// The positions must share their rules, and there must be at least one.
    fn moves(&self, positions: &[&Position]) -> PyResult<Vec<Move>> {
        let rules = positions[0].rules();
        let features = Layout::new(rules, self.view).features();
        let mut observations = Array2::default((positions.len(), features));
        let mut masks = Array2::default((positions.len(), rules.actions()));
        for (row, position) in positions.iter().enumerate() {
            let seen = position.observation(position.turn(), self.view);
            observations.row_mut(row).assign(&seen.expect("the mover is seated"));
            masks.row_mut(row).assign(&position.action_mask());
        }
        let function = self.function.clone();
        let actions = on_caller(move |py| {
            let answer =
                function.call1(py, (observations.into_pyarray(py), masks.into_pyarray(py)));
            Ok(answer?.extract::<PyReadonlyArray1<i64>>(py)?.as_array().to_vec())
        })?;
        let checked = |(row, (position, action)): (usize, (&&Position, i64))| {
            legal_move(position, action).map_err(|cause| {
                IllegalActionError::new_err(format!("{}, in row {row}: {cause}", self.name))
            })
        };
        positions.iter().zip(actions).enumerate().map(checked).collect()
    }
}

impl Agent for Callable {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn choose(&self, position: &Position, _: &mut Rng) -> Result<Move, AgentError> {
        Ok(self.moves(&[position])?[0])
    }

    fn choose_batch(&self, decisions: &mut [Decision<'_>]) -> Vec<Result<Move, AgentError>> {
        let positions: Vec<_> = decisions.iter().map(|decision| decision.position).collect();
        if positions.is_empty() {
            return Vec::new();
        }
        match self.moves(&positions) {
            Ok(moves) => moves.into_iter().map(Ok).collect(),
            Err(raised) => all_failed(raised, positions.len()),
        }
    }
}

/// The answers to a batch that failed as a whole. The arena reports the first.
pub(crate) fn all_failed(raised: PyErr, count: usize) -> Vec<Result<Move, AgentError>> {
    let others = std::iter::repeat_with(|| Err("its batch failed".into()));
    std::iter::once(Err(raised.into())).chain(others).take(count).collect()
}
