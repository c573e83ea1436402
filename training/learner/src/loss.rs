//! The two learners' losses, and their gradient.

use std::ops::AddAssign;

use peace_selfplay::{PolicyTarget, Sample};
use tch::{Device, Kind, TchError, Tensor};

use crate::batch::{Batch, matrix, pad};
use crate::config::Config;
use crate::network::Network;

/// Sums over samples.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Losses {
    pub(crate) positions: f64,
    /// The KL divergence of the chances to win from their target.
    pub(crate) value: f64,
    /// The positions with a policy target, which the rest are sums over.
    pub(crate) moves: f64,
    pub(crate) policy: f64,
    pub(crate) entropy: f64,
    /// From the search's policy, or for a drawn move from the one that played.
    pub(crate) kl: f64,
}

impl AddAssign for Losses {
    fn add_assign(&mut self, other: Self) {
        self.positions += other.positions;
        self.value += other.value;
        self.moves += other.moves;
        self.policy += other.policy;
        self.entropy += other.entropy;
        self.kl += other.kl;
    }
}

fn sum(tensor: Tensor) -> Result<Tensor, TchError> {
    tensor.f_sum(Kind::Float)
}

fn number(tensor: &Tensor) -> Result<f64, TchError> {
    tensor.f_double_value(&[])
}

/// Padding has a logarithm of 0, so it adds nothing.
fn entropy(logs: &Tensor) -> Result<Tensor, TchError> {
    sum(logs.f_exp()?.f_mul(logs)?)?.f_neg()
}

/// The targets, and the rows of `logs` that they are for.
fn with_rows<T>(targets: Vec<(i64, T)>, logs: &Tensor) -> Result<(Vec<T>, Tensor), TchError> {
    let (rows, targets): (Vec<_>, _) = targets.into_iter().unzip();
    Ok((targets, logs.f_index_select(0, &Tensor::f_from_slice(&rows)?.f_to(logs.device())?)?))
}

/// The summed cross-entropy, and the KL divergence that is part of it.
fn cross_entropy(targets: &[Vec<f32>], logs: &Tensor) -> Result<(Tensor, f64), TchError> {
    let targets = pad(targets, 0.0, logs.device())?;
    let loss = sum(targets.f_mul(&logs.f_narrow(1, 0, targets.size()[1])?)?)?.f_neg()?;
    // With the luck taken out, a single target can fall below zero.
    let divergence = number(&loss)? + number(&sum(targets.f_xlogy(&targets.f_abs()?)?)?)?;
    Ok((loss, divergence))
}

/// PPO's clipped objective as a summed loss, and an estimate of the KL divergence.
///
/// Each of `played` is a choice, its old logarithm of probability, and its advantage.
fn clipped_surrogate(
    played: &[[f32; 3]],
    logs: &Tensor,
    clip: f64,
) -> Result<(Tensor, f64), TchError> {
    let played = matrix(played.as_flattened(), 3, logs.device())?;
    let column = |index| played.f_narrow(1, index, 1);
    let (choices, advantages) = (column(0)?.f_to_kind(Kind::Int64)?, column(2)?);
    // The clamp keeps the exponential finite; the clip has taken effect long before it.
    let log_ratios = logs.f_gather(1, &choices, false)?.f_sub(&column(1)?)?.f_clamp(-20.0, 20.0)?;
    let ratios = log_ratios.f_exp()?;
    let clipped = ratios.f_clamp(1.0 - clip, 1.0 + clip)?.f_mul(&advantages)?;
    let loss = sum(ratios.f_mul(&advantages)?.f_minimum(&clipped)?)?.f_neg()?;
    Ok((loss, number(&sum(ratios.f_sub_scalar(1.0)?.f_sub(&log_ratios)?)?)?))
}

/// The gradient of the loss summed over `samples`.
pub(crate) fn gradient(
    weights: &[f32],
    samples: &[Sample],
    config: &Config,
) -> Result<(Vec<f32>, Losses), TchError> {
    let device = config.device.0;
    let kind = if config.optimiser.half_precision { Kind::BFloat16 } else { Kind::Float };
    let network = Network::of_kind(config.network.shape(), weights, device, kind)?;
    let positions = samples.iter().map(|sample| (&sample.position, sample.policy.is_some()));
    let batch = Batch::new(positions, config.network.view(), device)?;
    let batch = if config.optimiser.half_precision { batch.in_half_precision()? } else { batch };
    let prediction = network.forward(&batch)?;

    let targets: Vec<_> = samples.iter().map(|sample| sample.win_chances.clone()).collect();
    let (value_loss, value) = cross_entropy(&targets, &prediction.win_chances)?;
    let (mut searched, mut played) = (Vec::new(), Vec::new());
    for (target, row) in samples.iter().filter_map(|sample| sample.policy.as_ref()).zip(0..) {
        match *target {
            PolicyTarget::Searched(ref policy) => searched.push((row, policy.clone())),
            PolicyTarget::Played { choice, log_probability, advantage } => {
                played.push((row, [choice as f32, log_probability, advantage]));
            }
        }
    }
    let (searched, logs) = with_rows(searched, &prediction.policy)?;
    let (mut policy_loss, mut kl) = cross_entropy(&searched, &logs)?;
    let (played, logs) = with_rows(played, &prediction.policy)?;
    if !played.is_empty() {
        let (surrogate, moved) = clipped_surrogate(&played, &logs, config.ppo.clip.0)?;
        let bonus = entropy(&logs)?.f_mul_scalar(config.ppo.entropy.0)?;
        (policy_loss, kl) = (policy_loss.f_add(&surrogate)?.f_sub(&bonus)?, kl + moved);
    }

    let loss = value_loss.f_mul_scalar(config.optimiser.value_weight.0)?.f_add(&policy_loss)?;
    let gradient = Tensor::f_run_backward(&[loss], &[&network.flat], false, false)?.remove(0);
    let losses = Losses {
        positions: samples.len() as f64,
        value,
        moves: (searched.len() + played.len()) as f64,
        policy: number(&policy_loss)?,
        entropy: number(&entropy(&prediction.policy)?)?,
        kl,
    };
    Ok((Vec::try_from(gradient.f_to(Device::Cpu)?)?, losses))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use ndarray::Array1;
    use peace_env::{Rng, Rules};
    use peace_models::Model;
    use peace_selfplay::{Job, League, rollouts};

    use super::*;

    /// A game with both kinds of policy target.
    fn setting() -> (Config, Model, Vec<Sample>) {
        let mut config = Config::default();
        config.ppo.late_search = true;
        let model = Model::random(config.network.shape(), config.network.view(), &mut Rng::new(1));
        let (league, stop) = (League::self_play(Rules::default()), AtomicBool::new(false));
        let job = Job { model: &model, league: &league, seed: 1, games: 0..1, stop: &stop };
        let (samples, _) = rollouts(&job, config.estimator()).unwrap();
        (config, model, samples)
    }

    fn of(model: &Model, samples: &[Sample], config: &Config) -> Array1<f32> {
        gradient(model.weights(), samples, config).unwrap().0.into()
    }

    fn gap(found: &Array1<f32>, expected: &Array1<f32>) -> f32 {
        ((found - expected).pow2().sum() / expected.pow2().sum()).sqrt()
    }

    #[test]
    fn a_batch_of_both_kinds_of_target_has_the_sum_of_their_gradients() {
        let (config, model, samples) = setting();
        let is_searched =
            |sample: &Sample| matches!(sample.policy, Some(PolicyTarget::Searched(_)));
        let (searched, others): (Vec<_>, Vec<_>) = samples.iter().cloned().partition(is_searched);
        assert!(!searched.is_empty() && others.iter().any(|sample| sample.policy.is_some()));
        let apart = of(&model, &searched, &config) + of(&model, &others, &config);
        assert!(gap(&of(&model, &samples, &config), &apart) < 1e-4);
    }

    #[test]
    fn half_precision_gives_nearly_the_same_gradient() {
        let (mut config, model, samples) = setting();
        let full = of(&model, &samples, &config);
        config.optimiser.half_precision = true;
        let gap = gap(&of(&model, &samples, &config), &full);
        assert!(1e-4 < gap && gap < 0.1, "{gap}");
    }
}
