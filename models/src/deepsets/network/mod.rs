//! The forward pass. [`Tensors`](super::Tensors) gives its formulas.

mod heads;
mod instructions;
#[cfg(test)]
mod tests;

use std::borrow::Borrow;
use std::cell::Cell;

use peace_env::{Position, Rank, View};
use smallvec::SmallVec;

use super::features::ZONE_FEATURES;
use super::inputs::{Inputs, Span};
use super::shape::STYLE_WIDTH;
use super::{Architecture, CLAMP, Shape};
#[cfg(any(target_arch = "x86_64", target_feature = "simd128"))]
use crate::kernels::quantised::Rounded;
use crate::kernels::sparse::Nonzero;
use crate::kernels::{LANE, Lane, add_rows, clamped_square, maximum, relu};
use crate::{Evaluations, Styles};
use heads::Heads;
use instructions::{Blocks, Weights};

/// A batch is run in pieces of about this many seats, whose states fit the fastest cache.
const ROWS_PER_RUN: usize = 32;

#[derive(Clone, Debug)]
struct Block<Dense> {
    own: Dense,
    ring: Option<Dense>,
    context: Dense,
    bias: Vec<Lane>,
    out: Dense,
}

/// The weights, laid out for inference.
#[derive(Clone, Debug)]
pub(crate) struct Network {
    lanes: usize,
    table: Vec<Lane>,
    seat: Vec<Lane>,
    style: Option<[Vec<Lane>; 2]>,
    blocks: Blocks,
    heads: Heads,
    architecture: Architecture,
}

/// What each seat's style adds to its state, by seat number. It is empty if none is known.
#[derive(Clone, Debug, Default)]
pub(crate) struct StyleStates(Vec<Lane>);

#[derive(Clone, Debug, Default)]
struct Scratch {
    styles: StyleStates,
    /// These three have a row for each seat.
    states: Vec<Lane>,
    neighbours: Vec<Lane>,
    hidden: Vec<Lane>,
    /// These two have a row for each position.
    pooled: Vec<Lane>,
    shared: Vec<Lane>,
    #[cfg(any(target_arch = "x86_64", target_feature = "simd128"))]
    rounded: Rounded,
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

    fn packed_by(pack: fn(&Weights) -> Blocks, shape: Shape, mut weights: &[f32]) -> Self {
        let tensors = shape
            .map_tensors(|tensor| weights.split_off(..tensor.weights()).expect("the length fits"));
        let blocks = pack(&tensors);
        Self {
            lanes: shape.width() / LANE,
            table: Lane::split(tensors.table),
            seat: Lane::split(tensors.seat),
            style: tensors.style.map(|layers| layers.map(Lane::split)),
            blocks,
            heads: Heads::new(tensors.value, tensors.place, tensors.policy),
            architecture: shape.architecture(),
        }
    }

    /// `None` if this architecture reads no styles.
    pub(crate) fn embed_styles(&self, styles: &Styles) -> Option<StyleStates> {
        let ([first, second], by_seat) = (self.style.as_ref()?, styles.features());
        let mut states = vec![Lane::default(); by_seat.len() * self.lanes];
        for (features, state) in by_seat.iter().zip(states.chunks_exact_mut(self.lanes)) {
            let mut hidden = [Lane::default(); STYLE_WIDTH / LANE];
            let is_used = |&(_, value): &(usize, f32)| value != 0.0;
            let inputs = features.iter().copied().enumerate().filter(is_used);
            add_rows::<false, false>(&mut hidden, first, inputs);
            relu(&mut hidden);
            let inputs = hidden.iter().flat_map(|lane| lane.0).enumerate().filter(is_used);
            add_rows::<false, false>(state, second, inputs);
        }
        Some(StyleStates(states))
    }

    /// Appends the answers for `positions` to `out`.
    pub(crate) fn evaluate(
        &self,
        positions: impl IntoIterator<Item = impl Borrow<Position>>,
        view: View,
        styles: &StyleStates,
        out: &mut Evaluations,
    ) {
        // Taken and not borrowed, since `positions` may itself evaluate.
        thread_local!(static MEMORY: Cell<Option<Box<(Inputs, Scratch)>>> = const { Cell::new(None) });
        let mut memory = MEMORY.take().unwrap_or_default();
        let (inputs, scratch) = &mut *memory;
        scratch.styles.0.clone_from(&styles.0);
        let (mut positions, mut piece) = (positions.into_iter(), SmallVec::<[_; 16]>::new());
        loop {
            while inputs.rows.len() < ROWS_PER_RUN
                && let Some(position) = positions.next()
            {
                inputs.push(position.borrow(), self.architecture, view);
                piece.extend(self.heads.predicts_places().then_some(position));
            }
            let (first, is_last) = (out.len(), inputs.rows.len() < ROWS_PER_RUN);
            if !inputs.spans.is_empty() {
                self.run(inputs, scratch, out);
                inputs.clear();
            }
            (first..).zip(piece.drain(..)).for_each(|(at, it)| out.settle_places(at, it.borrow()));
            if is_last {
                break;
            }
        }
        MEMORY.set(Some(memory));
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
            let states = &scratch.states[span.rows.start * lanes..span.rows.end * lanes];
            self.heads.read_out::<FUSED, WIDE>(inputs, span, states, &mut scratch.hidden, out);
        }
    }

    #[inline(always)]
    fn embed<const FUSED: bool, const WIDE: bool>(&self, inputs: &Inputs, scratch: &mut Scratch) {
        let (table, mut nonzero) = (&mut scratch.shared[..self.lanes], Nonzero::new());
        for (span, features) in inputs.spans.iter().zip(&inputs.tables) {
            table.fill(Lane::default());
            add_rows::<FUSED, WIDE>(table, &self.table, nonzero.of(features, 0));
            for row in span.rows.clone() {
                let state = &mut scratch.states[row * self.lanes..][..self.lanes];
                state.copy_from_slice(table);
                // Face-up cards are added one by one in their slots' order, as they always were:
                // another order would round differently, and change stored models' seeded games.
                let (features, [a, b, c]) = (&inputs.seats[row], inputs.rows[row].slots);
                let card = |slot: u8| {
                    (ZONE_FEATURES + usize::from(slot), f32::from(usize::from(slot) < Rank::COUNT))
                };
                let order = (row - span.rows.start).min(4);
                let [last, share, forced] = [5, 6, 7].map(|place| (place, features[place]));
                let first = [(order, 1.0), last, share, forced, card(a), card(b), card(c)];
                let rest = nonzero.of(features, ZONE_FEATURES + Rank::COUNT);
                add_rows::<FUSED, WIDE>(state, &self.seat, first.into_iter());
                add_rows::<FUSED, WIDE>(state, &self.seat, rest);
                let (styles, seat) = (&scratch.styles.0, inputs.rows[row].seat.index());
                if seat * self.lanes < styles.len() {
                    add_rows::<FUSED, WIDE>(state, styles, [(seat, 1.0)].into_iter());
                }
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
        let (Scratch { states, neighbours, hidden, pooled, shared, .. }, lanes) =
            (scratch, self.lanes);
        for (index, span) in spans.iter().enumerate() {
            let (mean, other) = pooled[index * 2 * lanes..][..2 * lanes].split_at_mut(lanes);
            let share = (span.rows.len() as f32).recip();
            mean.fill(Lane::default());
            add_rows::<FUSED, WIDE>(mean, states, span.rows.clone().map(|row| (row, share)));
            other.copy_from_slice(&states[span.rows.start * lanes..][..lanes]);
            if !self.architecture.is_first() {
                span.rows.clone().skip(1).for_each(|row| maximum(other, &states[row * lanes..]));
            }
            shared[index * lanes..][..lanes].copy_from_slice(&block.bias);
        }
        accumulate(&block.context, pooled, shared);
        for (index, span) in spans.iter().enumerate() {
            for row in span.rows.clone() {
                hidden[row * lanes..][..lanes].copy_from_slice(&shared[index * lanes..][..lanes]);
            }
        }
        accumulate(&block.own, states, hidden);
        if let Some(ring) = &block.ring {
            neighbours.clear();
            for Span { rows, .. } in spans {
                for row in rows.clone() {
                    let next = if row + 1 == rows.end { rows.start } else { row + 1 };
                    let before = if row == rows.start { rows.end - 1 } else { row - 1 };
                    let from = |lane: usize| states[[next, before][lane % 2] * lanes + lane];
                    neighbours.extend((0..lanes).map(from));
                }
            }
            accumulate(ring, neighbours, hidden);
        }
        match self.architecture {
            Architecture::Deepsets => relu(hidden),
            _ => clamped_square(hidden, CLAMP),
        }
        accumulate(&block.out, hidden, states);
    }
}
