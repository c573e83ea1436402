//! Many games with the same agent in every seat.

use std::convert::Infallible;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use peace_env::{Agent, Interrupt, Record, Rules};
use serde::{Deserialize, Serialize};

use crate::deal::write_record;
use crate::lockstep::{GAMES_AT_ONCE, LiveGame, play_out};
use crate::pipeline::{TaskSize, in_order};
use crate::stats::{Moments, add_each, shares};
use crate::{ArenaError, Cancel, Forfeit};

/// One agent in every seat, with a new deal for each game.
#[derive(Clone, Debug)]
pub struct Simulation {
    rules: Rules,
    agent: Arc<dyn Agent>,
    seed: u64,
    keeps_records: bool,
    cancel: Cancel,
}

/// The sums of some games of one [`Simulation`]. The order of merging changes nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SimulationTally {
    turns: Moments,
    wins_by_seat: Vec<u64>,
    faults: u64,
    forfeits: Vec<Forfeit>,
}

/// What a [`Simulation`] showed, with 95% intervals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SimulationSummary {
    /// The number of games.
    pub games: u64,
    /// The mean number of moves in a game.
    pub mean_turns: f64,
    /// Its interval.
    pub mean_turns_ci95: [f64; 2],
    /// The share of games that each seat won.
    pub seat_win_rates: Vec<f64>,
    /// Their intervals.
    pub seat_ci95: Vec<[f64; 2]>,
    /// How often a bot forfeited.
    pub faults: u64,
}

impl Simulation {
    /// `agent` in every seat. The seed is 0.
    pub fn new(rules: Rules, agent: Arc<dyn Agent>) -> Self {
        Self { rules, agent, seed: 0, keeps_records: false, cancel: Cancel::default() }
    }

    /// Sets the seed, from which the cards and the agent's random streams follow.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Has [`Simulation::run`] hand over the games' records.
    pub fn with_records(self, keeps_records: bool) -> Self {
        Self { keeps_records, ..self }
    }

    /// Lets `cancel` stop the games, which then end with [`ArenaError::Cancelled`].
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// Plays the games with these numbers and adds them up.
    pub fn tally(&self, games: Range<u64>) -> Result<SimulationTally, ArenaError> {
        let mut total = SimulationTally::new(self.rules);
        self.run(games, |tally, _| {
            total.merge(tally);
            ControlFlow::<Infallible>::Continue(())
        })?;
        Ok(total)
    }

    /// Like [`Match::run`](crate::Match::run). `take` gets the tally of the next few games, and
    /// their records as JSON Lines: writing those takes longer than playing, so all threads share it.
    pub fn run<B: Send>(
        &self,
        games: Range<u64>,
        mut take: impl FnMut(&SimulationTally, &[u8]) -> ControlFlow<B> + Send,
    ) -> Result<Option<B>, ArenaError> {
        let names = [self.agent.name()];
        // A larger table's games are longer and have larger records.
        let size = TaskSize::UpTo((4 * GAMES_AT_ONCE / self.rules.players().max(4)) as u64);
        in_order(
            games,
            size,
            &self.cancel,
            |games, interrupt| self.play(games, &names, interrupt),
            |(tally, records)| take(&tally, &records),
        )
    }

    /// The records of the games from number `first` on, before their first move.
    pub(crate) fn openings(self, first: u64) -> impl Iterator<Item = Record> {
        let names = [self.agent.name()];
        (first..).filter_map(move |game| {
            let mut table = self.dealt(game);
            table.keep_record(&names);
            table.record
        })
    }

    fn dealt(&self, game: u64) -> LiveGame {
        LiveGame::new(self.rules, self.seed, game, game, std::iter::repeat(0))
    }

    fn play(
        &self,
        games: Range<u64>,
        names: &[String],
        interrupt: Interrupt,
    ) -> Result<(SimulationTally, Vec<u8>), ArenaError> {
        let mut tables: Vec<LiveGame> = games.map(|game| self.dealt(game)).collect();
        if self.keeps_records || self.agent.uses_history() {
            tables.iter_mut().for_each(|table| table.keep_record(names));
        }
        play_out(&mut tables, std::slice::from_ref(&self.agent), interrupt)?;
        let (mut tally, mut records) = (SimulationTally::new(self.rules), Vec::new());
        for table in &tables {
            tally.add(table);
            if let Some(record) = table.record.as_ref().filter(|_| self.keeps_records) {
                write_record(&mut records, record);
            }
        }
        Ok((tally, records))
    }
}

impl SimulationTally {
    /// No games yet.
    pub fn new(rules: Rules) -> Self {
        let wins_by_seat = vec![0; rules.players()];
        Self { turns: Moments::default(), wins_by_seat, faults: 0, forfeits: Vec::new() }
    }

    fn add(&mut self, table: &LiveGame) {
        self.turns.add(table.turns as f64);
        self.wins_by_seat[table.winner()] += 1;
        self.faults += table.forfeits.len() as u64;
        Forfeit::keep_examples(&mut self.forfeits, &table.forfeits);
    }

    /// Counts the games of `other`, which must be other games of the same simulation.
    pub fn merge(&mut self, other: &Self) {
        self.turns.merge(&other.turns);
        add_each(&mut self.wins_by_seat, &other.wins_by_seat);
        self.faults += other.faults;
        Forfeit::keep_examples(&mut self.forfeits, &other.forfeits);
    }

    /// The number of games counted.
    pub fn games(&self) -> u64 {
        self.wins_by_seat.iter().sum()
    }

    pub(crate) fn seats(&self) -> usize {
        self.wins_by_seat.len()
    }

    /// The number of moves counted.
    pub(crate) fn steps(&self) -> f64 {
        self.turns.whole()[0] as f64
    }

    /// The first three forfeits of each kind.
    pub fn forfeits(&self) -> &[Forfeit] {
        &self.forfeits
    }

    /// The figures. `None` before the first game.
    pub fn summary(&self) -> Option<SimulationSummary> {
        // Lengths vary by about a tenth.
        let guess = (self.turns.sample(1, 0.0)?.mean / 10.0).powi(2);
        let turns = self.turns.sample(1, guess)?;
        let (seat_win_rates, seat_ci95) = shares(&self.wins_by_seat, self.games());
        Some(SimulationSummary {
            games: self.games(),
            mean_turns: turns.mean,
            mean_turns_ci95: turns.interval(),
            seat_win_rates,
            seat_ci95,
            faults: self.faults,
        })
    }
}
