//! Dense layers in 16-bit whole numbers, of which AVX-512 VNNI multiplies twice as many at once.
//!
//! Each row of inputs and each column of weights is scaled to the same length. No product of two
//! can then overflow, and a result is off by about one part in 10,000.

use std::arch::x86_64::{
    __m256i, __m512, __m512i, _mm512_cvtepi32_epi16, _mm512_cvtepi32_ps, _mm512_cvtps_epi32,
    _mm512_dpwssd_epi32, _mm512_fmadd_ps, _mm512_mul_ps, _mm512_reduce_add_ps, _mm512_set1_epi32,
    _mm512_set1_ps, _mm512_setzero_ps, _mm512_setzero_si512,
};

use bytemuck::must_cast as cast;

use super::{LANE, Lane};

const LENGTH: f32 = 32_000.0;
/// Keeps the scale of a row of zeros finite.
const SHORTEST: f32 = 1e-12;

/// A dense layer's weights.
#[derive(Clone, Debug)]
pub(crate) struct Quantised {
    input_lanes: usize,
    /// Two inputs by 16 outputs each, by pair of inputs and then lane of outputs.
    pairs: Vec<__m512i>,
    /// What 1 stands for in each output's column.
    units: Vec<Lane>,
}

/// The inputs in whole numbers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rounded {
    pairs: Vec<[i32; LANE / 2]>,
    /// What 1 stands for in each row.
    units: Vec<f32>,
}

impl Quantised {
    /// `weights` has a row of `outputs` numbers for each input; both counts fill whole lanes.
    pub(crate) fn new(weights: &[f32], outputs: usize) -> Self {
        let mut units = vec![0.0; outputs];
        for row in weights.chunks_exact(outputs) {
            units.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight * weight);
        }
        units.iter_mut().for_each(|unit| *unit = (unit.sqrt() + SHORTEST) / LENGTH);
        let mut pairs = Vec::with_capacity(weights.len() / (2 * LANE));
        for rows in weights.chunks_exact(2 * outputs) {
            pairs.extend((0..outputs).step_by(LANE).map(|first| {
                cast::<[i16; 2 * LANE], __m512i>(std::array::from_fn(|index| {
                    let (output, row) = (first + index / 2, index % 2);
                    let scaled = rows[row * outputs + output] / units[output];
                    (scaled + 0.5_f32.copysign(scaled)) as i16
                }))
            }));
        }
        Self { input_lanes: weights.len() / outputs / LANE, pairs, units: Lane::split(&units) }
    }

    /// `outputs += inputs * self`, for as many rows as they hold.
    #[target_feature(enable = "avx512f,avx512vnni")]
    pub(crate) fn accumulate(&self, inputs: &[Lane], outputs: &mut [Lane], rounded: &mut Rounded) {
        rounded.fill(inputs, self.input_lanes);
        let (rows, mut row) = (rounded.units.len(), 0);
        while row < rows {
            row += match rows - row {
                1 => self.rows::<1>(rounded, row, outputs),
                2 => self.rows::<2>(rounded, row, outputs),
                3 | 5 => self.rows::<3>(rounded, row, outputs),
                _ => self.rows::<4>(rounded, row, outputs),
            };
        }
    }

    #[target_feature(enable = "avx512f,avx512vnni")]
    fn rows<const ROWS: usize>(&self, inputs: &Rounded, row: usize, outputs: &mut [Lane]) -> usize {
        let mut lane = 0;
        while lane < self.units.len() {
            lane += match self.units.len() - lane {
                1 => self.tile::<ROWS, 1>(inputs, (row, lane), outputs),
                2 | 3 => self.tile::<ROWS, 2>(inputs, (row, lane), outputs),
                4 | 5 | 8 => self.tile::<ROWS, 4>(inputs, (row, lane), outputs),
                _ => self.tile::<ROWS, 6>(inputs, (row, lane), outputs),
            };
        }
        ROWS
    }

    #[target_feature(enable = "avx512f,avx512vnni")]
    fn tile<const ROWS: usize, const LANES: usize>(
        &self,
        inputs: &Rounded,
        (first_row, first_lane): (usize, usize),
        outputs: &mut [Lane],
    ) -> usize {
        let (lanes, count) = (self.units.len(), self.input_lanes * LANE / 2);
        let factors = inputs.pairs.as_flattened();
        let factors: [&[i32]; ROWS] =
            std::array::from_fn(|row| &factors[(first_row + row) * count..][..count]);
        let mut sums = [[_mm512_setzero_si512(); LANES]; ROWS];
        for (pair, weights) in (0..count).zip(self.pairs.chunks_exact(lanes)) {
            let weights = &weights[first_lane..][..LANES];
            for row in 0..ROWS {
                let factor = _mm512_set1_epi32(factors[row][pair]);
                for lane in 0..LANES {
                    sums[row][lane] = _mm512_dpwssd_epi32(sums[row][lane], weights[lane], factor);
                }
            }
        }
        let units = &self.units[first_lane..][..LANES];
        for row in 0..ROWS {
            let row_unit = _mm512_set1_ps(inputs.units[first_row + row]);
            let outputs = &mut outputs[(first_row + row) * lanes + first_lane..][..LANES];
            for lane in 0..LANES {
                let unit = _mm512_mul_ps(row_unit, cast(units[lane].0));
                let sum = _mm512_cvtepi32_ps(sums[row][lane]);
                outputs[lane].0 = cast(_mm512_fmadd_ps(sum, unit, cast(outputs[lane].0)));
            }
        }
        LANES
    }
}

impl Rounded {
    #[target_feature(enable = "avx512f")]
    fn fill(&mut self, inputs: &[Lane], lanes: usize) {
        self.pairs.resize(inputs.len(), [0; _]);
        self.units.clear();
        for (row, pairs) in inputs.chunks_exact(lanes).zip(self.pairs.chunks_exact_mut(lanes)) {
            let mut squares = _mm512_setzero_ps();
            for lane in row {
                squares = _mm512_fmadd_ps(cast(lane.0), cast(lane.0), squares);
            }
            let length = _mm512_reduce_add_ps(squares).sqrt() + SHORTEST;
            let scale = _mm512_set1_ps(LENGTH / length);
            for (lane, pairs) in row.iter().zip(pairs) {
                let whole = _mm512_cvtps_epi32(_mm512_mul_ps(cast::<_, __m512>(lane.0), scale));
                *pairs = cast::<__m256i, _>(_mm512_cvtepi32_epi16(whole));
            }
            self.units.push(length / LENGTH);
        }
    }
}
