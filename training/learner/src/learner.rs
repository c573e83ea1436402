//! Gradient steps on all cores, with the value loss that every algorithm shares.

use std::ops::{AddAssign, Range};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use ndarray::Array1;
use peace_env::{Interrupt, View};
use peace_models::{Model, Shape};
use peace_selfplay::Sample;
use rayon::prelude::*;
use tch::{Device, Kind, TchError, Tensor};

use crate::batch::Batch;
use crate::loss::{Loss, Policies, cross_entropy, entropy, number};
use crate::network::Network;
use crate::optimiser::{Optimiser, OptimiserSettings};
use crate::settings;

/// A batch is cut into parts of this size however many threads there are, so that sums round alike.
pub(crate) const SHARD: usize = 256;

type PolicyLoss<'a> = dyn Fn(&Policies) -> Result<Loss, TchError> + Sync + 'a;

/// Checks the device, and leaves the threads to rayon.
pub(crate) fn prepare_torch(device: settings::Device) -> Result<()> {
    tch::set_num_threads(1);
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

/// Sums over gradient steps.
#[derive(Default)]
pub(crate) struct Totals {
    pub(crate) losses: Losses,
    pub(crate) gradient_norm: f64,
    pub(crate) seconds: f64,
}

pub(crate) struct Learner<'a> {
    pub(crate) optimiser: Optimiser,
    pub(crate) settings: &'a OptimiserSettings,
    pub(crate) totals: Totals,
    shape: Shape,
    view: View,
    device: Device,
    interrupt: Interrupt<'a>,
}

impl<'a> Learner<'a> {
    /// `optimiser` has weights for a network of `model`'s shape and view.
    pub(crate) fn new(
        model: &Model,
        optimiser: Optimiser,
        settings: &'a OptimiserSettings,
        device: Device,
        interrupt: Interrupt<'a>,
    ) -> Self {
        let (shape, view, totals) = (model.shape(), model.view(), Totals::default());
        Self { optimiser, settings, totals, shape, view, device, interrupt }
    }

    /// Takes one step on `size` samples, which `samples` gives for any range of them.
    ///
    /// Once interrupted it takes none, so that an update ends with what it has learned.
    pub(crate) fn step(
        &mut self,
        size: usize,
        samples: &(dyn Fn(Range<usize>) -> Vec<Sample> + Sync),
        policy_loss: &PolicyLoss,
    ) -> Result<()> {
        let started = Instant::now();
        let shard = if self.device == Device::Cpu { SHARD } else { size };
        let parts = (0..size.div_ceil(shard)).into_par_iter().map(|part| {
            self.interrupt.check().ok()?;
            let samples = samples(part * shard..size.min((part + 1) * shard));
            Some(self.gradient(&samples, policy_loss))
        });
        let Some(parts) = parts.collect::<Option<Vec<_>>>() else { return Ok(()) };
        let (mut mean, mut losses) =
            (Array1::zeros(self.optimiser.weights.len()), Losses::default());
        for part in parts {
            let (gradient, more) = part.context("libtorch failed")?;
            mean.scaled_add((size as f32).recip(), &Array1::from(gradient));
            losses += more;
        }
        let norm = self.optimiser.step(mean.to_vec(), &self.shape.tensors(), self.settings)?;
        self.totals.losses += losses;
        self.totals.gradient_norm += f64::from(norm);
        self.totals.seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// The gradient of the loss summed over `samples`.
    pub(crate) fn gradient(
        &self,
        samples: &[Sample],
        policy_loss: &PolicyLoss,
    ) -> Result<(Vec<f32>, Losses), TchError> {
        let OptimiserSettings { half_precision, value_weight, .. } = *self.settings;
        let kind = if half_precision { Kind::BFloat16 } else { Kind::Float };
        let network = Network::of_kind(self.shape, &self.optimiser.weights, self.device, kind)?;
        let positions = samples.iter().map(|sample| (&sample.position, sample.policy.is_some()));
        let batch = Batch::new(positions, self.view, self.device)?;
        let batch = if half_precision { batch.in_half_precision()? } else { batch };
        let prediction = network.forward(&batch)?;

        let targets: Vec<_> = samples.iter().map(|sample| sample.win_chances.clone()).collect();
        let value = cross_entropy(&targets, &prediction.win_chances)?;
        let targets = samples.iter().filter_map(|sample| sample.policy.as_ref()).collect();
        let policies = Policies { targets, logs: &prediction.policy };
        let policy = policy_loss(&policies)?;

        let loss = value.sum.f_mul_scalar(value_weight.0)?.f_add(&policy.sum)?;
        let gradient = Tensor::f_run_backward(&[loss], &[&network.flat], false, false)?.remove(0);
        let losses = Losses {
            positions: samples.len() as f64,
            value: value.kl,
            moves: policies.targets.len() as f64,
            policy: number(&policy.sum)?,
            entropy: number(&entropy(&prediction.policy)?)?,
            kl: policy.kl,
        };
        Ok((Vec::try_from(gradient.f_to(Device::Cpu)?)?, losses))
    }
}
