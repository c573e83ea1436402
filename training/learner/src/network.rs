//! The network in tch. It mirrors the one that plays, and a test holds the two together.

use peace_models::Shape;
use peace_models::deepsets::Tensors;
use tch::{Device, Kind, TchError, Tensor};

use crate::batch::{Batch, Padded};

/// A copy of the weights that gradients can flow into.
#[derive(Debug)]
pub struct Network {
    pub(crate) flat: Tensor,
    tensors: Tensors<Tensor>,
}

/// Logarithms of probabilities, with 0 in place of padding.
#[derive(Debug)]
pub struct Prediction {
    /// `[positions, seats]`, by seat number.
    pub win_chances: Tensor,
    /// `[positions that want a policy, classes of move]`
    pub policy: Tensor,
}

impl Network {
    /// `weights` must have the length that `shape` asks for.
    pub fn new(shape: Shape, weights: &[f32], device: Device) -> Result<Self, TchError> {
        Self::of_kind(shape, weights, device, Kind::Float)
    }

    /// The seats' states are numbers of this kind. The answers always have full precision.
    pub(crate) fn of_kind(
        shape: Shape,
        weights: &[f32],
        device: Device,
        kind: Kind,
    ) -> Result<Self, TchError> {
        let flat = Tensor::f_from_slice(weights)?.f_to(device)?.f_set_requires_grad(true)?;
        let lengths: Vec<_> =
            shape.tensors().iter().map(|tensor| tensor.weights() as i64).collect();
        let mut pieces = flat.f_split_with_sizes(&lengths, 0)?.into_iter();
        let tensors = shape.map_tensors(|tensor| {
            let piece = pieces.next().expect("there is a piece for each tensor");
            let piece = piece.view(tensor.size.map(|length| length as i64));
            if tensor.is_head() { piece } else { piece.to_kind(kind) }
        });
        Ok(Self { flat, tensors })
    }

    /// The formulas are those of [`Tensors`].
    pub fn forward(&self, batch: &Batch) -> Result<Prediction, TchError> {
        let Tensors { table, seat, blocks, value, target, mover, class_bias } = &self.tensors;
        let to_rows = |by_position: Tensor| by_position.f_index_select(0, &batch.position_of_row);
        let movers = |states: &Tensor| states.f_index_select(0, &batch.first_row);

        let mut states =
            to_rows(batch.table.f_mm(table)?)?.f_addmm_(&batch.seats, seat)?.f_relu_()?;
        for [own, context, bias, out] in blocks {
            let movers = movers(&states)?;
            let sums = movers.f_zeros_like()?.f_index_add_(0, &batch.position_of_row, &states)?;
            let pooled = Tensor::f_cat(&[sums.f_mul(&batch.row_share)?, movers], 1)?;
            let hidden =
                to_rows(bias.f_addmm(&pooled, context)?)?.f_addmm_(&states, own)?.f_relu_()?;
            states = states.f_addmm(&hidden, out)?;
        }

        let states = states.f_to_kind(Kind::Float)?;
        let values = states.f_mm(&value.f_tr()?)?.f_take(&batch.rows_by_seat.places)?;
        let by_target = states.f_mm(&target.f_tr()?)?.f_take(&batch.moves_by_target.places)?;
        let by_mover = class_bias.f_addmm(&movers(&states)?, &mover.f_tr()?)?;
        let logits = by_target.f_add(&by_mover.f_take(&batch.moves_by_mover)?)?;
        Ok(Prediction {
            win_chances: log_softmax(&values, &batch.rows_by_seat)?,
            policy: log_softmax(&logits, &batch.moves_by_target)?,
        })
    }
}

/// Padding gets no probability, and then a logarithm of 0 so that no product with it is NaN.
fn log_softmax(logits: &Tensor, Padded { is_padding, .. }: &Padded) -> Result<Tensor, TchError> {
    let masked = logits.f_masked_fill(is_padding, f64::NEG_INFINITY)?;
    masked.f_log_softmax(1, Kind::Float)?.f_masked_fill(is_padding, 0.0)
}
