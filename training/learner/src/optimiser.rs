//! AdamW with a running average of the weights. tch's own optimisers cannot save their state.

use anyhow::{Result, ensure};
use ndarray::{ArrayView1, ArrayViewMut1, Zip};
use serde::{Deserialize, Serialize};

use crate::config::OptimiserSettings;

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.99;
const WARM_UP_STEPS: f32 = 100.0;
const MAX_GRADIENT_NORM: f32 = 4.0;
/// However long the run, the average stays this fresh.
const MAX_AVERAGED_STEPS: f32 = 2000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Optimiser {
    pub(crate) steps: u64,
    pub(crate) weights: Vec<f32>,
    /// The weights with the noise of single steps smoothed away, which play better.
    pub(crate) averaged: Vec<f32>,
    mean: Vec<f32>,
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

    pub(crate) fn learning_rate(&self, settings: &OptimiserSettings) -> f32 {
        let steps = self.steps as f32;
        settings.learning_rate.get() * (steps / WARM_UP_STEPS).min(1.0)
            / (1.0 + steps / settings.decay_steps.0 as f32).sqrt()
    }

    /// Returns the gradient's norm. A gradient that is not finite changes nothing.
    pub(crate) fn step(
        &mut self,
        gradient: ArrayView1<f32>,
        settings: &OptimiserSettings,
    ) -> Result<f32> {
        let norm = gradient.dot(&gradient).sqrt();
        ensure!(
            norm.is_finite(),
            "the gradient is not a finite number; try a lower optimiser.learning_rate"
        );
        self.steps += 1;
        let (steps, rate) = (self.steps as f32, self.learning_rate(settings));
        let clip = (MAX_GRADIENT_NORM / norm).min(1.0);
        let mean_scale = rate / (1.0 - MEAN_DECAY.powf(steps));
        let square_scale = (1.0 - SQUARE_DECAY.powf(steps)).recip();
        let shrink = 1.0 - rate * settings.weight_decay.get();
        let fresh = (settings.averaging.get() * steps).clamp(1.0, MAX_AVERAGED_STEPS).recip();
        Zip::from(gradient)
            .and(ArrayViewMut1::from(&mut self.weights))
            .and(ArrayViewMut1::from(&mut self.averaged))
            .and(ArrayViewMut1::from(&mut self.mean))
            .and(ArrayViewMut1::from(&mut self.square))
            .for_each(|gradient, weight, averaged, mean, square| {
                let gradient = clip * gradient;
                *mean = normal(MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * gradient);
                *square =
                    normal(SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * gradient * gradient);
                *weight = normal(
                    shrink * *weight
                        - mean_scale * *mean / ((square_scale * *square).sqrt() + 1e-8),
                );
                *averaged = normal(*averaged + fresh * (*weight - *averaged));
            });
        Ok(norm)
    }
}

/// An unused input's numbers decay towards the subnormal range, where arithmetic is very slow.
fn normal(number: f32) -> f32 {
    if number.abs() < 1e-20 { 0.0 } else { number }
}
