//! A game in which every card, those of the deal too, is a chance node: OpenSpiel's state.

use numpy::{IntoPyArray, PyArray1};
use peace_env::{Card, EnvConfig, Position, Rank, Seat, SeatSetup, Setup, Status, Zone};
use pyo3::prelude::*;

use crate::config::Config;
use crate::env::position_json;
use crate::errors::{IllegalActionError, invalid};
use crate::position::legal_move;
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
    /// `None` until those are dealt.
    position: Option<Position>,
}

impl State {
    fn dealt(&self) -> impl Iterator<Item = Rank> {
        let deal = self.history.iter().take(2 * self.config.rules.players());
        deal.map(|&index| Rank::ALL[usize::from(index)])
    }

    fn undealt(&self, rank: Rank) -> usize {
        4 * self.config.rules.decks() - self.dealt().filter(|&card| card == rank).count()
    }

    fn opening(&self) -> Position {
        let (rules, cards): (_, Vec<_>) = (self.config.rules, self.dealt().collect());
        let seat = |&[a, b]: &[Rank; 2]| {
            SeatSetup::new(Zone([Card::FaceUp(a), Card::FaceUp(b), Card::FaceDown]))
        };
        let mut setup = Setup::default();
        setup.rules = rules;
        setup.main = 52 * rules.decks() - 3 * rules.players();
        setup.seats = cards.as_chunks().0.iter().map(seat).collect();
        Position::try_from(&setup).expect("each card was dealt from those left")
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
            None => match rank()? {
                rank if self.undealt(rank) == 0 => Err(format!("no {rank} is left to deal")),
                _ => Ok(()),
            },
        }
    }
}

#[pymethods]
impl State {
    #[new]
    fn new(config: &Config) -> Self {
        Self { config: config.0, history: Vec::new(), position: None }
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
        let Some(position) = &self.position else {
            let cards = (52 * self.config.rules.decks() - self.history.len()) as f64;
            let odds = Rank::ALL.map(|rank| (rank.index(), self.undealt(rank) as f64 / cards));
            return odds.into_iter().filter(|&(_, chance)| chance > 0.0).collect();
        };
        let odds = position.possible_cards().into_iter().flat_map(|cards| cards.odds());
        odds.map(|(rank, chance)| (rank.index(), chance)).collect()
    }

    fn apply(&mut self, action: i64) -> PyResult<()> {
        self.advance(action).map_err(IllegalActionError::new_err)?;
        self.history.push(action as u16);
        if self.history.len() == 2 * self.config.rules.players() {
            self.position = Some(self.opening());
        }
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
    fn observation<'py>(&self, py: Python<'py>, seat: u8) -> Option<Bound<'py, PyArray1<f32>>> {
        let observation = self.position.as_ref()?.observation(Seat(seat), self.config.view)?;
        Some(observation.into_pyarray(py))
    }

    fn position_json(&self) -> PyResult<String> {
        position_json(self.position.as_ref().ok_or_else(|| invalid("the deal is not finished"))?)
    }

    fn __str__(&self) -> String {
        match &self.position {
            Some(position) => render::table(position),
            None => self.dealt().fold("dealing:".into(), |text, card| format!("{text} {card}")),
        }
    }
}
