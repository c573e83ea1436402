//! The forward pass. [`Tensors`](super::Tensors) gives its formulas.

#[cfg(test)]
mod tests;

use std::borrow::Borrow;
use std::cell::Cell;

use peace_env::{Position, View};

use super::{Feature, Inputs, Shape, Span};
use crate::evaluations::MAX_LOGIT;
#[cfg(target_arch = "x86_64")]
use crate::kernels::quantised::{Quantised, Rounded};
use crate::kernels::{LANE, Lane, Matrix, add_rows, dot, relu};
use crate::{Evaluations, MoveLogit, softmax};

/// A batch is run in pieces of about this many seats, whose states fit the fastest cache.
const ROWS_PER_RUN: usize = 32;

#[derive(Clone, Debug)]
struct Block<Dense> {
    own: Dense,
    context: Dense,
    bias: Vec<Lane>,
    out: Dense,
}

/// The blocks, in the form that one set of instructions reads. Only a CPU that has the set gets it.
#[derive(Clone, Debug)]
enum Blocks {
    Portable(Vec<Block<Matrix>>),
    #[cfg(target_arch = "x86_64")]
    Avx2(Vec<Block<Quantised>>),
    #[cfg(target_arch = "x86_64")]
    Avx512(Vec<Block<Quantised>>),
}

fn pack<Dense>(blocks: &[[&[f32]; 4]], dense: fn(&[f32], usize) -> Dense) -> Vec<Block<Dense>> {
    let block = |&[own, context, bias, out]: &[&[f32]; 4]| {
        let [own, context, out] = [own, context, out].map(|weights| dense(weights, bias.len()));
        Block { own, context, bias: Lane::split(bias), out }
    };
    blocks.iter().map(block).collect()
}

impl Blocks {
    /// With the best instructions that this CPU has.
    fn fastest(blocks: &[[&[f32]; 4]]) -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni") {
            return Self::Avx512(pack(blocks, Quantised::new));
        }
        Self::fastest_without_avx512(blocks)
    }

    fn fastest_without_avx512(blocks: &[[&[f32]; 4]]) -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            return Self::Avx2(pack(blocks, Quantised::new));
        }
        Self::portable(blocks)
    }

    fn portable(blocks: &[[&[f32]; 4]]) -> Self {
        Self::Portable(pack(blocks, Matrix::new))
    }
}

/// The weights, laid out for inference.
#[derive(Clone, Debug)]
pub(crate) struct Network {
    lanes: usize,
    table: Vec<Lane>,
    seat: Vec<Lane>,
    blocks: Blocks,
    value: Vec<Lane>,
    target: Vec<Lane>,
    mover: Vec<Lane>,
    class_bias: Vec<f32>,
}

#[derive(Clone, Debug, Default)]
struct Scratch {
    /// These two have a row for each seat.
    states: Vec<Lane>,
    hidden: Vec<Lane>,
    /// These two have a row for each position.
    pooled: Vec<Lane>,
    shared: Vec<Lane>,
    #[cfg(target_arch = "x86_64")]
    rounded: Rounded,
}

fn terms(features: &[Feature]) -> impl Iterator<Item = (usize, f32)> + Clone {
    features.iter().map(|feature| (feature.index as usize, feature.value))
}

impl Network {
    /// `weights` must have the length that `shape` asks for.
    pub(crate) fn new(shape: Shape, weights: &[f32]) -> Self {
        Self::packed_by(Blocks::fastest, shape, weights)
    }

    /// Like [`Network::new`], but all in 32-bit floats.
    pub(crate) fn unquantised(shape: Shape, weights: &[f32]) -> Self {
        Self::packed_by(Blocks::portable, shape, weights)
    }

    fn packed_by(pack: fn(&[[&[f32]; 4]]) -> Blocks, shape: Shape, mut weights: &[f32]) -> Self {
        let tensors = shape
            .map_tensors(|tensor| weights.split_off(..tensor.weights()).expect("the length fits"));
        Self {
            lanes: shape.width() / LANE,
            table: Lane::split(tensors.table),
            seat: Lane::split(tensors.seat),
            blocks: pack(&tensors.blocks),
            value: Lane::split(tensors.value),
            target: Lane::split(tensors.target),
            mover: Lane::split(tensors.mover),
            class_bias: tensors.class_bias.to_vec(),
        }
    }

    /// Appends the answers for `positions` to `out`.
    pub(crate) fn evaluate(
        &self,
        positions: impl IntoIterator<Item = impl Borrow<Position>>,
        view: View,
        out: &mut Evaluations,
    ) {
        // Taken and not borrowed, since `positions` may itself evaluate.
        thread_local!(static MEMORY: Cell<Option<Box<(Inputs, Scratch)>>> = const { Cell::new(None) });
        let mut memory = MEMORY.take().unwrap_or_default();
        let (inputs, scratch) = &mut *memory;
        for position in positions {
            inputs.push(position.borrow(), view);
            if inputs.rows.len() >= ROWS_PER_RUN {
                self.run(inputs, scratch, out);
                inputs.clear();
            }
        }
        if !inputs.spans.is_empty() {
            self.run(inputs, scratch, out);
            inputs.clear();
        }
        MEMORY.set(Some(memory));
    }

    /// Appends the answers for `inputs` to `outputs`.
    #[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "run-time CPU detection"))]
    fn run(&self, inputs: &Inputs, scratch: &mut Scratch, outputs: &mut Evaluations) {
        match &self.blocks {
            Blocks::Portable(blocks) => self.run_portable(blocks, inputs, scratch, outputs),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `Blocks` detected the features that the function is compiled for.
            Blocks::Avx2(blocks) => unsafe { self.run_avx2(blocks, inputs, scratch, outputs) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `Blocks` detected the features that the function is compiled for.
            Blocks::Avx512(blocks) => unsafe { self.run_avx512(blocks, inputs, scratch, outputs) },
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512vnni")]
    fn run_avx512(
        &self,
        blocks: &[Block<Quantised>],
        inputs: &Inputs,
        scratch: &mut Scratch,
        out: &mut Evaluations,
    ) {
        let mut rounded = std::mem::take(&mut scratch.rounded);
        self.forward::<true, true, _>(blocks, inputs, scratch, out, |dense, from, to| {
            dense.accumulate_avx512(from, to, &mut rounded);
        });
        scratch.rounded = rounded;
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma")]
    fn run_avx2(
        &self,
        blocks: &[Block<Quantised>],
        inputs: &Inputs,
        scratch: &mut Scratch,
        out: &mut Evaluations,
    ) {
        let mut rounded = std::mem::take(&mut scratch.rounded);
        self.forward::<true, true, _>(blocks, inputs, scratch, out, |dense, from, to| {
            dense.accumulate_avx2(from, to, &mut rounded);
        });
        scratch.rounded = rounded;
    }

    #[inline(never)]
    fn run_portable(
        &self,
        blocks: &[Block<Matrix>],
        inputs: &Inputs,
        scratch: &mut Scratch,
        out: &mut Evaluations,
    ) {
        const FUSED: bool = cfg!(target_arch = "aarch64");
        self.forward::<FUSED, false, _>(blocks, inputs, scratch, out, Matrix::accumulate::<FUSED>);
    }

    #[inline(always)]
    fn forward<const FUSED: bool, const WIDE: bool, Dense>(
        &self,
        blocks: &[Block<Dense>],
        inputs: &Inputs,
        scratch: &mut Scratch,
        out: &mut Evaluations,
        mut accumulate: impl FnMut(&Dense, &[Lane], &mut [Lane]),
    ) {
        let (lanes, zero) = (self.lanes, Lane::default());
        scratch.states.resize(inputs.rows.len() * lanes, zero);
        scratch.hidden.resize(inputs.rows.len() * lanes, zero);
        scratch.pooled.resize(inputs.spans.len() * 2 * lanes, zero);
        scratch.shared.resize(inputs.spans.len() * lanes, zero);
        self.embed::<FUSED, WIDE>(inputs, scratch);
        for block in blocks {
            self.refine::<FUSED, WIDE, _>(block, &inputs.spans, scratch, &mut accumulate);
        }
        for span in &inputs.spans {
            self.read_out::<FUSED>(inputs, span, &scratch.states[span.rows.start * lanes..], out);
        }
    }

    #[inline(always)]
    fn embed<const FUSED: bool, const WIDE: bool>(&self, inputs: &Inputs, scratch: &mut Scratch) {
        let shared = &mut scratch.shared;
        for span in &inputs.spans {
            let table = &mut shared[..self.lanes];
            table.fill(Lane::default());
            add_rows::<FUSED, WIDE>(
                table,
                &self.table,
                terms(&inputs.features[span.features.clone()]),
            );
            for row in span.rows.clone() {
                let state = &mut scratch.states[row * self.lanes..][..self.lanes];
                state.copy_from_slice(table);
                let features = &inputs.features[inputs.rows[row].features.clone()];
                add_rows::<FUSED, WIDE>(state, &self.seat, terms(features));
            }
        }
        relu(&mut scratch.states);
    }

    #[inline(always)]
    fn refine<const FUSED: bool, const WIDE: bool, Dense>(
        &self,
        block: &Block<Dense>,
        spans: &[Span],
        scratch: &mut Scratch,
        accumulate: &mut impl FnMut(&Dense, &[Lane], &mut [Lane]),
    ) {
        let (Scratch { states, hidden, pooled, shared, .. }, lanes) = (scratch, self.lanes);
        for (index, span) in spans.iter().enumerate() {
            let (mean, mover) = pooled[index * 2 * lanes..][..2 * lanes].split_at_mut(lanes);
            let share = (span.rows.len() as f32).recip();
            mean.fill(Lane::default());
            add_rows::<FUSED, WIDE>(mean, states, span.rows.clone().map(|row| (row, share)));
            mover.copy_from_slice(&states[span.rows.start * lanes..][..lanes]);
            shared[index * lanes..][..lanes].copy_from_slice(&block.bias);
        }
        accumulate(&block.context, pooled, shared);
        for (index, span) in spans.iter().enumerate() {
            for row in span.rows.clone() {
                hidden[row * lanes..][..lanes].copy_from_slice(&shared[index * lanes..][..lanes]);
            }
        }
        accumulate(&block.own, states, hidden);
        relu(hidden);
        accumulate(&block.out, hidden, states);
    }

    #[inline(always)]
    fn read_out<const FUSED: bool>(
        &self,
        inputs: &Inputs,
        span: &Span,
        states: &[Lane],
        out: &mut Evaluations,
    ) {
        let lanes = self.lanes;
        let (first_chance, first_move) = (out.win_chances.len(), out.moves.len());
        out.win_chances.resize(first_chance + span.players, f32::NEG_INFINITY);
        let chances = &mut out.win_chances[first_chance..];
        for (index, row) in inputs.rows[span.rows.clone()].iter().enumerate() {
            chances[row.seat.index()] = finite(dot::<FUSED>(&self.value, &states[index * lanes..]));
        }
        softmax(chances);
        for choice in &inputs.choices[span.choices.clone()] {
            let (class, row) = (usize::from(choice.class), usize::from(choice.row));
            let logit =
                dot::<FUSED>(&self.target[class * lanes..][..lanes], &states[row * lanes..])
                    + dot::<FUSED>(&self.mover[class * lanes..][..lanes], states)
                    + self.class_bias[class];
            out.moves.push(MoveLogit { mv: choice.mv, logit: finite(logit) });
        }
        out.parts.push([first_chance..out.win_chances.len(), first_move..out.moves.len()]);
    }
}

/// Finite weights can still overflow, and no caller should have to handle that.
#[inline(always)]
fn finite(logit: f32) -> f32 {
    if logit.is_nan() { 0.0 } else { logit.clamp(-MAX_LOGIT, MAX_LOGIT) }
}
