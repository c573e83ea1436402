//! All that has been counted of a schedule.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::stats::add_each;
use crate::{Evaluation, Forfeit, Format, Schedule, SimulationTally, Tally};

#[derive(Debug, Default)]
pub(crate) struct Sums {
    pub(crate) simulation: Option<SimulationTally>,
    /// For each table that has begun.
    pub(crate) tables: Vec<Tally>,
    pub(crate) head_to_head: HeadToHead,
}

/// Each agent of a tournament against a table of each other.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct HeadToHead {
    /// In the schedule's order, as far as they have begun.
    pairs: Vec<PairSums>,
    /// By agent.
    pub(crate) faults: Vec<u64>,
    /// The first of each agent and kind.
    pub(crate) forfeits: Vec<Forfeit>,
}

/// [`Tally::win_sums`] as variable-length integers, since there can be a million pairs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<u64>", into = "Vec<u64>")]
struct PairSums(SmallVec<[u8; 16]>);

impl From<Vec<u64>> for PairSums {
    fn from(sums: Vec<u64>) -> Self {
        Self(postcard::to_extend(&sums, SmallVec::new()).expect("numbers can be packed"))
    }
}

impl From<PairSums> for Vec<u64> {
    fn from(packed: PairSums) -> Self {
        postcard::from_bytes(&packed.0).expect("they were packed here")
    }
}

impl Sums {
    /// Counts `more` deals of `stage`. The stages before it must have begun.
    pub(crate) fn add(&mut self, schedule: &Schedule, stage: usize, more: Tally) {
        match (schedule.pair_of(stage), self.tables.get_mut(stage)) {
            (Some(pair), _) => self.head_to_head.add(stage - schedule.tables(), pair, &more),
            (None, Some(tally)) => tally.merge(&more),
            (None, None) => self.tables.push(more),
        }
    }

    /// The deals of `stage` that are counted.
    pub(crate) fn deals(&self, schedule: &Schedule, stage: usize) -> u64 {
        match (&self.simulation, stage.checked_sub(schedule.tables())) {
            (Some(tally), _) => tally.games(),
            (_, Some(pair)) => self.head_to_head.sums(pair).map_or(0, |sums| sums[0]),
            (_, None) => self.tables.get(stage).map_or(0, Tally::deals),
        }
    }

    /// The deals of `stage` that are still to be played.
    pub(crate) fn deals_left(&self, schedule: &Schedule, stage: usize) -> u64 {
        match self.tables.get(stage) {
            Some(tally) if schedule.is_settled(tally) => 0,
            _ => schedule.deals_of(stage).saturating_sub(self.deals(schedule, stage)),
        }
    }

    /// How one agent did against a table of another.
    pub(crate) fn of_pair(&self, schedule: &Schedule, pair: [usize; 2]) -> Option<Evaluation> {
        let sums = self.head_to_head.sums(schedule.stage_of(pair)? - schedule.tables())?;
        Tally::from_win_sums(&sums)?.evaluation()
    }

    /// Whether these sums, which were stored, have the shape of `schedule`.
    pub(crate) fn fit(&self, schedule: &Schedule) -> bool {
        let (request, HeadToHead { pairs, faults, .. }) = (&schedule.request, &self.head_to_head);
        let seats = request.rules.players();
        let agents = if request.format == Format::Gauntlet { 2 } else { request.agents.len() };
        let has_seats = |sums: &PairSums| {
            Tally::from_win_sums(&Vec::from(sums.clone())).is_some_and(|pair| pair.seats() == seats)
        };
        self.simulation.iter().all(|tally| tally.seats() == seats)
            && self
                .tables
                .iter()
                .all(|tally| (tally.seats(), tally.faults().len()) == (seats, agents))
            && self.tables.len() <= schedule.tables()
            && faults.len() <= agents
            && pairs.iter().all(has_seats)
    }
}

impl HeadToHead {
    pub(crate) fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    fn sums(&self, pair: usize) -> Option<Vec<u64>> {
        self.pairs.get(pair).cloned().map(Vec::from)
    }

    fn add(&mut self, pair: usize, agents: [usize; 2], more: &Tally) {
        let mut sums = more.win_sums();
        add_each(&mut sums, &self.sums(pair).unwrap_or_default());
        match self.pairs.get_mut(pair) {
            Some(packed) => *packed = sums.into(),
            None => self.pairs.push(sums.into()),
        }
        for (agent, faults) in agents.into_iter().zip(more.faults()) {
            self.faults.resize(self.faults.len().max(agent + 1), 0);
            self.faults[agent] += faults;
        }
        for forfeit in more.forfeits() {
            let forfeit = Forfeit { agent: agents[forfeit.agent], ..forfeit.clone() };
            if !self.forfeits.iter().any(|known| known.is_like(&forfeit)) {
                self.forfeits.push(forfeit);
            }
        }
    }
}
