//! Search-guided self-play, as in Gumbel AlphaZero: a small search picks each move, and the policy
//! learns to predict it. Positions are drawn from a replay buffer.

use anyhow::Result;
use peace_env::Rng;
use peace_selfplay::{PolicyTarget, SearchConfig, Stats, search_games};
use tch::TchError;

use super::{Algorithm, Needs, Update};
use crate::loss::{Loss, Policies, cross_entropy};
use crate::settings::{Count, Fraction, Positive, Real, settings};

settings!(SearchSettings {
    /// Leaves evaluated for each move.
    sims: Count<1, 100_000> = Count(12),
    /// The same once the main pile is gone, when fewer cards can come and depth pays more.
    late_sims: Count<1, 100_000> = Count(12),
    /// The moves that share them, drawn from the policy.
    considered: Count<2, 1000> = Count(12),
    /// The exact solver may visit this many positions to give a small endgame's targets.
    solver_nodes: Count<0, 10_000_000> = Count(0),
    /// How strongly the policy's target prefers moves of higher value.
    sharpness: Positive<1000> = Real(25.0),
    /// How much of the network's own policy that target keeps.
    prior_weight: Fraction = Real(0.5),
    /// 1 draws each move from that target, and 0 takes its best.
    noise: Real<false, 10> = Real(1.0),
    /// The share of moves made at random, so that bad positions are valued well too.
    random_moves: Fraction = Real(0.01),
    /// TD(lambda): 0 learns values from the next position, and 1 from the game's end.
    lambda: Fraction = Real(0.9),
    /// Evaluates every card that could have come, and takes the luck out of the value targets.
    remove_luck: bool = true,
    /// The replay buffer keeps at most this many of the latest positions, about 8 bytes a seat each.
    replay_positions: Count<1000, 1_000_000_000> = Count(1_000_000),
    /// How often a position is learned from, on average.
    reuse: Positive<100> = Real(2.0),
});

impl SearchSettings {
    pub(super) fn config(&self) -> SearchConfig {
        SearchConfig {
            sims: self.sims.0 as u32,
            late_sims: self.late_sims.0 as u32,
            solver_nodes: self.solver_nodes.0,
            considered: self.considered.get(),
            sharpness: self.sharpness.get(),
            prior_weight: self.prior_weight.get(),
            noise: self.noise.get(),
            random_moves: self.random_moves.0,
            lambda: self.lambda.get(),
            remove_luck: self.remove_luck,
        }
    }
}

pub(crate) struct Search<'a>(pub(crate) &'a SearchSettings);

impl Algorithm for Search<'_> {
    fn needs(&self) -> Needs {
        Needs {
            is_on_policy: false,
            takes_workers: true,
            agent: "search",
            bytes_per_seat: 8.0,
            positions_kept: self.0.replay_positions.0,
        }
    }

    fn update(&self, update: &mut Update) -> Result<Stats> {
        let (Self(settings), Update { job, workers, seed, replay, learner, .. }) = (self, update);
        let (episodes, stats) = match workers {
            Some(workers) => workers.search_games(job, &settings.config())?,
            None => search_games(job, &settings.config())?,
        };
        let new = replay.add(episodes, settings.replay_positions.0);

        let size = learner.settings.batch.get();
        for _ in 0..(new as f64 * settings.reuse.0 / size as f64).ceil() as usize {
            let step = learner.optimiser.steps;
            let draw = |part: std::ops::Range<usize>| {
                let mut rng = Rng::stream(*seed, &[step, part.start as u64]);
                part.filter_map(|_| replay.draw(&mut rng)).collect()
            };
            learner.step(size, &draw, &policy_loss)?;
        }
        Ok(stats)
    }
}

/// The cross-entropy with the search's policy.
pub(super) fn policy_loss(policies: &Policies) -> Result<Loss, TchError> {
    let (targets, logs) = policies.select(|target| match target {
        PolicyTarget::Searched(policy) => Some(policy.clone()),
        _ => None,
    })?;
    cross_entropy(&targets, &logs)
}

#[cfg(test)]
#[test]
fn the_benchmarks_of_self_play_use_the_default_search() {
    assert_eq!(SearchSettings::default().config(), SearchConfig::default());
}
