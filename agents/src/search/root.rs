//! Spending a budget on the root's moves: Gumbel sampling and sequential halving.

use std::time::{Duration, Instant};

use peace_env::{Move, Position, Rng};
use peace_models::Model;
use rand::RngExt;

use super::Rivals;
use super::edge::Edge;
use super::graph::{Graph, advantage};
use crate::Budget;

/// How a search is run.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// The work to spend.
    pub budget: Budget,
    /// At most this many of the policy's favourite moves are searched.
    pub considered: usize,
    /// Halving stops at this many.
    pub finalists: usize,
    /// The scale of the Gumbel noise: 1 samples the improved policy, and 0 takes its best move.
    pub noise: f32,
    /// The improved policy's logits are `prior_weight * ln(prior) + value_weight * advantage`.
    pub prior_weight: f32,
    /// See `prior_weight`. Once the main pile is gone, it grows with the visits.
    pub value_weight: f32,
    /// How the others are expected to move. Without it, each looks for its best move.
    pub rivals: Option<Rivals>,
}

impl Plan {
    /// For the strongest move within `budget`.
    pub fn to_play(budget: Budget) -> Self {
        let sims = match budget {
            Budget::Sims(sims) => sims as usize,
            Budget::Millis(millis) => 100 * millis as usize,
        };
        let considered = (sims / 2).clamp(2, 16).max(sims / 256);
        Self {
            budget,
            considered,
            finalists: 2,
            noise: 0.0,
            prior_weight: 1.0,
            value_weight: 25.0,
            rivals: Some(Rivals { insight: 5.0, haste: 0.25 }),
        }
    }
}

/// What a search found for one class of move.
#[derive(Clone, Copy, Debug)]
pub struct Finding<'a> {
    /// The class's first move.
    pub mv: Move,
    /// Its logit in the improved policy.
    pub logit: f32,
    /// Each seat's chance to win after it; the root's own, if it was not searched.
    pub win_chances: &'a [f32],
}

/// Runs searches, and keeps their memory for the next.
#[derive(Debug, Default)]
pub struct Searcher {
    graph: Graph,
    mover: usize,
    /// Until then, moves differ by less than the network errs, and more visits do not cure that.
    is_pile_gone: bool,
    value_weight: f32,
    prior_weight: f32,
    /// The moves still in the running: edge, noise and score.
    candidates: Vec<(usize, f32, f32)>,
}

impl Searcher {
    /// Returns the chosen move's place in [`Searcher::findings`], if the position waits for a move.
    pub fn run(
        &mut self,
        model: &Model,
        root: &Position,
        plan: &Plan,
        rng: &mut Rng,
    ) -> Option<usize> {
        let mut clock = Clock::start(plan.budget);
        self.graph.restart(model, root, plan.rivals);
        (self.mover, self.is_pile_gone) = (root.turn().index(), root.main_pile() == 0);
        let moves = 0..self.findings().count();
        let mut gumbel = || -(-rng.random_range(f32::MIN_POSITIVE..1.0).ln()).ln();
        let mut noise = || if plan.noise > 0.0 { plan.noise * gumbel() } else { 0.0 };
        self.candidates.clear();
        self.candidates.extend(moves.map(|edge| (edge, noise(), 0.0)));
        self.keep_best(plan.considered, plan);

        let rounds = 1 + self.candidates.len().div_ceil(plan.finalists).next_power_of_two().ilog2();
        let mut position = root.clone();
        'rounds: for round in 1..=rounds {
            while !self.candidates.is_empty() && clock.spent() < round as f32 / rounds as f32 {
                for &(edge, ..) in &self.candidates {
                    position.clone_from(root);
                    self.graph.simulate(model, &mut position, edge);
                    clock.sims += 1;
                    if clock.is_up() || self.graph.is_full() {
                        break 'rounds;
                    }
                }
            }
            self.keep_best(self.candidates.len().div_ceil(2).max(plan.finalists), plan);
        }
        self.keep_best(1, plan);
        Some(self.candidates.first()?.0)
    }

    /// The last search's classes of move, in the order of `Position::for_each_class`.
    pub fn findings(&self) -> impl Iterator<Item = Finding<'_>> + Clone {
        self.graph.root_edges().iter().filter_map(|edge| {
            let win_chances = self.graph.win_chances_after(edge);
            Some(Finding { mv: edge.mv()?, logit: self.logit(edge), win_chances })
        })
    }

    fn logit(&self, edge: &Edge) -> f32 {
        let [after, before] = [self.graph.win_chances_after(edge), self.graph.win_chances()];
        self.prior_weight * edge.prior.ln()
            + self.value_weight * advantage(after[self.mover], before[self.mover])
    }

    fn keep_best(&mut self, count: usize, plan: &Plan) {
        let visits = self.graph.root_edges().iter().map(|edge| edge.visits).max();
        let visits = visits.filter(|_| self.is_pile_gone);
        self.value_weight = plan.value_weight * (1.0 + visits.unwrap_or(0) as f32 / 16.0).sqrt();
        self.prior_weight = plan.prior_weight;
        for index in 0..self.candidates.len() {
            let (edge, noise, _) = self.candidates[index];
            self.candidates[index].2 = noise + self.logit(&self.graph.root_edges()[edge]);
        }
        self.candidates.sort_unstable_by(|a, b| b.2.total_cmp(&a.2).then(a.0.cmp(&b.0)));
        self.candidates.truncate(count);
    }
}

struct Clock {
    budget: Budget,
    started: Instant,
    sims: u32,
}

impl Clock {
    fn start(budget: Budget) -> Self {
        Self { budget, started: Instant::now(), sims: 0 }
    }

    /// The share of the budget that is gone.
    fn spent(&self) -> f32 {
        match self.budget {
            Budget::Sims(sims) => self.sims as f32 / sims as f32,
            Budget::Millis(millis) => {
                self.started.elapsed().div_duration_f32(Duration::from_millis(millis.into()))
            }
        }
    }

    fn is_up(&self) -> bool {
        self.spent() >= 1.0
    }
}
