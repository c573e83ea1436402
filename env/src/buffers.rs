//! The arrays that a [`VecEnv`](crate::VecEnv) writes into.

use ndarray::{Array1, Array2, ArrayViewMut, ArrayViewMut1, ArrayViewMut2, Dimension};

use crate::{EnvConfig, EnvError};

/// Owned arrays with a row for each environment. See [`Step`](crate::Step) for their meaning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Batch {
    /// `[envs, features]`
    pub observations: Array2<f32>,
    /// `[envs, actions]`
    pub masks: Array2<bool>,
    /// `[envs]`
    pub seats: Array1<u8>,
    /// `[envs, players]`, by seat number.
    pub rewards: Array2<f32>,
    /// `[envs]`
    pub terminated: Array1<bool>,
    /// `[envs]`
    pub truncated: Array1<bool>,
}

/// A [`Batch`] borrowed from memory of your own. Every array must be contiguous and row-major.
#[derive(Debug)]
pub struct BatchViewMut<'a> {
    /// `[envs, features]`
    pub observations: ArrayViewMut2<'a, f32>,
    /// `[envs, actions]`
    pub masks: ArrayViewMut2<'a, bool>,
    /// `[envs]`
    pub seats: ArrayViewMut1<'a, u8>,
    /// `[envs, players]`, by seat number.
    pub rewards: ArrayViewMut2<'a, f32>,
    /// `[envs]`
    pub terminated: ArrayViewMut1<'a, bool>,
    /// `[envs]`
    pub truncated: ArrayViewMut1<'a, bool>,
}

impl Batch {
    pub(crate) fn new(envs: usize, config: &EnvConfig) -> Self {
        Self {
            observations: Array2::default((envs, config.layout().features())),
            masks: Array2::default((envs, config.rules.actions())),
            seats: Array1::default(envs),
            rewards: Array2::default((envs, config.rules.players())),
            terminated: Array1::default(envs),
            truncated: Array1::default(envs),
        }
    }
}

impl<'a> From<&'a mut Batch> for BatchViewMut<'a> {
    fn from(batch: &'a mut Batch) -> Self {
        Self {
            observations: batch.observations.view_mut(),
            masks: batch.masks.view_mut(),
            seats: batch.seats.view_mut(),
            rewards: batch.rewards.view_mut(),
            terminated: batch.terminated.view_mut(),
            truncated: batch.truncated.view_mut(),
        }
    }
}

/// A run of rows whose shapes have been checked.
pub(crate) struct Rows<'a> {
    pub(crate) observations: &'a mut [f32],
    pub(crate) masks: &'a mut [bool],
    pub(crate) seats: &'a mut [u8],
    pub(crate) rewards: &'a mut [f32],
    pub(crate) terminated: &'a mut [bool],
    pub(crate) truncated: &'a mut [bool],
}

impl<'a> Rows<'a> {
    pub(crate) fn new(
        view: BatchViewMut<'a>,
        envs: usize,
        config: &EnvConfig,
    ) -> Result<Self, EnvError> {
        Ok(Self {
            observations: flat(
                "observations",
                view.observations,
                &[envs, config.layout().features()],
            )?,
            masks: flat("masks", view.masks, &[envs, config.rules.actions()])?,
            seats: flat("seats", view.seats, &[envs])?,
            rewards: flat("rewards", view.rewards, &[envs, config.rules.players()])?,
            terminated: flat("terminated", view.terminated, &[envs])?,
            truncated: flat("truncated", view.truncated, &[envs])?,
        })
    }

    pub(crate) fn reborrow(&mut self) -> Rows<'_> {
        Rows {
            observations: self.observations,
            masks: self.masks,
            seats: self.seats,
            rewards: self.rewards,
            terminated: self.terminated,
            truncated: self.truncated,
        }
    }

    /// Splits off the first `count` rows; there must be at least one row.
    pub(crate) fn split_off_front(&mut self, count: usize) -> Self {
        let rows = self.seats.len();
        fn front<'a, T>(values: &mut &'a mut [T], count: usize, rows: usize) -> &'a mut [T] {
            let length = values.len() / rows * count;
            values.split_off_mut(..length).expect("count is within the rows")
        }
        Self {
            observations: front(&mut self.observations, count, rows),
            masks: front(&mut self.masks, count, rows),
            seats: front(&mut self.seats, count, rows),
            rewards: front(&mut self.rewards, count, rows),
            terminated: front(&mut self.terminated, count, rows),
            truncated: front(&mut self.truncated, count, rows),
        }
    }
}

fn flat<'a, T, D: Dimension>(
    name: &'static str,
    array: ArrayViewMut<'a, T, D>,
    expected: &[usize],
) -> Result<&'a mut [T], EnvError> {
    if array.shape() != expected || !array.is_standard_layout() {
        return Err(EnvError::Buffer {
            name,
            expected: expected.to_vec(),
            found: array.shape().to_vec(),
        });
    }
    Ok(array.into_slice().expect("the layout is standard"))
}
