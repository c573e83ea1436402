//! A game in which every card, those of the deal too, is a chance node: OpenSpiel's state.

use numpy::{IntoPyArray, PyArray1};
use peace_env::{Deal, EnvConfig, Pile, Position, Rank, Seat, Status, View};
use pyo3::prelude::*;

use crate::config::{Config, word};
use crate::errors::{IllegalActionError, invalid};
use crate::position::{legal_move, position_json};
use crate::render;

// OpenSpiel's numbers for these players.
const CHANCE: i32 = -1;
const TERMINAL: i32 = -4;

#[pyclass(module = "peace_rl._native")]
#[derive(Clone)]
pub(crate) struct State {
    config: EnvConfig,
    /// Action numbers, and indices of ranks. It starts with each seat's two face-up cards.
    history: Vec<u16>,
    deal: Deal,
    /// `None` until those are dealt.
    position: Option<Position>,
}

impl State {
    fn possible_cards(&self) -> Option<&Pile> {
        self.position.as_ref().map_or(self.deal.possible_cards(), Position::possible_cards)
    }

    fn advance(&mut self, action: i64) -> Result<(), String> {
        let rank = || {
            let rank = usize::try_from(action).ok().and_then(|index| Rank::ALL.get(index));
            rank.copied().ok_or_else(|| format!("chance outcome {action} is no rank"))
        };
        match &mut self.position {
            Some(position) if position.possible_cards().is_some() => {
                position.reveal(rank()?, |_| {}).map_err(|cause| cause.to_string())
            }
            Some(position) => {
                let mv = legal_move(position, action)?;
                position.begin(mv, |_| {}).map_err(|cause| cause.to_string())
            }
            none => {
                let rank = rank()?;
                *none = self.deal.reveal(rank).map_err(|_| format!("no {rank} is left to deal"))?;
                Ok(())
            }
        }
    }
}

#[pymethods]
impl State {
    #[new]
    fn new(config: &Config) -> Self {
        Self {
            config: config.0,
            history: Vec::new(),
            deal: Deal::new(config.0.rules),
            position: None,
        }
    }

    #[staticmethod]
    fn replay(config: &str, history: Vec<i64>) -> PyResult<Self> {
        let mut state = Self::new(&Config(serde_json::from_str(config).map_err(invalid)?));
        history.into_iter().try_for_each(|action| state.apply(action))?;
        Ok(state)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<impl IntoPyObject<'py> + use<'py>> {
        let config = serde_json::to_string(&self.config).map_err(invalid)?;
        Ok((py.get_type::<Self>().getattr("replay")?, (config, self.history.clone())))
    }

    fn __deepcopy__(&self, _memo: &Bound<PyAny>) -> Self {
        self.clone()
    }

    fn player(&self) -> i32 {
        match self.position.as_ref().map(Position::status) {
            Some(Status::Move(seat)) => seat.0.into(),
            Some(Status::Over(_)) => TERMINAL,
            Some(Status::Card(_)) | None => CHANCE,
        }
    }

    fn winner(&self) -> Option<u8> {
        self.position.as_ref().filter(|position| position.is_over()).map(|end| end.turn().0)
    }

    fn legal_actions(&self) -> Vec<usize> {
        let mask = self.position.iter().flat_map(Position::action_mask);
        mask.enumerate().filter_map(|(action, legal)| legal.then_some(action)).collect()
    }

    fn chance_outcomes(&self) -> Vec<(usize, f64)> {
        let odds = self.possible_cards().into_iter().flat_map(|cards| cards.odds());
        odds.map(|(rank, chance)| (rank.index(), chance)).collect()
    }

    fn apply(&mut self, action: i64) -> PyResult<()> {
        self.advance(action).map_err(IllegalActionError::new_err)?;
        self.history.push(action as u16);
        Ok(())
    }

    fn action_name(&self, player: i32, action: usize) -> PyResult<String> {
        let name = match u8::try_from(player) {
            Ok(seat) => peace_env::Move::from_action(action, Seat(seat), self.config.rules)
                .map(|mv| mv.to_string()),
            Err(_) => Rank::ALL.get(action).map(Rank::to_string),
        };
        name.ok_or_else(|| invalid(format_args!("player {player} has no action {action}")))
    }

    /// `None` during the deal.
    fn observation<'py>(
        &self,
        py: Python<'py>,
        seat: u8,
        view: &str,
    ) -> PyResult<Option<Bound<'py, PyArray1<f32>>>> {
        let view = word("view", view)?;
        let observation = self.position.as_ref().and_then(|at| at.observation(Seat(seat), view));
        Ok(observation.map(|values| values.into_pyarray(py)))
    }

    fn position_json(&self) -> PyResult<String> {
        position_json(self.position.as_ref().ok_or_else(|| invalid("the deal is not finished"))?)
    }

    fn text(&self, view: &str) -> PyResult<String> {
        let view: View = word("view", view)?;
        Ok(match &self.position {
            Some(position) => render::table(position, view),
            None => self
                .deal
                .cards()
                .iter()
                .fold("dealing:".into(), |text, card| format!("{text} {card}")),
        })
    }
}
