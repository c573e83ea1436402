//! One game's record, which has been checked against the rules.

use std::hash::{DefaultHasher, Hash, Hasher};

use peace_agents::Budget;
use peace_arena::{Cancel, Reviewer};
use peace_env::{Event, Move, Seat};
use pyo3::prelude::*;
use serde::Serialize;

use crate::errors::{from_arena, invalid};
use crate::model::Model;
use crate::position::Position;
use crate::threads::interruptibly;

const CHECKED: &str = "the record was checked";

#[pyclass(frozen, module = "peace_rl._native")]
pub(crate) struct Record(pub(crate) peace_env::Record);

#[derive(Serialize)]
struct Turn {
    seat: Seat,
    #[serde(rename = "move")]
    mv: Move,
    action: Option<usize>,
    events: Vec<Event>,
}

#[pymethods]
impl Record {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        let refused =
            |cause: &dyn ToString| invalid(format!("the record is refused: {}", cause.to_string()));
        let record: peace_env::Record = serde_json::from_str(text).map_err(|it| refused(&it))?;
        record.play_through(|_, _| {}).map_err(|it| refused(&it))?;
        Ok(Self(record))
    }

    /// Of a game that begins at `position`.
    #[staticmethod]
    fn at(position: &Position) -> PyResult<Self> {
        position.0.to_setup().ok_or_else(|| invalid("a game cannot begin within a move"))?;
        Ok(Self(peace_env::Record::new(&position.0, Vec::new())))
    }

    fn __len__(&self) -> usize {
        self.0.turns.len()
    }

    #[getter]
    fn players(&self) -> usize {
        self.0.rules.players()
    }

    fn json(&self) -> PyResult<String> {
        serde_json::to_string(&self.0).map_err(invalid)
    }

    /// The game as it stood after `turns` turns.
    fn first(&self, turns: usize) -> Self {
        let mut record = self.0.clone();
        if turns < record.turns.len() {
            record.turns.truncate(turns);
            record.places = None;
        }
        Self(record)
    }

    fn end(&self) -> Position {
        Position(self.0.play_through(|_, _| {}).expect(CHECKED))
    }

    fn turns_json(&self) -> PyResult<String> {
        let turns = self.0.replay().expect(CHECKED).turns.into_iter().map(|turn| {
            let (seat, mv) = (turn.before.turn(), turn.mv);
            Turn { seat, mv, action: mv.to_action(seat, self.0.rules), events: turn.events }
        });
        serde_json::to_string(&turns.collect::<Vec<_>>()).map_err(invalid)
    }

    /// Hashes of all the positions in which the seat to move has been to move: without this one,
    /// unless it is the first, and with it.
    fn memory_keys(&self) -> (Option<u64>, u64) {
        let mut hashers = vec![None::<DefaultHasher>; self.0.rules.players()];
        let end = self.0.play_through(|position, _| {
            position.hash(hashers[position.turn().index()].get_or_insert_default());
        });
        let end = end.expect(CHECKED);
        let hasher = &mut hashers[end.turn().index()];
        let before = hasher.as_ref().map(Hasher::finish);
        let hasher = hasher.get_or_insert_default();
        end.hash(hasher);
        (before, hasher.finish())
    }

    /// As JSON, with the budget that was used.
    fn review(
        &self,
        py: Python,
        model: &Model,
        sims: Option<u32>,
        threads: usize,
    ) -> PyResult<(String, String)> {
        model.0.check_values().map_err(invalid)?;
        let (record, cancel) = (self.0.clone(), Cancel::default());
        let budget = sims.map_or_else(|| peace_table::review::budget(&record), Budget::Sims);
        let reviewer =
            Reviewer::new(model.0.clone()).with_budget(budget).with_cancel(cancel.clone());
        let review = interruptibly(py, threads, move || reviewer.review(&record));
        let review = review.inspect_err(|_| cancel.cancel())?.map_err(from_arena)?;
        Ok((serde_json::to_string(&review).map_err(invalid)?, budget.to_string()))
    }
}
