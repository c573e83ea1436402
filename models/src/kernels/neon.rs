//! The dense layers with Arm's NEON, which give the portable kernel's results bit for bit.
//!
//! They stay in floats: NEON multiplies no more int16 numbers at once than floats, so quantising
//! would only add work.

use std::arch::aarch64::{float32x4_t, vfmaq_laneq_f32};

use bytemuck::must_cast as cast;

use super::{LANE, Lane, Matrix};

/// A register holds a quarter of a lane.
type Quarters = [float32x4_t; 4];

impl Matrix {
    /// `outputs += inputs * self`, for as many rows as they hold.
    #[target_feature(enable = "neon")]
    pub(crate) fn accumulate_neon(&self, inputs: &[Lane], outputs: &mut [Lane]) {
        let (rows, mut row) = (inputs.len() / self.input_lanes, 0);
        while row < rows {
            let inputs = &inputs[row * self.input_lanes..];
            let outputs = &mut outputs[row * self.output_lanes..];
            // Up to 16 of the 32 registers hold sums, which hides a multiply-add's latency.
            row += match rows - row {
                1 => self.rows_neon::<1, 3>(inputs, outputs),
                2 => self.rows_neon::<2, 2>(inputs, outputs),
                3 | 5 => self.rows_neon::<3, 1>(inputs, outputs),
                _ => self.rows_neon::<4, 1>(inputs, outputs),
            };
        }
    }

    #[target_feature(enable = "neon")]
    fn rows_neon<const ROWS: usize, const LANES: usize>(
        &self,
        inputs: &[Lane],
        outputs: &mut [Lane],
    ) -> usize {
        let whole = self.output_lanes / LANES * LANES;
        for first in (0..whole).step_by(LANES) {
            self.tile_neon::<ROWS, LANES>(inputs, outputs, first);
        }
        for first in whole..self.output_lanes {
            self.tile_neon::<ROWS, 1>(inputs, outputs, first);
        }
        ROWS
    }

    #[target_feature(enable = "neon")]
    fn tile_neon<const ROWS: usize, const LANES: usize>(
        &self,
        inputs: &[Lane],
        outputs: &mut [Lane],
        first: usize,
    ) {
        let place = |row: usize, lane: usize| row * self.output_lanes + first + lane;
        let mut sums: [[Quarters; LANES]; ROWS] = std::array::from_fn(|row| {
            std::array::from_fn(|lane| cast(outputs[place(row, lane)].0))
        });
        for input in 0..self.input_lanes {
            let rows: [&Lane; ROWS] =
                std::array::from_fn(|row| &inputs[row * self.input_lanes + input]);
            let squares: [&[Lane; LANE]; LANES] = std::array::from_fn(|lane| {
                &self.squares[(first + lane) * self.input_lanes + input]
            });
            for quarter in 0..4 {
                let factors = rows.map(|row| cast(row.0.as_chunks::<4>().0[quarter]));
                let weights = |step: usize| squares.map(|square| &square[4 * quarter + step]);
                add_products::<0, _, _>(&mut sums, weights(0), factors);
                add_products::<1, _, _>(&mut sums, weights(1), factors);
                add_products::<2, _, _>(&mut sums, weights(2), factors);
                add_products::<3, _, _>(&mut sums, weights(3), factors);
            }
        }
        for (row, sums) in sums.into_iter().enumerate() {
            for (lane, sum) in sums.into_iter().enumerate() {
                outputs[place(row, lane)].0 = cast(sum);
            }
        }
    }
}

/// Adds `weights` times number `STEP` of each row's register, so that one load serves four steps.
#[target_feature(enable = "neon")]
#[inline]
fn add_products<const STEP: i32, const ROWS: usize, const LANES: usize>(
    sums: &mut [[Quarters; LANES]; ROWS],
    weights: [&Lane; LANES],
    factors: [float32x4_t; ROWS],
) {
    for (lane, weights) in weights.into_iter().enumerate() {
        let weights: Quarters = cast(weights.0);
        for (sums, &factors) in sums.iter_mut().zip(&factors) {
            for (sum, &weights) in sums[lane].iter_mut().zip(&weights) {
                *sum = vfmaq_laneq_f32::<STEP>(*sum, weights, factors);
            }
        }
    }
}
