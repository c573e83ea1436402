//! Gradient steps on a device, with the value loss that every algorithm shares.
//!
//! The weights, the optimiser's state and the running losses stay on the device from an update's
//! first step to its last, and only batches cross to it.

use std::ops::ControlFlow;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use peace_env::{Interrupt, View};
use peace_models::deepsets::SparseInputs;
use peace_models::{Model, Shape};
use peace_selfplay::Sample;
use rayon::prelude::*;
use tch::{Device, Kind, TchError, Tensor};

use crate::batch::{Batch, vector};
use crate::config::Config;
use crate::loss::{Loss, Policies, cross_entropy, entropy};
use crate::network::Network;
use crate::optimiser::{Optimiser, OptimiserState};
use crate::prefetch::prefetch;
use crate::settings;

/// The loss of the places, against that of the chances to win.
const PLACE_WEIGHT: f64 = 0.25;

type PolicyLoss<'a> = dyn Fn(&Policies) -> Result<Loss, TchError> + Sync + 'a;

/// A batch is cut into parts of this size however many threads there are, so that sums round alike.
///
/// Larger parts cost less for each position, and smaller ones can use more cores.
pub(crate) fn shard(config: &Config) -> usize {
    match config.device.0 {
        Device::Cpu if config.overlaps() => 512,
        Device::Cpu => 256,
        _ => 4096,
    }
}

/// Checks the device, and leaves the threads to rayon.
pub(crate) fn prepare_torch(device: settings::Device) -> Result<()> {
    tch::set_num_threads(1);
    // Once glibc has freed a block this large, it keeps such memory. Otherwise it would hand every
    // step's tensors back to the system, and fault them in again.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(30 << 20)));
    let (is_there, kind) = match device.0 {
        Device::Cuda(number) => ((number as i64) < tch::Cuda::device_count(), "CUDA"),
        Device::Mps => (tch::utils::has_mps(), "MPS"),
        _ => (true, "the CPU"),
    };
    ensure!(
        is_there,
        "the device {device} is not available: this libtorch has no {kind}, or the machine has no \
         such GPU. Use --device cpu, or set LIBTORCH to a libtorch with {kind} and run scripts/build"
    );
    Ok(())
}

/// Sums over the samples of an update, and for the last two over its steps.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    pub(crate) positions: f64,
    /// The KL divergence of the chances to win from their target.
    pub(crate) value: f64,
    /// The positions with a policy target, which the next three are sums over.
    pub(crate) moves: f64,
    pub(crate) policy: f64,
    pub(crate) entropy: f64,
    pub(crate) kl: f64,
    pub(crate) gradient_norm: f64,
    pub(crate) seconds: f64,
}

pub(crate) struct Learner<'a> {
    pub(crate) optimiser: Optimiser<'a>,
    objective: Objective,
    shard: usize,
    totals: Totals,
    /// The `value`, `policy`, `entropy` and `kl` of the totals.
    losses: Tensor,
    gradient_norms: Tensor,
    interrupt: Interrupt<'a>,
}

/// What a thread needs to work out a gradient.
#[derive(Clone, Copy)]
struct Objective {
    shape: Shape,
    view: View,
    kind: Kind,
    value_weight: f64,
}

impl<'a> Learner<'a> {
    /// `state` has weights for a network of `model`'s shape and view.
    pub(crate) fn new(
        model: &Model,
        state: &OptimiserState,
        config: &'a Config,
        interrupt: Interrupt<'a>,
    ) -> Result<Self, TchError> {
        let (settings, device) = (&config.optimiser, config.device.0);
        let (shape, view, value_weight) = (model.shape(), model.view(), settings.value_weight.0);
        let kind = if settings.half_precision { Kind::BFloat16 } else { Kind::Float };
        Ok(Self {
            optimiser: Optimiser::new(state, &shape.tensors(), settings, device)?,
            objective: Objective { shape, view, kind, value_weight },
            shard: shard(config),
            totals: Totals::default(),
            losses: vector(&[0.0_f32; 4], device)?,
            gradient_norms: vector(&[0.0_f32], device)?,
            interrupt,
        })
    }

    /// Takes one step on the samples that `draw` gives.
    ///
    /// Once interrupted it takes none, so that an update ends with what it has learned.
    pub(crate) fn step(
        &mut self,
        draw: impl FnOnce() -> Vec<Sample>,
        policy_loss: &PolicyLoss,
    ) -> Result<()> {
        if self.interrupt.check().is_err() {
            return Ok(());
        }
        let (started, samples) = (Instant::now(), draw());
        let Some(sums) = self.gradient(&samples, policy_loss)? else { return Ok(()) };
        self.follow(sums, &samples, started)
    }

    /// Takes `count` steps, on the samples that `draw` gives for each number from 0.
    ///
    /// A GPU learns faster than one thread can encode, so there the batches are made ahead.
    pub(crate) fn steps(
        &mut self,
        count: u64,
        draw: impl Fn(u64) -> Vec<Sample> + Sync,
        policy_loss: &PolicyLoss,
    ) -> Result<()> {
        match self.optimiser.weights.device() {
            Device::Cpu => (0..count).try_for_each(|step| self.step(|| draw(step), policy_loss)),
            _ => self.steps_with_prefetch(count, draw, policy_loss),
        }
    }

    pub(crate) fn steps_with_prefetch(
        &mut self,
        count: u64,
        draw: impl Fn(u64) -> Vec<Sample> + Sync,
        policy_loss: &PolicyLoss,
    ) -> Result<()> {
        let (objective, device) = (self.objective, self.optimiser.weights.device());
        let mut started = Instant::now();
        prefetch(
            count,
            |step| objective.encode(draw(step), device),
            |encoded| {
                if self.interrupt.check().is_err() {
                    return Ok(ControlFlow::Break(()));
                }
                let Encoded { samples, batch } = encoded.context("libtorch failed")?;
                let listed: Vec<_> = samples.iter().collect();
                let sums =
                    objective.gradient(&self.optimiser.weights, &listed, &batch, policy_loss);
                self.follow(sums.context("libtorch failed")?, &samples, started)?;
                started = Instant::now();
                Ok(ControlFlow::Continue(()))
            },
        )
    }

    fn follow(
        &mut self,
        (gradient, losses): (Tensor, Tensor),
        samples: &[Sample],
        started: Instant,
    ) -> Result<()> {
        let norm = self.optimiser.step(gradient.f_div_scalar(samples.len() as f64)?)?;
        self.losses = self.losses.f_add(&losses)?;
        self.gradient_norms = self.gradient_norms.f_add(&norm)?;
        self.totals.positions += samples.len() as f64;
        self.totals.moves += samples.iter().filter(|it| it.policy.is_some()).count() as f64;
        self.totals.seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// The gradient and the losses summed over `samples`, unless it is interrupted.
    pub(crate) fn gradient(
        &self,
        samples: &[Sample],
        policy_loss: &PolicyLoss,
    ) -> Result<Option<(Tensor, Tensor)>> {
        let (weights, objective, interrupt) =
            (&self.optimiser.weights, self.objective, self.interrupt);
        let parts: Vec<_> =
            samples.chunks(self.shard).map(|it| (it, weights.shallow_clone())).collect();
        let parts = parts.into_par_iter().with_max_len(1).map(|(samples, weights)| {
            interrupt.check().is_ok().then(|| {
                let (mut samples, others): (Vec<_>, Vec<_>) =
                    samples.iter().partition(|it| it.policy.is_some());
                samples.extend(others);
                let batch = objective.batch(&samples, weights.device())?;
                objective.gradient(&weights, &samples, &batch, policy_loss)
            })
        });
        let add = |sums: Result<(Tensor, Tensor), _>, part: Result<(Tensor, Tensor), _>| {
            let ((gradient, losses), (more_gradient, more_losses)) = (sums?, part?);
            Ok((gradient.f_add(&more_gradient)?, losses.f_add(&more_losses)?))
        };
        let sums = parts.collect::<Option<Vec<_>>>().and_then(|it| it.into_iter().reduce(add));
        sums.transpose().context("libtorch failed")
    }

    /// Fetches what was learned from the device.
    pub(crate) fn finish(self) -> Result<(OptimiserState, Totals)> {
        let started = Instant::now();
        let number = |tensor: &Tensor, index| tensor.f_double_value(&[index]);
        let totals = Totals {
            value: number(&self.losses, 0)?,
            policy: number(&self.losses, 1)?,
            entropy: number(&self.losses, 2)?,
            kl: number(&self.losses, 3)?,
            gradient_norm: number(&self.gradient_norms, 0)?,
            seconds: self.totals.seconds + started.elapsed().as_secs_f64(),
            ..self.totals
        };
        ensure!(
            totals.gradient_norm.is_finite(),
            "the gradient is not a finite number; try a lower optimiser.learning_rate"
        );
        Ok((self.optimiser.state()?, totals))
    }
}

/// Samples, those with a policy target first, and their batch on the device.
struct Encoded {
    samples: Vec<Sample>,
    batch: Batch,
}

impl Objective {
    fn encode(self, mut samples: Vec<Sample>, device: Device) -> Result<Encoded, TchError> {
        samples.sort_by_cached_key(|sample| sample.policy.is_none());
        Ok(Encoded { batch: self.batch(&samples.iter().collect::<Vec<_>>(), device)?, samples })
    }

    /// Those with a policy target must come first.
    fn batch(self, samples: &[&Sample], device: Device) -> Result<Batch, TchError> {
        let positions: Vec<_> = samples.iter().map(|sample| &sample.position).collect();
        let policies = samples.partition_point(|sample| sample.policy.is_some());
        let inputs = SparseInputs::new(&positions, policies, self.shape.architecture(), self.view);
        let inputs = match samples.iter().any(|sample| sample.styles.is_some()) {
            true => inputs.with_styles(samples.iter().map(|it| (&it.position, it.styles.as_ref()))),
            false => inputs,
        };
        Batch::of(inputs, policies, device)
    }

    fn gradient(
        self,
        weights: &Tensor,
        samples: &[&Sample],
        batch: &Batch,
        policy_loss: &PolicyLoss,
    ) -> Result<(Tensor, Tensor), TchError> {
        let targets: Vec<_> = samples.iter().map_while(|sample| sample.policy.as_ref()).collect();
        Network::over(self.shape, weights, self.kind)?.gradient(batch, |prediction| {
            let loss_of = |logs: &Tensor, by_seat| {
                cross_entropy(&Sample::targets(samples, logs.size2()?.1 as usize, by_seat), logs)
            };
            let value = loss_of(&prediction.win_chances, |it| &it.win_chances)?;
            let mut values = value.sum;
            if let Some(logs) = &prediction.places {
                let places = loss_of(logs, |it| &it.places)?.sum;
                values = values.f_add(&places.f_mul_scalar(PLACE_WEIGHT)?)?;
            }
            let policy = policy_loss(&Policies { targets, logs: &prediction.policy })?;
            let loss = values.f_mul_scalar(self.value_weight)?.f_add(&policy.sum)?;
            let entropy = entropy(&prediction.policy.f_detach()?)?;
            Ok((loss, Tensor::f_stack(&[value.kl, policy.sum.f_detach()?, entropy, policy.kl], 0)?))
        })
    }
}
