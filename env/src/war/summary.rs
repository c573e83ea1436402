//! Many games of War, summed up.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{MAX_PLAYERS, Outcome, War, WarRules};
use crate::{Rng, Seat};

/// An estimate from a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mean {
    /// The sample's mean.
    pub mean: f64,
    /// Its 95% interval by the normal approximation; infinite for a single game.
    pub ci95: [f64; 2],
}

/// How often each number came up.
type Tally = BTreeMap<u64, u64>;

/// The results of [`simulate`]. Endless games are counted, and enter no other figure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    endless: u64,
    wins: [u64; MAX_PLAYERS],
    rounds: Tally,
    wars: Tally,
}

/// Plays `games` games on rayon's threads. The result does not depend on how many there are.
///
/// Game number `n`, from 0, is `War::new(rules, Rng::for_cards(seed, n))`.
pub fn simulate(rules: WarRules, games: u64, seed: u64) -> Summary {
    (0..games)
        .into_par_iter()
        .map(|game| War::new(rules, Rng::for_cards(seed, game)).finish())
        .fold(Summary::default, Summary::with)
        .reduce(Summary::default, Summary::merged)
}

impl Summary {
    /// The number of games that came back to an earlier state.
    pub fn endless(&self) -> u64 {
        self.endless
    }

    /// The number of games with a winner.
    pub fn finished(&self) -> u64 {
        self.wins.iter().sum()
    }

    /// The number of games that `seat` won.
    pub fn wins(&self, seat: Seat) -> u64 {
        self.wins.get(seat.index()).copied().unwrap_or(0)
    }

    /// Rounds a game, if any game finished.
    pub fn rounds(&self) -> Option<Mean> {
        mean(&self.rounds)
    }

    /// Wars a game, if any game finished.
    pub fn wars(&self) -> Option<Mean> {
        mean(&self.wars)
    }

    /// Each length in rounds with its number of games, shortest first.
    pub fn lengths(&self) -> impl DoubleEndedIterator<Item = (u64, u64)> {
        self.rounds.iter().map(|(&rounds, &games)| (rounds, games))
    }

    fn with(mut self, outcome: Outcome) -> Self {
        match outcome.winner {
            None => self.endless += 1,
            Some(winner) => {
                self.wins[winner.index()] += 1;
                *self.rounds.entry(outcome.rounds).or_default() += 1;
                *self.wars.entry(outcome.wars).or_default() += 1;
            }
        }
        self
    }

    fn merged(mut self, other: Self) -> Self {
        self.endless += other.endless;
        self.wins.iter_mut().zip(other.wins).for_each(|(wins, more)| *wins += more);
        for (tally, more) in [(&mut self.rounds, other.rounds), (&mut self.wars, other.wars)] {
            more.into_iter().for_each(|(value, games)| *tally.entry(value).or_default() += games);
        }
        self
    }
}

fn mean(tally: &Tally) -> Option<Mean> {
    let sum = |term: &dyn Fn(f64) -> f64| -> f64 {
        tally.iter().map(|(&value, &games)| games as f64 * term(value as f64)).sum()
    };
    let games = sum(&|_| 1.0);
    let mean = sum(&|value| value) / games;
    let variance = sum(&|value| (value - mean).powi(2)) / (games - 1.0);
    let margin = if games > 1.0 { 1.96 * (variance / games).sqrt() } else { f64::INFINITY };
    (games > 0.0).then_some(Mean { mean, ci95: [mean - margin, mean + margin] })
}
