//! Matrix arithmetic on fixed-size arrays, which the compiler turns into vector instructions.
//!
//! Everything here is inlined into its caller, so one source serves each instruction set. `FUSED`
//! says whether that set has a fused multiply-add. A row's sums never depend on the rows around it.

#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(any(target_arch = "x86_64", target_feature = "simd128"))]
pub(crate) mod quantised;
#[cfg(target_feature = "simd128")]
mod simd128;
pub(crate) mod sparse;

pub(crate) const LANE: usize = 16;

/// One cache line of numbers.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Lane(pub(crate) [f32; LANE]);

impl Lane {
    /// `numbers` must fill whole lanes.
    pub(crate) fn split(numbers: &[f32]) -> Vec<Lane> {
        numbers.as_chunks().0.iter().copied().map(Lane).collect()
    }
}

#[cfg(not(target_feature = "simd128"))]
impl Lane {
    #[inline(always)]
    pub(crate) fn plus_scaled<const FUSED: bool>(mut self, other: &Lane, factor: f32) -> Lane {
        for index in 0..LANE {
            self.0[index] = multiply_add::<FUSED>(other.0[index], factor, self.0[index]);
        }
        self
    }

    #[inline(always)]
    fn plus_product<const FUSED: bool>(mut self, left: &Lane, right: &Lane) -> Lane {
        for index in 0..LANE {
            self.0[index] = multiply_add::<FUSED>(left.0[index], right.0[index], self.0[index]);
        }
        self
    }

    /// An `if` here becomes a masked store, which is slow on AMD.
    #[inline(always)]
    fn max(mut self, other: &Lane) -> Lane {
        for index in 0..LANE {
            self.0[index] = self.0[index].max(other.0[index]);
        }
        self
    }

    #[inline(always)]
    fn min(mut self, other: &Lane) -> Lane {
        for index in 0..LANE {
            self.0[index] = self.0[index].min(other.0[index]);
        }
        self
    }
}

#[cfg(not(target_feature = "simd128"))]
#[inline(always)]
fn multiply_add<const FUSED: bool>(left: f32, right: f32, sum: f32) -> f32 {
    if FUSED { left.mul_add(right, sum) } else { left * right + sum }
}

#[inline(always)]
pub(crate) fn relu(lanes: &mut [Lane]) {
    for lane in lanes {
        *lane = lane.max(&Lane::default());
    }
}

/// Clamps each number from 0 to `most`, and squares it.
#[inline(always)]
pub(crate) fn clamped_square(lanes: &mut [Lane], most: f32) {
    for lane in lanes {
        let clamped = lane.max(&Lane::default()).min(&Lane([most; LANE]));
        for (number, clamped) in lane.0.iter_mut().zip(clamped.0) {
            *number = clamped * clamped;
        }
    }
}

/// Raises each number of `most` to that of `other`.
#[inline(always)]
pub(crate) fn maximum(most: &mut [Lane], other: &[Lane]) {
    for (most, other) in most.iter_mut().zip(other) {
        *most = most.max(other);
    }
}

#[inline(always)]
pub(crate) fn dot<const FUSED: bool>(left: &[Lane], right: &[Lane]) -> f32 {
    let mut sums = Lane::default();
    for (left, right) in left.iter().zip(right) {
        sums = sums.plus_product::<FUSED>(left, right);
    }
    // Otherwise the compiler works backwards from the last sum, two numbers at a time.
    let sums = std::hint::black_box(sums.0);
    let half: [f32; 8] = std::array::from_fn(|index| sums[index] + sums[index + 8]);
    let quarter: [f32; 4] = std::array::from_fn(|index| half[index] + half[index + 4]);
    (quarter[0] + quarter[2]) + (quarter[1] + quarter[3])
}

/// Adds to `sum` the given rows of `matrix`, each times its factor. `WIDE` says that the registers
/// hold six lanes.
#[inline(always)]
pub(crate) fn add_rows<const FUSED: bool, const WIDE: bool>(
    sum: &mut [Lane],
    matrix: &[Lane],
    rows: impl Iterator<Item = (usize, f32)> + Clone,
) {
    let lanes = sum.len();
    if WIDE && let Ok(six) = sum.try_into() {
        return add_strip::<FUSED, 6>(six, matrix, lanes, rows);
    }
    if let Ok(two) = sum.try_into() {
        return add_strip::<FUSED, 2>(two, matrix, lanes, rows);
    }
    // WebAssembly's registers hold four numbers each, so a longer strip would spill.
    const STRIP: usize = if cfg!(target_arch = "wasm32") { 2 } else { 4 };
    let (strips, rest) = sum.as_chunks_mut::<STRIP>();
    for (index, strip) in strips.iter_mut().enumerate() {
        add_strip::<FUSED, STRIP>(strip, &matrix[STRIP * index..], lanes, rows.clone());
    }
    for (index, one) in rest.as_chunks_mut::<1>().0.iter_mut().enumerate() {
        add_strip::<FUSED, 1>(one, &matrix[STRIP * strips.len() + index..], lanes, rows.clone());
    }
}

#[inline(always)]
fn add_strip<const FUSED: bool, const LANES: usize>(
    sum: &mut [Lane; LANES],
    matrix: &[Lane],
    stride: usize,
    rows: impl Iterator<Item = (usize, f32)>,
) {
    let mut registers = *sum;
    for (row, factor) in rows {
        let strip = &matrix[row * stride..][..LANES];
        for lane in 0..LANES {
            registers[lane] = registers[lane].plus_scaled::<FUSED>(&strip[lane], factor);
        }
    }
    *sum = registers;
}

/// A dense layer's weights, packed so that each lane of outputs reads them in order.
#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    input_lanes: usize,
    output_lanes: usize,
    /// Squares of 16 inputs by 16 outputs, by output lane and then input lane.
    squares: Vec<[Lane; LANE]>,
}

impl Matrix {
    /// `weights` has a row of `outputs` numbers for each input; both counts fill whole lanes.
    pub(crate) fn new(weights: &[f32], outputs: usize) -> Self {
        let (input_lanes, output_lanes) = (weights.len() / outputs / LANE, outputs / LANE);
        let lanes = Lane::split(weights);
        let square = |index: usize| {
            let (output, input) = (index / input_lanes, index % input_lanes);
            std::array::from_fn(|row| lanes[(input * LANE + row) * output_lanes + output])
        };
        let squares = (0..input_lanes * output_lanes).map(square).collect();
        Self { input_lanes, output_lanes, squares }
    }

    /// `outputs += inputs * self`, for as many rows as they hold.
    #[inline(always)]
    pub(crate) fn accumulate<const FUSED: bool>(&self, inputs: &[Lane], outputs: &mut [Lane]) {
        let rows = inputs.len() / self.input_lanes;
        let mut row = 0;
        while row < rows {
            let inputs = &inputs[row * self.input_lanes..];
            let outputs = &mut outputs[row * self.output_lanes..];
            // Each tile has enough independent sums to hide a multiply-add's latency.
            row += match rows - row {
                1 => self.rows::<FUSED, 1, 4>(inputs, outputs),
                2 => self.rows::<FUSED, 2, 2>(inputs, outputs),
                3 | 5 => self.rows::<FUSED, 3, 1>(inputs, outputs),
                _ => self.rows::<FUSED, 4, 1>(inputs, outputs),
            };
        }
    }

    #[inline(always)]
    fn rows<const FUSED: bool, const ROWS: usize, const LANES: usize>(
        &self,
        inputs: &[Lane],
        outputs: &mut [Lane],
    ) -> usize {
        let mut first = 0;
        while first + LANES <= self.output_lanes {
            self.tile::<FUSED, ROWS, LANES>(inputs, outputs, first);
            first += LANES;
        }
        if LANES > 2 && first + 2 <= self.output_lanes {
            self.tile::<FUSED, ROWS, 2>(inputs, outputs, first);
            first += 2;
        }
        if first < self.output_lanes {
            self.tile::<FUSED, ROWS, 1>(inputs, outputs, first);
        }
        ROWS
    }

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "constant bounds keep the sums in registers")]
    fn tile<const FUSED: bool, const ROWS: usize, const LANES: usize>(
        &self,
        inputs: &[Lane],
        outputs: &mut [Lane],
        first: usize,
    ) {
        let mut sums = [[Lane::default(); LANES]; ROWS];
        for row in 0..ROWS {
            for lane in 0..LANES {
                sums[row][lane] = outputs[row * self.output_lanes + first + lane];
            }
        }
        for input in 0..self.input_lanes {
            let factors: [&Lane; ROWS] =
                std::array::from_fn(|row| &inputs[row * self.input_lanes + input]);
            let squares: [&[Lane; LANE]; LANES] = std::array::from_fn(|lane| {
                &self.squares[(first + lane) * self.input_lanes + input]
            });
            for step in 0..LANE {
                for row in 0..ROWS {
                    for lane in 0..LANES {
                        sums[row][lane] = sums[row][lane]
                            .plus_scaled::<FUSED>(&squares[lane][step], factors[row].0[step]);
                    }
                }
            }
        }
        for row in 0..ROWS {
            for lane in 0..LANES {
                outputs[row * self.output_lanes + first + lane] = sums[row][lane];
            }
        }
    }
}
