//! A position at a player's turn.

use numpy::{IntoPyArray, PyArray1};
use peace_env::{Move, Seat, View};
use peace_table::sketch::{Sketch, SketchError};
use pyo3::prelude::*;

use crate::config::word;
use crate::errors::{IllegalActionError, invalid};

/// An observation and its mask.
pub(crate) type Seen<'py> = (Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<bool>>);

#[pyclass(frozen, module = "peace_rl._native")]
pub(crate) struct Position(pub(crate) peace_env::Position);

pub(crate) fn refused(cause: SketchError) -> PyErr {
    invalid(format_args!("the position is refused: {cause}"))
}

pub(crate) fn out_of_range(action: i64, actions: usize) -> String {
    format!("action {action} is out of range: this table has {actions} actions, numbered from 0")
}

/// What `action` means for the seat to move, legal or not.
pub(crate) fn meaning(position: &peace_env::Position, action: i64) -> Result<Move, String> {
    let rules = position.rules();
    let number = usize::try_from(action).ok();
    number
        .and_then(|number| Move::from_action(number, position.turn(), rules))
        .ok_or_else(|| out_of_range(action, rules.actions()))
}

pub(crate) fn legal_move(position: &peace_env::Position, action: i64) -> Result<Move, String> {
    let mv = meaning(position, action)?;
    position.check(mv).map_err(|cause| format!("action {action} ({mv}) is illegal: {cause}"))?;
    Ok(mv)
}

/// Only the seat to move has legal actions.
pub(crate) fn observe<'py>(
    py: Python<'py>,
    position: &peace_env::Position,
    seat: Seat,
    view: View,
) -> PyResult<Seen<'py>> {
    let observation = position
        .observation(seat, view)
        .ok_or_else(|| invalid(format_args!("there is no seat {seat} at this table")))?;
    let mask = position.action_mask().mapv_into(|legal| legal && seat == position.turn());
    Ok((observation.into_pyarray(py), mask.into_pyarray(py)))
}

#[pymethods]
impl Position {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        // Whole positions in JSON come by the million, and have nothing to infer.
        let position = serde_json::from_str(text).or_else(|_| Sketch::parse(text)?.to_position());
        position.map(Self).map_err(refused)
    }

    fn observe<'py>(&self, py: Python<'py>, view: &str, seat: Option<u8>) -> PyResult<Seen<'py>> {
        observe(py, &self.0, seat.map_or(self.0.turn(), Seat), word("view", view)?)
    }

    fn legal_moves(&self) -> Vec<String> {
        self.0.legal_moves().iter().map(|mv| mv.to_string()).collect()
    }

    fn action_to_move(&self, action: i64) -> PyResult<String> {
        meaning(&self.0, action).map(|mv| mv.to_string()).map_err(IllegalActionError::new_err)
    }

    fn move_to_action(&self, text: &str) -> PyResult<usize> {
        let (mv, mover): (Move, _) = (text.parse().map_err(invalid)?, self.0.turn());
        mv.to_action(mover, self.0.rules()).ok_or_else(|| {
            IllegalActionError::new_err(format!("{mv} attacks no opponent of seat {mover}"))
        })
    }
}
