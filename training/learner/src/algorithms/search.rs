//! Search-guided self-play, as in Gumbel AlphaZero: a small search picks each move, and the policy
//! learns to predict it. Positions are drawn from a replay buffer.

use anyhow::Result;
use peace_env::Rng;
use peace_selfplay::{Experience, Method, PolicyTarget, SearchConfig};
use tch::TchError;

use super::{Algorithm, Needs, Update};
use crate::batch::matrix;
use crate::loss::{Loss, Policies, cross_entropy, sum};
use crate::settings::{Count, Fraction, Positive, Real, settings};

settings!(SearchSettings {
    /// Leaves evaluated for each move.
    sims: Count<1, 100_000> = Count(12),
    /// The same once the main pile is gone, when fewer cards can come and depth pays more.
    late_sims: Count<1, 100_000> = Count(26),
    /// The share of games in which the policy alone plays the opening, which then gives no samples.
    late_starts: Fraction = Real(0.7),
    /// The moves that share them, drawn from the policy.
    considered: Count<2, 1000> = Count(10),
    /// The exact solver may visit this many positions to give a small endgame's targets.
    solver_nodes: Count<0, 10_000_000> = Count(0),
    /// How strongly the policy's target prefers moves of higher value.
    sharpness: Positive<1000> = Real(45.0),
    /// How much of the network's own policy that target keeps.
    prior_weight: Fraction = Real(0.7),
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
    reuse: Positive<100> = Real(1.2),
});

impl SearchSettings {
    pub(super) fn config(&self) -> SearchConfig {
        SearchConfig {
            sims: self.sims.0 as u32,
            late_sims: self.late_sims.0 as u32,
            late_starts: self.late_starts.0,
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
            agent: "search",
            bytes_per_seat: 8.0,
            positions_kept: self.0.replay_positions.0,
        }
    }

    fn method(&self) -> Method {
        Method::Search(self.0.config())
    }

    fn learn(&self, games: &Experience, update: &mut Update) -> Result<()> {
        let (Self(settings), Update { seed, replay, learner, .. }) = (self, update);
        let new = replay.add(games.episodes.clone(), settings.replay_positions.0);
        let size = learner.optimiser.settings.batch.get();
        let (steps, first) =
            ((new as f64 * settings.reuse.0 / size as f64).ceil(), learner.optimiser.steps);
        let draw = |step| replay.draw(size, &mut Rng::stream(*seed, &[first + step]));
        learner.steps(steps as u64, draw, &policy_and_prediction_loss)
    }
}

/// A rival's move is one noisy draw, and predicting it matters less than playing well.
const PREDICTION_WEIGHT: f64 = 0.3;

/// [`policy_loss`], and the cross-entropy with the moves that rivals made.
fn policy_and_prediction_loss(policies: &Policies) -> Result<Loss, TchError> {
    let own = policy_loss(policies)?;
    let (choices, logs) = policies.select(|target| match target {
        PolicyTarget::Observed(choice) => Some(*choice as i64),
        _ => None,
    })?;
    if choices.is_empty() {
        return Ok(own);
    }
    let chosen = sum(logs.f_gather(1, &matrix(&choices, 1, logs.device())?, false)?)?;
    Ok(Loss { sum: own.sum.f_sub(&chosen.f_mul_scalar(PREDICTION_WEIGHT)?)?, ..own })
}

/// The cross-entropy with the search's policy.
pub(super) fn policy_loss(policies: &Policies) -> Result<Loss, TchError> {
    let (targets, logs) = policies.select(|target| match target {
        PolicyTarget::Searched(policy) => Some(policy),
        _ => None,
    })?;
    let columns = logs.size2()?.1 as usize;
    let mut padded = vec![0.0; targets.len() * columns];
    for (row, policy) in padded.chunks_exact_mut(columns).zip(targets) {
        row[..policy.len()].copy_from_slice(policy);
    }
    cross_entropy(&padded, &logs)
}

#[cfg(test)]
#[test]
fn prefetched_batches_give_the_weights_that_plain_steps_give() {
    use peace_models::Model;
    use peace_selfplay::{Job, League, Reading};

    use crate::config::Config;
    use crate::learner::Learner;
    use crate::optimiser::OptimiserState;

    let config = Config::parse("network = { architecture = 'deepsets3', width = 16 }").unwrap();
    let model = &Model::random(config.network.shape(), config.network.view(), &mut Rng::new(1));
    let reading = Reading { games: 0.5, alike: 0.5, seats: vec![1.0], personas: 1.0 };
    let league = &League { reading, ..League::self_play(config.main_rules()) };
    let (reward, interrupt) = Default::default();
    let job = Job { model, reward, league, seed: 1, games: 0..6, interrupt };
    let games = Method::Search(SearchConfig::default()).play(&job).unwrap().0.episodes;
    let draw = |step: u64| games[step as usize].samples(0..).collect();
    let [plain, prefetched] = [false, true].map(|prefetches| {
        let state = OptimiserState::new(model.weights());
        let mut learner = Learner::new(model, &state, &config, interrupt).unwrap();
        match prefetches {
            true => learner.steps_with_prefetch(6, draw, &policy_and_prediction_loss).unwrap(),
            false => learner.steps(6, draw, &policy_and_prediction_loss).unwrap(),
        }
        learner.finish().unwrap().0
    });
    assert!(plain.steps == 6 && plain == prefetched);
}
