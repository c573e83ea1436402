//! Adding up deals.

use std::convert::Infallible;
use std::ops::{ControlFlow, Range};

use serde::{Deserialize, Serialize};

use crate::ratings::Rankings;
use crate::stats::{Moments, Sample, add_each, shares};
use crate::{ArenaError, CostlyMove, DealResult, Forfeit, Match, Rating, Style, StyleCounts};

/// The sums of some deals of one match. They are whole numbers, so the order in which deals are
/// added and tallies merged changes nothing.
///
/// Its size is fixed, except that a tournament's grows by the places of each game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    deals: u64,
    agents: Vec<AgentTally>,
    // A deal is one sample of each of these, summed over the games of entrant 0.
    wins: Moments,
    adjusted_wins: Moments,
    places: Moments,
    wins_by_seat: Vec<u64>,
    /// In a tournament: for each deal, for each game, the agents from first place to last.
    rankings: Option<Vec<Vec<u16>>>,
    forfeits: Vec<Forfeit>,
    costly_moves_kept: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct AgentTally {
    /// Each seat of a game counts.
    games: u64,
    faults: u64,
    style: StyleCounts,
    costly_moves: Vec<CostlyMove>,
}

/// How one agent did against a table. All intervals are 95% intervals, and count the games of a
/// deal as one sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The number of games.
    pub games: u64,
    /// The number of deals, each played from every seat.
    pub deals: u64,
    /// The share of games won. An even share is 1 over the number of players.
    pub win_rate: f64,
    /// Its interval.
    pub ci95: [f64; 2],
    /// The mean place; 1 won.
    pub mean_place: f64,
    /// Its interval.
    pub mean_place_ci95: [f64; 2],
    /// The share of games won from each seat.
    pub seat_win_rates: Vec<f64>,
    /// Their intervals.
    pub seat_ci95: Vec<[f64; 2]>,
    /// The win rate without the luck of the cards, if the match measured it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub luck_adjusted: Option<LuckAdjusted>,
    /// How often a bot on either side forfeited. Each seat of a game counts.
    pub faults: u64,
}

/// Another estimate of the same win rate, with the luck of the cards subtracted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LuckAdjusted {
    /// It is unbiased, and so it can fall outside 0 to 1.
    pub win_rate: f64,
    /// Its interval.
    pub ci95: [f64; 2],
    /// How many times fewer games it needs than the raw win rate, for the same precision.
    pub games_factor: f64,
}

impl Match {
    /// Plays `games` games, rounded up to whole deals, and says how the first agent did.
    pub fn evaluate(&self, games: u64) -> Result<Evaluation, ArenaError> {
        let tally = self.tally(0..self.deals_for(games))?;
        tally.evaluation().ok_or_else(|| {
            ArenaError::Invalid(
                "an evaluation takes at least one game of one against a table".into(),
            )
        })
    }

    /// Plays `deals` and adds them up.
    pub fn tally(&self, deals: Range<u64>) -> Result<Tally, ArenaError> {
        let mut tally = Tally::new(self);
        self.run(deals, |results| {
            results.iter().for_each(|deal| tally.add(deal));
            ControlFlow::<Infallible>::Continue(())
        })?;
        Ok(tally)
    }
}

impl Tally {
    /// No deals of `contest` yet.
    pub fn new(contest: &Match) -> Self {
        Self {
            deals: 0,
            agents: vec![AgentTally::default(); contest.agents().len()],
            wins: Moments::default(),
            adjusted_wins: Moments::default(),
            places: Moments::default(),
            wins_by_seat: vec![0; contest.rules().players()],
            rankings: contest.is_tournament().then(Vec::new),
            forfeits: Vec::new(),
            costly_moves_kept: contest.costly_moves_kept(),
        }
    }

    /// Counts a deal.
    ///
    /// # Panics
    /// If the deal comes from a match with more agents or seats.
    pub fn add(&mut self, deal: &DealResult) {
        self.deals += 1;
        for (&agent, style) in deal.lineup.iter().zip(&deal.styles) {
            self.agents[agent].games += deal.games.len() as u64;
            self.agents[agent].style.merge(style);
        }
        for forfeit in deal.games.iter().flat_map(|game| &game.forfeits) {
            self.agents[forfeit.agent].faults += 1;
            Forfeit::keep_examples(&mut self.forfeits, [forfeit]);
        }
        for costly in deal.games.iter().flat_map(|game| &game.costly_moves) {
            let kept = &mut self.agents[costly.agent].costly_moves;
            CostlyMove::keep_worst(kept, [costly], self.costly_moves_kept);
        }
        match &mut self.rankings {
            Some(rankings) => rankings.push(rankings_of(deal)),
            None => self.add_first_entrant(deal),
        }
    }

    fn add_first_entrant(&mut self, deal: &DealResult) {
        let (mut wins, mut places, mut luck) = (0, 0, Some(0.0));
        for (seat, game) in deal.games.iter().enumerate() {
            let won = u64::from(game.places[0] == 1);
            self.wins_by_seat[seat] += won;
            wins += won;
            places += game.places[0];
            luck = luck.zip(game.luck.as_ref()).map(|(sum, luck)| sum + luck[0]);
        }
        self.wins.add(wins as f64);
        self.places.add(places as f64);
        if let Some(luck) = luck {
            self.adjusted_wins.add(wins as f64 - luck);
        }
    }

    /// Counts the deals of `other`, which must be other deals of the same match.
    pub fn merge(&mut self, other: &Tally) {
        self.deals += other.deals;
        for (agent, more) in self.agents.iter_mut().zip(&other.agents) {
            agent.games += more.games;
            agent.faults += more.faults;
            agent.style.merge(&more.style);
            CostlyMove::keep_worst(
                &mut agent.costly_moves,
                &more.costly_moves,
                self.costly_moves_kept,
            );
        }
        self.wins.merge(&other.wins);
        self.adjusted_wins.merge(&other.adjusted_wins);
        self.places.merge(&other.places);
        add_each(&mut self.wins_by_seat, &other.wins_by_seat);
        if let (Some(rankings), Some(more)) = (&mut self.rankings, &other.rankings) {
            rankings.extend_from_slice(more);
        }
        Forfeit::keep_examples(&mut self.forfeits, &other.forfeits);
    }

    /// The number of deals counted.
    pub fn deals(&self) -> u64 {
        self.deals
    }

    /// The number of games counted.
    pub fn games(&self) -> u64 {
        self.deals * self.seats() as u64
    }

    /// How the first agent did. `None` before the first deal, and for a tournament.
    pub fn evaluation(&self) -> Option<Evaluation> {
        let seats = self.seats();
        let wins = self.win_sample(&self.wins)?;
        let place_guess = (seats * seats - 1) as f64 / 12.0 / seats as f64;
        let places = self.places.sample(seats, place_guess)?;
        let (seat_win_rates, seat_ci95) = shares(&self.wins_by_seat, self.deals);
        let adjusted = |adjusted: Sample| LuckAdjusted {
            win_rate: adjusted.mean,
            ci95: adjusted.interval(),
            games_factor: wins.variance / adjusted.variance,
        };
        Some(Evaluation {
            games: self.games(),
            deals: self.deals,
            win_rate: wins.mean,
            ci95: wins.share_interval(seats),
            mean_place: places.mean,
            mean_place_ci95: places.interval().map(|place| place.clamp(1.0, seats as f64)),
            seat_win_rates,
            seat_ci95,
            luck_adjusted: self.win_sample(&self.adjusted_wins).map(adjusted),
            faults: self.faults().iter().sum(),
        })
    }

    /// Each agent's rating, with the agent at index `anchor` at 0. `None` unless this is a
    /// tournament with such an agent and at least one deal.
    pub fn ratings(&self, anchor: usize) -> Option<Vec<Rating>> {
        let agents = self.agents.len();
        let deals = self.rankings.as_ref().filter(|deals| anchor < agents && !deals.is_empty())?;
        Some(Rankings { deals, seats: self.seats(), agents }.ratings(anchor))
    }

    /// Each agent's costliest moves, worst first, and at most one for each seat of a game.
    pub fn costly_moves(&self) -> Vec<&[CostlyMove]> {
        self.agents.iter().map(|agent| &agent.costly_moves[..]).collect()
    }

    /// How each agent played.
    pub fn styles(&self) -> Vec<Style> {
        self.agents.iter().map(|agent| agent.style.style(agent.games)).collect()
    }

    /// How often each agent forfeited.
    pub fn faults(&self) -> Vec<u64> {
        self.agents.iter().map(|agent| agent.faults).collect()
    }

    /// The first three forfeits of each agent and kind.
    pub fn forfeits(&self) -> &[Forfeit] {
        &self.forfeits
    }

    /// The numbers behind an [`Evaluation`] without luck: the deals, the faults, the squares of a
    /// deal's wins, its places and their squares, and the wins from each seat.
    pub(crate) fn win_sums(&self) -> Vec<u64> {
        let totals = [self.deals, self.faults().iter().sum(), self.wins.whole()[1]];
        [&totals[..], &self.places.whole(), &self.wins_by_seat].concat()
    }

    /// A tally that is good for its [`Tally::evaluation`] alone.
    pub(crate) fn from_win_sums(sums: &[u64]) -> Option<Self> {
        let (&[deals, faults, win_squares, places, place_squares], wins) =
            sums.split_first_chunk()?;
        Some(Self {
            deals,
            agents: vec![AgentTally { faults, ..AgentTally::default() }],
            wins: Moments::from_whole(deals, [wins.iter().sum(), win_squares]),
            adjusted_wins: Moments::default(),
            places: Moments::from_whole(deals, [places, place_squares]),
            wins_by_seat: wins.into(),
            rankings: None,
            forfeits: Vec::new(),
            costly_moves_kept: 0,
        })
    }

    pub(crate) fn seats(&self) -> usize {
        self.wins_by_seat.len()
    }

    /// The first agent's share of wins in a deal, luck-adjusted if the match measures luck.
    pub(crate) fn score(&self) -> Option<Sample> {
        self.win_sample(&self.adjusted_wins).or_else(|| self.win_sample(&self.wins))
    }

    /// The variance is guessed from independent games at the observed rate.
    fn win_sample(&self, wins: &Moments) -> Option<Sample> {
        let seats = self.seats();
        let won: u64 = self.wins_by_seat.iter().sum();
        let rate = (won as f64 + 0.5) / (self.games() as f64 + 1.0);
        wins.sample(seats, rate * (1.0 - rate) / seats as f64)
    }
}

fn rankings_of(deal: &DealResult) -> Vec<u16> {
    let seats = deal.lineup.len();
    let mut rankings = vec![0; seats * deal.games.len()];
    for (ranking, game) in rankings.chunks_mut(seats).zip(&deal.games) {
        for (&agent, &place) in deal.lineup.iter().zip(&game.places) {
            ranking[place - 1] = agent as u16;
        }
    }
    rankings
}
