//! Setting up a match and playing its deals.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use peace_env::{Agent, Interrupt, Record, Rules, Seat};
use peace_models::{Evaluator, Model};

use crate::judge::Judge;
use crate::lockstep::{GAMES_AT_ONCE, LiveGame, play_out};
use crate::luck::luck_of_game;
use crate::pipeline::{TaskSize, in_order};
use crate::seating::Seating;
use crate::{ArenaError, Cancel, CostlyMove, DealResult, GameResult, StyleCounts};

/// Agents, rules and a seed: an endless row of deals, each played from every seat.
#[derive(Clone, Debug)]
pub struct Match {
    rules: Rules,
    agents: Vec<Arc<dyn Agent>>,
    seating: Seating,
    seed: u64,
    keeps_records: bool,
    luck: Option<Arc<dyn Evaluator>>,
    costly_moves: Option<(Arc<dyn Evaluator>, usize)>,
    batch: Option<usize>,
    cancel: Cancel,
}

impl Match {
    /// The most games in a match.
    pub const MAX_GAMES: u64 = 1_000_000_000_000;

    /// The most agents in a match.
    pub const MAX_AGENTS: usize = 1000;

    /// `agent` against `opponent` in every other seat. The seed is 0.
    pub fn new(rules: Rules, agent: Arc<dyn Agent>, opponent: Arc<dyn Agent>) -> Self {
        Self::of(rules, vec![agent, opponent], Seating::FirstAgainstRest)
    }

    /// `agent` against a mix. The other seats are shared among `opponents` as evenly as they can
    /// be, in a new order for each deal.
    pub fn against_mix(
        rules: Rules,
        agent: Arc<dyn Agent>,
        opponents: Vec<Arc<dyn Agent>>,
    ) -> Result<Self, ArenaError> {
        Self::of(rules, [vec![agent], opponents].concat(), Seating::FirstAgainstRest).checked()
    }

    /// Any number of agents at mixed tables. Over each run of as many deals as there are agents,
    /// counted from the first, every agent gets the same number of seats.
    pub fn tournament(rules: Rules, agents: Vec<Arc<dyn Agent>>) -> Result<Self, ArenaError> {
        Self::of(rules, agents, Seating::Balanced).checked()
    }

    fn of(rules: Rules, agents: Vec<Arc<dyn Agent>>, seating: Seating) -> Self {
        let cancel = Cancel::default();
        Self {
            rules,
            agents,
            seating,
            seed: 0,
            keeps_records: false,
            luck: None,
            costly_moves: None,
            batch: None,
            cancel,
        }
    }

    fn checked(self) -> Result<Self, ArenaError> {
        match self.agents.len() {
            2..=Self::MAX_AGENTS => Ok(self),
            count => Err(ArenaError::Invalid(format!(
                "a match takes 2 to {} agents, not {count}",
                Self::MAX_AGENTS
            ))),
        }
    }

    /// Sets the seed, from which the cards, the seating and the agents' random streams follow.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Keeps each game's record in its result.
    pub fn with_records(self, keeps_records: bool) -> Self {
        Self { keeps_records, ..self }
    }

    /// Measures the luck of every card by `model`, for [`luck_adjusted`](crate::Evaluation::luck_adjusted).
    ///
    /// It takes several hundred evaluations a game, and changes no game.
    pub fn with_luck(self, model: Arc<Model>) -> Self {
        self.with_luck_by(model)
    }

    /// Like [`Match::with_luck`], with any network.
    pub fn with_luck_by(self, evaluator: Arc<dyn Evaluator>) -> Self {
        Self { luck: Some(evaluator), ..self }
    }

    /// Has `model` judge every move, and a [`Tally`](crate::Tally) keep each agent's `count` costliest.
    pub fn with_costly_moves(self, model: Arc<Model>, count: usize) -> Self {
        self.with_costly_moves_by(model, count)
    }

    /// Like [`Match::with_costly_moves`], with any network.
    pub fn with_costly_moves_by(self, evaluator: Arc<dyn Evaluator>, count: usize) -> Self {
        Self { costly_moves: Some((evaluator, count)), ..self }
    }

    /// Has each thread play this many games at once, rounded up to whole deals. No result changes.
    ///
    /// By default the number grows to 128 while the games are quick. Set it for an agent that has
    /// a large cost for each call of `choose_batch`, such as one on a GPU.
    pub fn with_batch(self, games: usize) -> Self {
        Self { batch: Some(games), ..self }
    }

    /// Lets `cancel` stop the games, which then end with [`ArenaError::Cancelled`].
    pub fn with_cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// The options in force.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The agents in the order given. Results refer to them by index.
    pub fn agents(&self) -> &[Arc<dyn Agent>] {
        &self.agents
    }

    /// The number of deals that it takes to play at least `games` games.
    pub fn deals_for(&self, games: u64) -> u64 {
        games.div_ceil(self.rules.players() as u64)
    }

    /// Plays `deals`, and calls `take` with their results in order, a few at a time.
    ///
    /// Returns the value that `take` broke off with, if it did. `take` runs on the pool's threads,
    /// and must not use the pool itself.
    pub fn run<B: Send>(
        &self,
        deals: Range<u64>,
        take: impl FnMut(Vec<DealResult>) -> ControlFlow<B> + Send,
    ) -> Result<Option<B>, ArenaError> {
        if deals.end > self.deals_for(Self::MAX_GAMES) {
            let reason = format!("a match has at most {} games", Self::MAX_GAMES);
            return Err(ArenaError::Invalid(reason));
        }
        let size = match self.batch {
            Some(games) => TaskSize::Exactly(self.deals_for(games as u64)),
            None => TaskSize::UpTo(self.deals_for(GAMES_AT_ONCE as u64)),
        };
        let names = self.names();
        in_order(
            deals,
            size,
            &self.cancel,
            |deals, interrupt| self.play(deals, &names, interrupt),
            take,
        )
    }

    pub(crate) fn costly_moves_kept(&self) -> usize {
        self.costly_moves.as_ref().map_or(0, |&(_, count)| count)
    }

    pub(crate) fn is_tournament(&self) -> bool {
        matches!(self.seating, Seating::Balanced)
    }

    /// The records of the games from deal `first` on, before their first move.
    pub(crate) fn openings(self, first: u64) -> impl Iterator<Item = Record> {
        let names = self.names();
        (first..).flat_map(move |deal| {
            let mut tables = self.dealt(deal, &self.lineup(deal));
            tables.iter_mut().for_each(|table| table.keep_record(&names));
            tables.into_iter().filter_map(|table| table.record)
        })
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.agents.iter().map(|agent| agent.name()).collect()
    }

    fn lineup(&self, deal: u64) -> Vec<usize> {
        self.seating.lineup(self.agents.len(), self.rules.players(), self.seed, deal)
    }

    /// The games of `deal`. In each, the `lineup` has moved on a seat.
    fn dealt(&self, deal: u64, lineup: &[usize]) -> Vec<LiveGame> {
        let seats = lineup.len();
        let game = |game: usize| {
            let agents = lineup.iter().copied().cycle().skip(seats - game);
            LiveGame::new(self.rules, self.seed, deal, deal * seats as u64 + game as u64, agents)
        };
        (0..seats).map(game).collect()
    }

    fn play(
        &self,
        deals: Range<u64>,
        names: &[String],
        interrupt: Interrupt,
    ) -> Result<Vec<DealResult>, ArenaError> {
        let seats = self.rules.players();
        let lineups: Vec<_> = deals.map(|deal| (deal, self.lineup(deal))).collect();
        let mut tables = Vec::with_capacity(lineups.len() * seats);
        for (deal, lineup) in &lineups {
            let has_history = lineup.iter().any(|&agent| self.agents[agent].uses_history());
            for mut table in self.dealt(*deal, lineup) {
                table.keep_styles();
                if self.keeps_records || self.looks_back() || has_history {
                    table.keep_record(names);
                }
                tables.push(table);
            }
        }
        play_out(&mut tables, &self.agents, interrupt)?;
        let deals = lineups.into_iter().zip(tables.chunks_mut(seats));
        deals
            .map(|((number, lineup), tables)| self.result(number, lineup, tables, interrupt))
            .collect()
    }

    fn result(
        &self,
        number: u64,
        lineup: Vec<usize>,
        tables: &mut [LiveGame],
        interrupt: Interrupt,
    ) -> Result<DealResult, ArenaError> {
        let styles = vec![StyleCounts::default(); lineup.len()];
        let mut deal = DealResult { number, lineup, games: Vec::new(), styles };
        for (game, table) in tables.iter_mut().enumerate() {
            interrupt.check().map_err(|_| ArenaError::Cancelled)?;
            let styles = by_entrant(std::mem::take(&mut table.styles), game);
            deal.styles.iter_mut().zip(&styles).for_each(|(total, style)| total.merge(style));
            let (mut luck, mut costly_moves) = (None, Vec::new());
            if let Some(record) = table.record.as_ref().filter(|_| self.looks_back()) {
                let replay = record.replay()?;
                if let Some(evaluator) = self.luck.as_deref() {
                    let first_entrant = (self.rules, Seat(game as u8));
                    let by_seat = luck_of_game(evaluator, &replay.turns, first_entrant, interrupt)
                        .map_err(ArenaError::of_evaluator)?;
                    luck = Some(by_entrant(by_seat, game));
                }
                if let Some((evaluator, _)) = &self.costly_moves {
                    let judge = Judge { evaluator: &**evaluator, interrupt };
                    let seats = by_entrant(self.rules.seats().collect(), game);
                    let entrants = seats.into_iter().zip(&deal.lineup);
                    for (seat, &agent) in
                        entrants.filter(|(seat, _)| !record.forfeits.contains(seat))
                    {
                        costly_moves.extend(CostlyMove::find(
                            &replay,
                            seat,
                            (agent, table.number),
                            judge,
                        )?);
                    }
                }
            }
            deal.games.push(GameResult {
                places: by_entrant(table.places(), game),
                turns: table.turns,
                luck,
                forfeits: std::mem::take(&mut table.forfeits),
                costly_moves,
                record: table.record.take().filter(|_| self.keeps_records),
            });
        }
        Ok(deal)
    }

    /// Whether finished games are gone through again, which takes their records.
    fn looks_back(&self) -> bool {
        self.luck.is_some() || self.costly_moves.is_some()
    }
}

fn by_entrant<T>(mut by_seat: Vec<T>, game: usize) -> Vec<T> {
    by_seat.rotate_left(game);
    by_seat
}
