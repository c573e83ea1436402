//! Plackett-Luce ratings.
//!
//! Each agent has a strength `s`. A game's winner is drawn from its seats in proportion to
//! `exp(s)`, the second place from those left, and so on. A rating by wins is the same model,
//! fitted to the first draw alone.
//!
//! A prior 1,000 points wide keeps ratings finite. The intervals by wins pool the variance of all
//! agents, because a few wins say little about their own. An agent that played no game comes last,
//! and has no rating.

use std::f64::consts::LN_10;

use peace_env::ndarray::{Array1, Array2, Axis};
use serde::Serialize;

use crate::stats::{GUESS_WEIGHT, t_95};

/// As with Elo, 400 points are odds of 10 to 1.
const POINTS: f64 = 400.0 / LN_10;
/// A faint pull towards the anchor (a normal prior, 1,000 points wide) keeps the rating of an agent
/// that always comes first or last finite.
const PRIOR_PRECISION: f64 = (POINTS / 1000.0) * (POINTS / 1000.0);
const MAX_STEPS: usize = 200;

/// An agent's strength in a tournament.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rating {
    /// Points above the anchor. An agent 400 above another finishes ahead of it 10 times in 11.
    ///
    /// An agent that played no game has no rating: this and its interval are then NaN.
    pub rating: f64,
    /// Its 95% interval, which counts the games of a deal as one sample.
    pub ci95: [f64; 2],
    /// The same from wins alone. An agent 400 above another wins ten times as often at one table.
    pub win_rating: f64,
    /// Its 95% interval.
    pub win_ci95: [f64; 2],
    /// How many seats the agent took, over all games.
    pub games: u64,
    /// How many games it won.
    pub wins: u64,
    /// Its mean place, unless it has not played.
    pub mean_place: Option<f64>,
}

/// The places of some deals: for each deal, for each game, the agents from first to last.
pub(crate) struct Rankings<'a> {
    pub(crate) deals: &'a [Vec<u16>],
    pub(crate) seats: usize,
    pub(crate) agents: usize,
}

/// The derivatives of the log-likelihood.
struct Slopes {
    gradient: Array1<f64>,
    /// The negative of the second derivatives.
    information: Array2<f64>,
    /// The sum of each deal's gradient times itself.
    scatter: Array2<f64>,
}

impl Rankings<'_> {
    pub(crate) fn ratings(&self, anchor: usize) -> Vec<Rating> {
        let [by_place, by_wins] = [self.seats, 1].map(|draws| self.fit(anchor, draws));
        let rating = |(agent, [games, wins, places]): (usize, [u64; 3])| {
            let [(rating, ci95), (win_rating, win_ci95)] = [&by_place, &by_wins].map(|fit| {
                let (rating, margin) = if games > 0 { fit[agent] } else { (f64::NAN, 0.0) };
                (rating, [rating - margin, rating + margin])
            });
            let mean_place = (games > 0).then(|| places as f64 / games as f64);
            Rating { rating, ci95, win_rating, win_ci95, games, wins, mean_place }
        };
        self.counts().into_iter().enumerate().map(rating).collect()
    }

    /// Each agent's points and their margin, from the first `draws` places of each game.
    fn fit(&self, anchor: usize, draws: usize) -> Vec<(f64, f64)> {
        let mut strengths = Array1::zeros(self.agents);
        for _ in 0..MAX_STEPS {
            let Slopes { gradient, information, .. } = self.slopes(&strengths, draws);
            let step =
                covariance(information, anchor).dot(&(gradient - PRIOR_PRECISION * &strengths));
            let longest = step.fold(0.0_f64, |longest, part| longest.max(part.abs()));
            // Newton's method overshoots from far away.
            strengths += &(step / longest.max(1.0));
            if longest < 1e-9 {
                break;
            }
        }
        let (variances, reach) =
            (self.variances(&strengths, anchor, draws), t_95(self.deals.len() as f64));
        let points = |(strength, variance): (&f64, &f64)| {
            (POINTS * strength, POINTS * reach * variance.max(0.0).sqrt())
        };
        strengths.iter().zip(&variances).map(points).collect()
    }

    /// The sandwich estimate, which holds when a deal's games are related or the model fits badly.
    /// The spread of the deals starts from a guess, as in the other intervals: the model's own.
    fn variances(&self, strengths: &Array1<f64>, anchor: usize, draws: usize) -> Array1<f64> {
        // In place, as each matrix of a thousand agents takes 8 MB.
        let Slopes { information, scatter: mut spread, .. } = self.slopes(strengths, draws);
        let deals = self.deals.len() as f64;
        spread.zip_mut_with(&information, |spread, information| {
            *spread = (deals * *spread + GUESS_WEIGHT * information) / (deals - 1.0 + GUESS_WEIGHT);
        });
        // A few wins say little of their own spread, so the field's is pooled (quasi-likelihood).
        let dispersion = spread.diag().sum() / information.diag().sum();
        if draws < self.seats && dispersion.is_finite() {
            spread.zip_mut_with(&information, |own, information| *own = dispersion * information);
        }
        spread.diag_mut().mapv_inplace(|spread| spread + PRIOR_PRECISION);
        let bread = covariance(information, anchor);
        (bread.dot(&spread) * &bread).sum_axis(Axis(1))
    }

    fn slopes(&self, strengths: &Array1<f64>, draws: usize) -> Slopes {
        let square = Array2::zeros((self.agents, self.agents));
        let gradient = Array1::zeros(self.agents);
        let mut slopes = Slopes { gradient, information: square.clone(), scatter: square };
        let weights = strengths.mapv(f64::exp);
        let mut of_deal = vec![0.0; self.agents];
        for deal in self.deals {
            for ranking in deal.chunks(self.seats) {
                add_game(ranking, draws, &weights, &mut of_deal, &mut slopes.information);
            }
            // An agent with two seats yields all of its gradient at the first.
            let seated = deal[..self.seats].iter().map(|&agent| usize::from(agent));
            let parts: Vec<_> =
                seated.map(|agent| (agent, std::mem::take(&mut of_deal[agent]))).collect();
            for &(agent, part) in &parts {
                slopes.gradient[agent] += part;
                for &(other, other_part) in &parts {
                    slopes.scatter[[agent, other]] += part * other_part;
                }
            }
        }
        slopes
    }

    /// For each agent: seats, wins and the sum of its places.
    fn counts(&self) -> Vec<[u64; 3]> {
        let mut counts = vec![[0; 3]; self.agents];
        for ranking in self.deals.iter().flat_map(|deal| deal.chunks(self.seats)) {
            for (place, &agent) in (1..).zip(ranking) {
                let [games, wins, places] = &mut counts[usize::from(agent)];
                (*games, *wins, *places) =
                    (*games + 1, *wins + u64::from(place == 1), *places + place);
            }
        }
        counts
    }
}

fn add_game(
    ranking: &[u16],
    draws: usize,
    weights: &Array1<f64>,
    gradient: &mut [f64],
    information: &mut Array2<f64>,
) {
    // A seat takes part in the draws for every place up to its own. These sum, over those draws,
    // 1 over the total weight in the draw, and its square.
    let (mut inverse, mut inverse_squared) = (0.0, 0.0);
    for (place, &agent) in ranking.iter().enumerate() {
        let (agent, behind) = (usize::from(agent), &ranking[place + 1..]);
        let weight = weights[agent];
        let total = weight + behind.iter().map(|&other| weights[usize::from(other)]).sum::<f64>();
        let is_drawn = f64::from(place < draws);
        inverse += is_drawn / total;
        inverse_squared += is_drawn / (total * total);
        gradient[agent] += is_drawn - weight * inverse;
        information[[agent, agent]] += weight * (inverse - weight * inverse_squared);
        for other in behind.iter().map(|&other| usize::from(other)) {
            let shared = weight * weights[other] * inverse_squared;
            information[[agent, other]] -= shared;
            information[[other, agent]] -= shared;
        }
    }
}

/// The inverse of the information with the prior's, and zeros for the anchor, which is fixed.
fn covariance(information: Array2<f64>, anchor: usize) -> Array2<f64> {
    let (size, mut matrix) = (information.nrows(), information);
    matrix.diag_mut().mapv_inplace(|information| information + PRIOR_PRECISION);
    matrix.row_mut(anchor).fill(0.0);
    matrix.column_mut(anchor).fill(0.0);
    // Gauss-Jordan elimination in place. The matrix is positive definite, so it needs no pivoting.
    for pivot in (0..size).filter(|&pivot| pivot != anchor) {
        let divisor = std::mem::replace(&mut matrix[[pivot, pivot]], 1.0);
        let pivot_row = &matrix.row(pivot) / divisor;
        for mut row in matrix.rows_mut() {
            let factor = std::mem::take(&mut row[pivot]);
            if factor != 0.0 {
                row.scaled_add(-factor, &pivot_row);
            }
        }
        matrix.row_mut(pivot).assign(&pivot_row);
    }
    matrix
}

#[cfg(test)]
mod tests {
    use peace_env::Rng;

    use super::*;
    use crate::seating::Seating;

    const PLANTED: [f64; 6] = [-300.0, 0.0, 40.0, 100.0, 250.0, 500.0];

    /// Deals of four games drawn from the model, of which only `distinct` differ.
    fn drawn(deals: u64, distinct: usize, seed: u64) -> Vec<Vec<u16>> {
        let rng = &mut Rng::new(seed);
        let mut game = |lineup: &[usize]| {
            let mut gumbel = || -(-((rng.seed() >> 11) as f64 / (1_u64 << 53) as f64).ln()).ln();
            let mut scores: Vec<_> =
                lineup.iter().map(|&agent| (PLANTED[agent] / POINTS + gumbel(), agent)).collect();
            scores.sort_by(|a, b| b.0.total_cmp(&a.0));
            scores.into_iter().map(|(_, agent)| agent as u16).collect::<Vec<_>>()
        };
        let deal = |deal| {
            let lineup = Seating::Balanced.lineup(PLANTED.len(), 4, seed, deal);
            (0..distinct).flat_map(|_| game(&lineup)).collect::<Vec<_>>().repeat(4 / distinct)
        };
        (0..deals).map(deal).collect()
    }

    fn ratings(deals: &[Vec<u16>]) -> Vec<Rating> {
        Rankings { deals, seats: 4, agents: PLANTED.len() }.ratings(1)
    }

    #[test]
    fn planted_strengths_are_recovered() {
        for (rating, planted) in ratings(&drawn(6000, 4, 1)).iter().zip(PLANTED) {
            assert!((rating.rating - planted).abs() < 12.0, "{rating:?} for {planted}");
            assert!((rating.win_rating - planted).abs() < 25.0, "{rating:?} for {planted}");
            assert_eq!(rating.games, 16_000);
        }
    }

    #[test]
    fn an_agent_that_is_always_second_is_high_by_place_and_last_by_wins() {
        let deals = vec![vec![0, 1, 2, 3, 2, 1, 3, 0, 2, 1, 0, 3, 3, 1, 2, 0]; 500];
        let ratings = Rankings { deals: &deals, seats: 4, agents: 4 }.ratings(0);
        assert!(ratings[1].ci95[0] > 0.0 && ratings[1].win_ci95[1] < -400.0, "{ratings:?}");
        assert!((ratings[2].win_rating - 400.0 * 2.0_f64.log10()).abs() < 1.0, "{ratings:?}");
    }

    #[test]
    fn intervals_cover_the_planted_strengths_even_if_a_deals_games_are_all_alike() {
        for distinct in [4, 1] {
            let mut covered = [0; 2];
            for seed in 0..300 {
                let ratings = ratings(&drawn(120, distinct, seed));
                for agent in [0, 2, 3, 4, 5] {
                    let intervals = [ratings[agent].ci95, ratings[agent].win_ci95];
                    for (count, [low, high]) in covered.iter_mut().zip(intervals) {
                        *count += u32::from((low..high).contains(&PLANTED[agent]));
                    }
                }
            }
            let coverage = covered.map(|count| f64::from(count) / 1500.0);
            assert!(
                coverage.iter().all(|share| (0.925..0.975).contains(share)),
                "{coverage:?} with {distinct} distinct games"
            );
        }
    }

    #[test]
    fn two_agents_get_the_elo_of_their_score() {
        let deals = [vec![vec![1, 0, 1, 0]; 3000], vec![vec![0, 1, 0, 1]; 1000]].concat();
        let ratings = Rankings { deals: &deals, seats: 2, agents: 2 }.ratings(0);
        assert!((ratings[1].rating - 400.0 * 3.0_f64.log10()).abs() < 0.1);
        assert_eq!((ratings[0].rating, ratings[0].ci95), (0.0, [0.0, 0.0]));
    }

    #[test]
    fn an_agent_that_always_wins_gets_a_finite_rating_and_one_that_never_played_gets_none() {
        let deals = vec![vec![1, 0, 1, 0]; 50];
        let ratings = Rankings { deals: &deals, seats: 2, agents: 3 }.ratings(0);
        assert!((700.0..2000.0).contains(&ratings[1].rating), "{ratings:?}");
        assert!(ratings[1].ci95[1] - ratings[1].ci95[0] > 500.0, "{ratings:?}");
        assert!(ratings[2].rating.is_nan() && ratings[2].mean_place.is_none(), "{ratings:?}");
    }
}
