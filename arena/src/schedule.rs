//! The defaults, the order of the tables, and when each stops.

use std::ops::Range;
use std::sync::Arc;

use peace_agents::AgentSpec;
use peace_models::Model;
use serde::{Deserialize, Serialize};

use crate::report::words::grouped;
use crate::{ArenaError, Format, Luck, Match, Provenance, Request, Simulation, Tally, Verdict};

const GAUNTLET: [&str; 4] = ["random", "greedy", "heuristic", "mcts"];
/// The cost of measuring a game's luck grows with the square of the players.
const LARGEST_TABLE_WITH_LUCK: usize = 12;

/// A [`Request`] with all that it left open settled.
///
/// It is played in *stages*, each a [`Match`]: its tables, and then a tournament's pairs.
#[derive(Clone, Debug)]
pub struct Schedule {
    /// With the agents that have joined.
    pub(crate) request: Request,
    /// For each table. A simulation has a deal for each game.
    table_deals: u64,
    pair_deals: u64,
    luck: Option<Arc<Model>>,
    /// What the user may not expect.
    pub(crate) notes: Vec<String>,
}

/// The sums of some deals of a [`Schedule`], to be sent to where they are [joined](Schedule::join).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part(pub(crate) Vec<(usize, Tally)>);

impl Schedule {
    /// Checks `request` and fills in its defaults.
    pub fn new(mut request: Request) -> Result<Self, ArenaError> {
        let notes = complete_agents(&mut request)?;
        let luck = match (request.format, &request.luck) {
            (Format::Simulation | Format::Tournament, _) | (_, Luck::Off) => None,
            (_, Luck::By(model)) => Some(model.clone()),
            _ => (request.rules.players() <= LARGEST_TABLE_WITH_LUCK).then(|| request.shipped()),
        };
        let usual_games = match request.format {
            _ if request.sprt.is_some() => 1_000_000,
            Format::Gauntlet => 400,
            Format::Tournament => (250 * request.agents.len() as u64).max(1000),
            Format::Simulation | Format::Evaluation => 1000,
        };
        let Request { games, matrix_games, .. } = request;
        check_range("games", games, 1, Match::MAX_GAMES)?;
        check_range("matrix_games", matrix_games, 0, Request::MAX_MATRIX_GAMES)?;
        let mut schedule = Self { request, table_deals: 0, pair_deals: 0, luck, notes };
        let deals = schedule.whole_deals(games, usual_games);
        schedule.table_deals = deals;
        if let Some(share) = (2 * deals).checked_div(schedule.pairs() as u64) {
            let usual_games = (share * schedule.games_a_deal()).max(100);
            let most = if matrix_games.is_some() { u64::MAX } else { deals };
            schedule.pair_deals = schedule.whole_deals(matrix_games, usual_games).min(most);
        }
        Ok(schedule)
    }

    fn whole_deals(&mut self, asked: Option<u64>, usual: u64) -> u64 {
        let (games, seats) = (asked.unwrap_or(usual), self.games_a_deal());
        if asked.is_some() && !games.is_multiple_of(seats) {
            self.notes.push(format!(
                "{} games are rounded up to {}, as each deal is played from all {seats} seats",
                grouped(games),
                grouped(games.next_multiple_of(seats)),
            ));
        }
        games.div_ceil(seats)
    }

    /// What its results will name as being behind them.
    pub fn provenance(&self) -> Provenance {
        let Request { rules, seed, ref agents, .. } = self.request;
        let provenance = Provenance::new(Some(rules), Some(seed))
            .with_agents(agents.iter().map(|agent| &**agent));
        self.judges().fold(provenance, |all, (task, model)| all.with_model(task, model.hash()))
    }

    /// The number of deals in all, unless a sequential test stops earlier.
    pub fn deals(&self) -> u64 {
        self.table_deals * self.tables() as u64 + self.pair_deals * self.pairs() as u64
    }

    /// Plays some of its [deals](Schedule::deals), so that other machines can play the rest.
    pub fn play_part(&self, deals: Range<u64>) -> Result<Part, ArenaError> {
        if self.request.format == Format::Simulation || self.request.sprt.is_some() {
            let reason = "simulations and sequential tests are not played in parts";
            return Err(ArenaError::Invalid(reason.into()));
        }
        let (mut tallies, mut first) = (Vec::new(), 0);
        for stage in 0..self.stages() {
            let end = first + self.deals_of(stage);
            let shared = deals.start.max(first) - first..deals.end.clamp(first, end) - first;
            if !shared.is_empty() {
                tallies.push((stage, self.contest(stage)?.tally(shared)?));
            }
            first = end;
        }
        Ok(Part(tallies))
    }

    /// The models that judge the games, by their task.
    pub(crate) fn judges(&self) -> impl Iterator<Item = (&'static str, Arc<Model>)> {
        let costliest = self.request.costliest.map(|_| ("costliest", self.request.shipped()));
        self.luck.clone().map(|model| ("luck", model)).into_iter().chain(costliest)
    }

    pub(crate) fn games_a_deal(&self) -> u64 {
        match self.request.format {
            Format::Simulation => 1,
            _ => self.request.rules.players() as u64,
        }
    }

    pub(crate) fn tables(&self) -> usize {
        if self.request.format == Format::Gauntlet { GAUNTLET.len() } else { 1 }
    }

    pub(crate) fn pairs(&self) -> usize {
        let agents = self.request.agents.len();
        if self.request.format == Format::Tournament { agents * (agents - 1) } else { 0 }
    }

    pub(crate) fn stages(&self) -> usize {
        self.tables() + self.pairs()
    }

    pub(crate) fn deals_of(&self, stage: usize) -> u64 {
        if stage < self.tables() { self.table_deals } else { self.pair_deals }
    }

    /// The one agent and the table's agent, if `stage` is a pair's.
    pub(crate) fn pair_of(&self, stage: usize) -> Option<[usize; 2]> {
        let (index, others) = (stage.checked_sub(self.tables())?, self.request.agents.len() - 1);
        let (one, other) = (index / others, index % others);
        Some([one, other + usize::from(other >= one)])
    }

    /// The inverse of [`Schedule::pair_of`].
    pub(crate) fn stage_of(&self, [one, table]: [usize; 2]) -> Option<usize> {
        let others = self.request.agents.len() - 1;
        (one != table).then(|| self.tables() + one * others + table - usize::from(table > one))
    }

    pub(crate) fn is_settled(&self, tally: &Tally) -> bool {
        self.request.sprt.is_some_and(|test| test.status(tally).verdict != Verdict::Undecided)
    }

    pub(crate) fn contest(&self, stage: usize) -> Result<Match, ArenaError> {
        let Request { format, rules, ref agents, seed, costliest, batch, .. } = self.request;
        let (agent, pair) = (|index: usize| agents[index].clone(), self.pair_of(stage));
        let mut contest = match (pair, format) {
            (Some([one, table]), _) => Match::new(rules, agent(one), agent(table)),
            (_, Format::Tournament) => Match::tournament(rules, agents.clone())?,
            (_, Format::Gauntlet) => Match::new(rules, agent(0), agent(stage + 1)),
            _ => Match::against_mix(rules, agent(0), agents[1..].to_vec())?,
        };
        if let Some(count) = costliest.filter(|_| pair.is_none()) {
            contest = contest.with_costly_moves(self.request.shipped(), count);
        }
        contest = self.luck.iter().cloned().fold(contest, Match::with_luck);
        let one_deal = (self.request.loads_on_demand && pair.is_none()).then_some(1);
        contest = batch.or(one_deal).into_iter().fold(contest, Match::with_batch);
        Ok(contest.with_seed(seed).with_cancel(self.request.cancel.clone()))
    }

    pub(crate) fn simulation(&self) -> Simulation {
        let Request { rules, ref agents, seed, ref cancel, .. } = self.request;
        Simulation::new(rules, agents[0].clone()).with_seed(seed).with_cancel(cancel.clone())
    }
}

/// Checks that the agents suit the format, and adds those that it brings. Returns notes on that.
fn complete_agents(request: &mut Request) -> Result<Vec<String>, ArenaError> {
    let built_in = |name: &str| name.parse::<AgentSpec>()?.build();
    let mut notes = Vec::new();
    if request.format == Format::Tournament && request.anchor.is_none() {
        notes
            .push(format!("{} takes part too, as the ratings are anchored on it", Request::ANCHOR));
        request.anchor = Some(request.agents.len());
        request.agents.push(built_in(Request::ANCHOR)?);
    }
    let (count, most) = (request.agents.len(), Match::MAX_AGENTS);
    let reason = match request.format {
        Format::Simulation | Format::Gauntlet if count != 1 => {
            format!("a simulation or a gauntlet takes one agent, not {count}")
        }
        Format::Evaluation | Format::Tournament if !(2..=most).contains(&count) => {
            format!("a match or a tournament takes 2 to {most} agents, not {count}")
        }
        format if request.sprt.is_some() && format != Format::Evaluation => {
            "a sequential test is of one agent against one table".into()
        }
        _ if request.anchor >= Some(count) => "the anchor is none of the agents".into(),
        format => {
            for name in GAUNTLET.iter().filter(|_| format == Format::Gauntlet) {
                request.agents.push(built_in(name)?);
            }
            return Ok(notes);
        }
    };
    Err(ArenaError::Invalid(reason))
}

fn check_range(name: &str, value: Option<u64>, least: u64, most: u64) -> Result<(), ArenaError> {
    match value.filter(|value| !(least..=most).contains(value)) {
        Some(value) => {
            Err(ArenaError::Invalid(format!("{name} must be {least} to {most}, not {value}")))
        }
        None => Ok(()),
    }
}
