//! A position: at a player's turn, in the middle of a move, or at the end.

use numpy::{IntoPyArray, PyArray1};
use peace_agents::endgame::{self, Unsolved};
use peace_env::{Cards, Game, Move, MoveClass, Rng, Seat, Status, View};
use peace_table::sketch::{Sketch, SketchError};
use pyo3::prelude::*;

use crate::config::{Config, word};
use crate::errors::{IllegalActionError, invalid};
use crate::interruptible::listening;
use crate::render;

/// An observation and its mask.
pub(crate) type Seen<'py> = (Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<bool>>);

#[derive(PartialEq, Hash)]
#[pyclass(frozen, eq, hash, module = "peace_rl._native")]
pub(crate) struct Position(pub(crate) peace_env::Position);

/// A class's kind, the seat that it attacks, the rank that decides it, and its actions.
type Class = (&'static str, Option<u8>, Option<String>, Vec<usize>);

pub(crate) fn position_json(position: &peace_env::Position) -> PyResult<String> {
    serde_json::to_string(position).map_err(invalid)
}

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

    /// The first game of `seed`, as an environment deals it.
    #[staticmethod]
    fn deal(config: &Config, seed: u64) -> Self {
        Self(Game::new(config.0.rules, Rng::for_cards(seed, 0)).position().clone())
    }

    fn json(&self) -> PyResult<String> {
        position_json(&self.0)
    }

    fn render(&self) -> String {
        render::table(&self.0, View::Counted)
    }

    #[getter]
    fn turn(&self) -> u8 {
        self.0.turn().0
    }

    #[getter]
    fn status(&self) -> &'static str {
        match self.0.status() {
            Status::Move(_) => "move",
            Status::Card(_) => "card",
            Status::Over(_) => "over",
        }
    }

    fn places(&self) -> Vec<Option<usize>> {
        let so_far = || self.0.players().iter().map(|player| player.place()).collect();
        self.0.places().map_or_else(so_far, |all| all.into_iter().map(Some).collect())
    }

    /// Each seat's zone and deck; the size of the main pile; the casualties.
    fn cards(&self) -> (Vec<(String, String)>, usize, String) {
        let seats = self.0.players().iter();
        let seats = seats.map(|player| (player.zone().to_string(), player.deck().to_string()));
        (seats.collect(), self.0.main_pile(), self.0.casualties().to_string())
    }

    fn classes(&self) -> Vec<Class> {
        let mut classes = Vec::new();
        self.0.for_each_class(|class, mv| {
            let (kind, target) = match class {
                MoveClass::Win(seat, rank) => ("win", Some((seat, rank))),
                MoveClass::Tie(seat, rank) => ("tie", Some((seat, rank))),
                MoveClass::Loss(seat, rank) => ("loss", Some((seat, rank))),
                MoveClass::Blind(seat, rank) => ("blind", Some((seat, rank))),
                MoveClass::Flip => ("flip", None),
                _ => ("pass", None),
            };
            let (seat, rank) = target.map(|(seat, rank)| (seat.0, rank.to_string())).unzip();
            classes.push((kind, seat, rank, self.0.actions_like(mv).collect()));
        });
        classes
    }

    fn chance_outcomes(&self) -> Vec<(String, f64)> {
        let odds = self.0.possible_cards().into_iter().flat_map(|cards| cards.odds());
        odds.map(|(card, chance)| (card.to_string(), chance)).collect()
    }

    fn begin(&self, action: i64) -> PyResult<Self> {
        let mv = legal_move(&self.0, action).map_err(IllegalActionError::new_err)?;
        let mut next = self.0.clone();
        next.begin(mv, |_| {}).map_err(invalid)?;
        Ok(Self(next))
    }

    fn reveal(&self, card: &str) -> PyResult<Self> {
        let (mut next, cards) = (self.0.clone(), card.parse::<Cards>().map_err(invalid)?);
        let &[card] = &*cards else {
            return Err(invalid(format_args!("{card:?} is not one card")));
        };
        next.reveal(card, |_| {}).map_err(invalid)?;
        Ok(Self(next))
    }

    /// `None` if that takes more than `nodes`.
    fn solve(&self, py: Python, nodes: u64) -> PyResult<Option<Vec<(String, f64)>>> {
        let solve =
            |interrupt: peace_env::Interrupt| endgame::solve_crowded(&self.0, nodes, interrupt);
        match py.detach(|| listening(Default::default(), solve))? {
            Ok(moves) => {
                Ok(Some(moves.iter().map(|it| (it.mv.to_string(), it.win_probability)).collect()))
            }
            Err(Unsolved::TooLarge) => Ok(None),
            Err(cause) => Err(invalid(cause)),
        }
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
