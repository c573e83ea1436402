//! Muon for the large matrices, AdamW for the rest, and a running average of the weights.
//!
//! tch's own optimisers cannot save their state.

use anyhow::{Result, ensure};
use ndarray::{Array2, ArrayView1};
use peace_models::deepsets::Tensor;
use peace_models::{ModelError, Shape};
use peace_selfplay::bulk;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::settings::{Count, Fraction, Positive, Real, Weight, settings};

settings!(OptimiserSettings {
    /// The peak, which is reached after 100 steps.
    learning_rate: Positive<1> = Real(0.003),
    /// The rate is divided by sqrt(1 + steps / decay_steps), whatever the budget.
    decay_steps: Count<1, 1_000_000_000_000> = Count(4000),
    /// Positions in a gradient step. Each 256 of them can use a core.
    batch: Count<16, 65_536> = Count(512),
    /// Each step shrinks the weights by this times the learning rate.
    weight_decay: Fraction = Real(0.01),
    /// The value loss counts this many times the policy's.
    value_weight: Weight = Real(8.0),
    /// The saved model averages the weights over about this share of the latest steps.
    averaging: Fraction = Real(0.03),
    /// Works out gradients in bfloat16: faster on a CPU or GPU made for it, and slower on others.
    half_precision: bool = false,
});

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.99;
const WARM_UP_STEPS: f32 = 100.0;
const MAX_GRADIENT_NORM: f32 = 4.0;
/// However long the run, the average stays this fresh.
const MAX_AVERAGED_STEPS: f32 = 2000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Optimiser {
    pub(crate) steps: u64,
    #[serde(with = "bulk")]
    pub(crate) weights: Vec<f32>,
    /// The weights with the noise of single steps smoothed away, which play better.
    #[serde(with = "bulk")]
    pub(crate) averaged: Vec<f32>,
    /// Running means of the gradient and of its square.
    #[serde(with = "bulk")]
    mean: Vec<f32>,
    #[serde(with = "bulk")]
    square: Vec<f32>,
}

impl Optimiser {
    pub(crate) fn new(weights: &[f32]) -> Self {
        let zeros = vec![0.0; weights.len()];
        Self {
            steps: 0,
            weights: weights.into(),
            averaged: weights.into(),
            mean: zeros.clone(),
            square: zeros,
        }
    }

    /// Makes room for the features that came after `input_version`.
    pub(crate) fn upgrade(&mut self, shape: Shape, input_version: u32) -> Result<(), ModelError> {
        for numbers in [&mut self.weights, &mut self.averaged, &mut self.mean, &mut self.square] {
            *numbers = shape.upgrade(input_version, numbers)?;
        }
        Ok(())
    }

    pub(crate) fn learning_rate(&self, settings: &OptimiserSettings) -> f32 {
        let steps = self.steps as f32;
        settings.learning_rate.get() * (steps / WARM_UP_STEPS).min(1.0)
            / (1.0 + steps / settings.decay_steps.0 as f32).sqrt()
    }

    /// Returns the gradient's norm. A gradient that is not finite changes nothing.
    pub(crate) fn step(
        &mut self,
        mut gradient: Vec<f32>,
        tensors: &[Tensor],
        settings: &OptimiserSettings,
    ) -> Result<f32> {
        let norm = ArrayView1::from(&gradient).dot(&ArrayView1::from(&gradient)).sqrt();
        ensure!(
            norm.is_finite(),
            "the gradient is not a finite number; try a lower optimiser.learning_rate"
        );
        self.steps += 1;
        let clip = (MAX_GRADIENT_NORM / norm).min(1.0);
        for ((gradient, mean), square) in
            gradient.iter_mut().zip(&mut self.mean).zip(&mut self.square)
        {
            *gradient *= clip;
            *mean = normal(MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * *gradient);
            *square = normal(SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * gradient.powi(2));
        }

        let (mut rest, mut start) = (gradient.as_mut_slice(), 0);
        let parts = tensors.iter().map(|tensor| {
            let part = rest.split_off_mut(..tensor.weights()).expect("the shape fits the weights");
            start += part.len();
            (tensor, start - part.len(), part)
        });
        let parts: Vec<_> = parts.collect();
        parts
            .into_par_iter()
            .with_max_len(1)
            .for_each(|(tensor, start, part)| self.turn_into_direction(tensor, start, part));

        let rate = self.learning_rate(settings);
        let shrink = 1.0 - rate * settings.weight_decay.get();
        let fresh =
            (settings.averaging.get() * self.steps as f32).clamp(1.0, MAX_AVERAGED_STEPS).recip();
        for ((direction, weight), averaged) in
            gradient.iter().zip(&mut self.weights).zip(&mut self.averaged)
        {
            *weight = normal(shrink * *weight - rate * direction);
            *averaged = normal(*averaged + fresh * (*weight - *averaged));
        }
        Ok(norm)
    }

    /// Replaces the gradient of `tensor`, whose weights begin at `start`, with the way to move.
    fn turn_into_direction(&self, tensor: &Tensor, start: usize, gradient: &mut [f32]) {
        let (mean, square) = (&self.mean[start..], &self.square[start..]);
        if !tensor.is_head() && tensor.size[0] > 1 {
            let ahead = gradient
                .iter()
                .zip(mean)
                .map(|(now, mean)| MEAN_DECAY * mean + (1.0 - MEAN_DECAY) * now);
            let ahead = Array2::from_shape_vec(tensor.size, ahead.collect()).expect("it fits");
            // This makes the step about as long as Adam's, so that one rate serves both.
            let scale = 0.2 * (tensor.size[0].max(tensor.size[1]) as f32).sqrt();
            gradient.iter_mut().zip(&orthogonal(ahead)).for_each(|(out, way)| *out = scale * way);
        } else {
            let unbiased = |decay: f32| (1.0 - decay.powf(self.steps as f32)).recip();
            let (mean_scale, square_scale) = (unbiased(MEAN_DECAY), unbiased(SQUARE_DECAY));
            for ((out, mean), square) in gradient.iter_mut().zip(mean).zip(square) {
                *out = mean_scale * mean / ((square_scale * square).sqrt() + 1e-8);
            }
        }
    }
}

/// Newton-Schulz iteration, which brings every singular value near 1.
fn orthogonal(mut matrix: Array2<f32>) -> Array2<f32> {
    let norm = matrix.iter().map(|number| number * number).sum::<f32>().sqrt() + 1e-12;
    // Products of the tiniest entries would be subnormal.
    matrix.mapv_inplace(|number| if number.abs() < 1e-8 * norm { 0.0 } else { number / norm });
    for _ in 0..5 {
        let gram = matrix.t().dot(&matrix);
        let mut factor = 2.0315 * gram.dot(&gram) - 4.775 * gram;
        factor.diag_mut().mapv_inplace(|number| number + 3.4445);
        matrix = matrix.dot(&factor);
    }
    matrix
}

/// An unused input's numbers decay towards the subnormal range, where arithmetic is very slow.
fn normal(number: f32) -> f32 {
    if number.abs() < 1e-20 { 0.0 } else { number }
}

/// `tests/pytorch/optimiser.py` takes the same steps with `torch.optim`, and wrote the numbers.
#[cfg(test)]
#[test]
fn muon_and_adamw_give_the_weights_that_pytorch_gives() {
    let noise = |stream: u64, count: usize| -> Vec<f32> {
        let hash = |index: u64| (index + 7919 * stream).pow(2) % 65_521 * 40_503 % 65_521;
        (0..count as u64).map(|index| hash(index) as f32 / 32_760.0 - 1.0).collect()
    };
    let tensors = Shape::new(16, 1).unwrap().tensors_of_version(1);
    let count = tensors.iter().map(Tensor::weights).sum();
    let (learning_rate, decay_steps, weight_decay) = (Real(0.05), Count(50), Real(0.1));
    let settings =
        OptimiserSettings { learning_rate, decay_steps, weight_decay, ..Default::default() };
    let mut optimiser = Optimiser::new(&noise(0, count));
    for step in 1..=110 {
        // Every third gradient is long enough to be clipped.
        let scale = if step % 3 == 0 { 0.5 } else { 0.02 };
        let gradient = noise(step, count).iter().map(|number| scale * number).collect();
        optimiser.step(gradient, &tensors, &settings).unwrap();
    }

    let expected: std::collections::HashMap<String, [f32; 6]> =
        serde_json::from_str(include_str!("../tests/pytorch/optimiser.json")).unwrap();
    let mut rest = optimiser.weights.as_slice();
    for tensor in &tensors {
        let weights = rest.split_off(..tensor.weights()).unwrap();
        for (index, expected) in expected[&tensor.name].into_iter().enumerate() {
            let found = weights[index * (weights.len() - 1) / 5];
            assert!((found - expected).abs() < 1e-5, "{}: {found}, not {expected}", tensor.name);
        }
    }
}
