//! Gradient steps on all cores.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use ndarray::Array1;
use peace_selfplay::Sample;
use rayon::prelude::*;

use crate::config::Config;
use crate::config::values::Device;
use crate::loss::{Losses, gradient};
use crate::optimiser::Optimiser;

/// A batch is cut into parts of this size however many threads there are, so that sums round alike.
const SHARD: usize = 256;

/// Checks the device, and leaves the threads to rayon.
pub(crate) fn prepare_torch(device: Device) -> Result<()> {
    tch::set_num_threads(1);
    let (is_there, kind) = match device.0 {
        tch::Device::Cuda(number) => ((number as i64) < tch::Cuda::device_count(), "CUDA"),
        tch::Device::Mps => (tch::utils::has_mps(), "MPS"),
        _ => (true, "the CPU"),
    };
    ensure!(
        is_there,
        "the device {device} is not available: this libtorch has no {kind}, or the machine has no \
         such GPU. Use --device cpu, or set LIBTORCH to a libtorch with {kind} and run scripts/build"
    );
    Ok(())
}

/// Takes one step on `size` samples, which `samples` gives for any range of them.
///
/// Returns the losses and the gradient's norm.
pub(crate) fn step(
    optimiser: &mut Optimiser,
    config: &Config,
    size: usize,
    samples: impl Fn(Range<usize>) -> Vec<Sample> + Sync,
) -> Result<(Losses, f32)> {
    let shard = if config.device.0 == tch::Device::Cpu { SHARD } else { size };
    let parts = (0..size.div_ceil(shard)).into_par_iter().map(|part| {
        gradient(&optimiser.weights, &samples(part * shard..size.min((part + 1) * shard)), config)
    });
    let parts: Vec<_> = parts.collect::<Result<_, _>>().context("libtorch failed")?;
    let (mut mean, mut losses) = (Array1::zeros(optimiser.weights.len()), Losses::default());
    for (gradient, more) in parts {
        mean.scaled_add((size as f32).recip(), &Array1::from(gradient));
        losses += more;
    }
    Ok((losses, optimiser.step(mean.to_vec(), config.network.shape(), &config.optimiser)?))
}
