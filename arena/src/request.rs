//! What a user asks to have played.

use std::sync::Arc;

use peace_agents::{AgentSpec, SpecError};
use peace_env::{Agent, Rules};
use peace_models::Model;

use crate::{Cancel, Sprt};

/// Who meets whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One agent in every seat.
    Simulation,
    /// The first agent against a table of the others.
    Evaluation,
    /// One agent against a table of each baseline in turn.
    Gauntlet,
    /// All agents at mixed tables, and then each against a table of each other.
    Tournament,
}

/// Whether an evaluation or a gauntlet also gives luck-adjusted results.
#[derive(Clone, Debug)]
pub enum Luck {
    /// By the shipped model, at up to 12 players.
    Auto,
    /// Not at all.
    Off,
    /// By this model, at any table.
    By(Arc<Model>),
}

/// A match as a user asks for it. A [`Schedule`](crate::Schedule) settles what is left open.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// Who meets whom.
    pub format: Format,
    /// The options in force.
    pub rules: Rules,
    /// Those who play.
    pub agents: Vec<Arc<dyn Agent>>,
    /// The cards, the seating and the agents' random streams follow from it.
    pub seed: u64,
    /// The games at each table, or at a tournament's mixed tables.
    pub games: Option<u64>,
    /// In a tournament, the games of each agent against a table of each other; 0 for none.
    pub matrix_games: Option<u64>,
    /// In a tournament, the index of the agent that is rated 0. Without one, [`Request::ANCHOR`]
    /// joins.
    pub anchor: Option<usize>,
    /// Stops an evaluation as soon as it has a verdict.
    pub sprt: Option<Sprt>,
    /// Whether to measure luck.
    pub luck: Luck,
    /// How many of each agent's costliest moves to list.
    pub costliest: Option<usize>,
    /// See [`Match::with_batch`](crate::Match::with_batch).
    pub batch: Option<usize>,
    /// Stops the games.
    pub cancel: Cancel,
    /// Whether few agents should play at a time, because their models are not all in memory.
    pub(crate) loads_on_demand: bool,
    /// Stands in for the shipped model, in a match that an earlier release began.
    pub(crate) shipped: Option<Arc<Model>>,
}

impl Request {
    /// The spec of the agent that ratings are anchored on.
    pub const ANCHOR: &str = "greedy";

    /// The most games of one agent against a table of another in a tournament.
    pub const MAX_MATRIX_GAMES: u64 = 1_000_000_000;

    /// The seed is 0, and all else is left to the defaults.
    pub fn new(format: Format, rules: Rules, agents: Vec<Arc<dyn Agent>>) -> Self {
        Self {
            format,
            rules,
            agents,
            seed: 0,
            games: None,
            matrix_games: None,
            anchor: None,
            sprt: None,
            luck: Luck::Auto,
            costliest: None,
            batch: None,
            cancel: Cancel::default(),
            loads_on_demand: false,
            shipped: None,
        }
    }

    pub(crate) fn shipped(&self) -> Arc<Model> {
        self.shipped.clone().unwrap_or_else(Model::shipped)
    }

    /// Puts `model` wherever the shipped one would play or judge.
    pub(crate) fn replace_shipped(&mut self, model: Arc<Model>) -> Result<(), SpecError> {
        let today = Model::shipped();
        for agent in &mut self.agents {
            if agent.model_hash().as_deref() == Some(today.hash())
                && let Ok(spec) = agent.name().parse::<AgentSpec>()
            {
                *agent = spec.build_with_shipped(model.clone())?;
            }
        }
        if matches!(&self.luck, Luck::By(judge) if judge.hash() == today.hash()) {
            self.luck = Luck::By(model.clone());
        }
        self.shipped = Some(model);
        Ok(())
    }
}
