//! The layers that make the seats' states.
//!
//! Their backward pass is written out, because tch cannot teach autograd that the gradient of a
//! sparse product is the product with its transpose. A test holds it to autograd's.

use peace_models::Architecture;
use peace_models::deepsets::{CLAMP, RING_RUN, Tensors};
use tch::{TchError, Tensor};

use crate::batch::{Batch, Matrices};

/// What the backward pass needs of the forward pass.
pub(super) struct Activations {
    /// The seats' states before each block, and after the last.
    states: Vec<Tensor>,
    blocks: Vec<Block>,
    /// The styles' features and hidden layer, if the batch has any.
    styles: Option<[Tensor; 2]>,
    /// From [`Batch::ring`], if the blocks read the neighbours.
    ring: Option<[Tensor; 2]>,
}

struct Block {
    /// The two halves of the context.
    pooled: [Tensor; 2],
    /// The row that each number of the second half came from.
    sources: Tensor,
    neighbours: Option<Tensor>,
    /// The hidden layer before it is squared, if it is.
    clamped: Option<Tensor>,
    hidden: Tensor,
}

fn halves(context: &Tensor) -> Result<[Tensor; 2], TchError> {
    let width = context.size2()?.0 / 2;
    Ok([context.f_narrow(0, 0, width)?, context.f_narrow(0, width, width)?])
}

fn permuted(states: &Tensor, order: &Tensor) -> Result<Tensor, TchError> {
    states.f_view([-1, RING_RUN as i64])?.f_index_select(0, order)?.f_view_as(states)
}

pub(super) fn forward(
    architecture: Architecture,
    weights: &Tensors<Tensor>,
    batch: &Batch,
) -> Result<Activations, TchError> {
    let (inputs, is_first) = (&batch.matrices, architecture == Architecture::Deepsets);
    let table = inputs.spread.times(&inputs.table.times(&weights.table)?)?;
    let (mut embedded, mut styles) = (inputs.seats.times(&weights.seat)?.f_add_(&table)?, None);
    if let Some(([first, second], features)) = weights.style.as_ref().zip(batch.styles.as_ref()) {
        let features = features.f_to_kind(first.kind())?;
        let hidden = features.f_mm(first)?.f_relu_()?;
        embedded = embedded.f_addmm_(&hidden, second)?;
        styles = Some([features, hidden]);
    }
    let (mut states, mut blocks) = (vec![embedded.f_relu_()?], Vec::new());
    let runs = weights.seat.size2()?.1 as usize / RING_RUN;
    let ring = (!weights.rings.is_empty()).then(|| batch.ring(runs)).transpose()?;
    for (index, [own, context, bias, out]) in weights.blocks.iter().enumerate() {
        let (before, [of_mean, of_other]) = (&states[index], halves(context)?);
        let mean = inputs.means.times(before)?;
        let (other, sources) = if is_first {
            let movers = before.f_index_select(0, &batch.movers)?;
            (movers, batch.movers.f_unsqueeze(1)?.f_expand_as(&mean)?)
        } else {
            inputs.means.maxima(before)?
        };
        let shared = bias.f_addmm(&mean, &of_mean)?.f_addmm_(&other, &of_other)?;
        let mut sums = inputs.spread.times(&shared)?.f_addmm_(before, own)?;
        let neighbours = ring.as_ref().map(|[order, _]| permuted(before, order)).transpose()?;
        if let Some(neighbours) = &neighbours {
            sums = sums.f_addmm_(neighbours, &weights.rings[index])?;
        }
        let (hidden, clamped) = if is_first {
            (sums.f_relu_()?, None)
        } else {
            let clamped = sums.f_clamp_(0.0, f64::from(CLAMP))?;
            (clamped.f_mul(&clamped)?, Some(clamped))
        };
        states.push(before.f_addmm(&hidden, out)?);
        blocks.push(Block { pooled: [mean, other], sources, neighbours, clamped, hidden });
    }
    Ok(Activations { states, blocks, styles, ring })
}

impl Block {
    /// From the gradient of the hidden layer to that of the sums before its activation function.
    fn d_sums(&self, mut d_hidden: Tensor) -> Result<Tensor, TchError> {
        let Some(clamped) = &self.clamped else {
            return self.hidden.f_threshold_backward(&d_hidden, 0);
        };
        let d_clamped = d_hidden.f_mul_(clamped)?.f_mul_scalar_(2.0)?;
        clamped.f_hardtanh_backward(&d_clamped, 0.0, f64::from(CLAMP))
    }
}

impl Activations {
    pub(super) fn states(&self) -> &Tensor {
        self.states.last().expect("there are the first states")
    }

    /// From the gradient of the last states to those of these layers' weights, in their order.
    pub(super) fn backward(
        self,
        weights: &Tensors<Tensor>,
        transposes: &Matrices,
        mut d_states: Tensor,
    ) -> Result<Vec<Tensor>, TchError> {
        let (mut gradients, mut of_rings) = (Vec::new(), Vec::new());
        for (index, [own, context, _, out]) in weights.blocks.iter().enumerate().rev() {
            let (before, block) = (&self.states[index], &self.blocks[index]);
            let d_sums = block.d_sums(d_states.f_mm(&out.f_tr()?)?)?;
            let d_shared = transposes.spread.times(&d_sums)?;
            gradients.extend([
                block.hidden.f_tr()?.f_mm(&d_states)?,
                d_shared.f_sum_dim_intlist(0, true, None)?,
                block.pooled[1].f_tr()?.f_mm(&d_shared)?,
                block.pooled[0].f_tr()?.f_mm(&d_shared)?,
                before.f_tr()?.f_mm(&d_sums)?,
            ]);
            let [d_mean, d_other] = halves(context)?.map(|half| d_shared.f_mm(&half.f_tr()?));
            d_states = transposes
                .means
                .times(&d_mean?)?
                .f_scatter_add_(0, &block.sources, &d_other?)?
                .f_add_(&d_states)?
                .f_addmm_(&d_sums, &own.f_tr()?)?;
            if let Some((neighbours, [_, back])) = block.neighbours.as_ref().zip(self.ring.as_ref())
            {
                of_rings.push(neighbours.f_tr()?.f_mm(&d_sums)?);
                let d_neighbours = d_sums.f_mm(&weights.rings[index].f_tr()?)?;
                d_states = d_states.f_add_(&permuted(&d_neighbours, back)?)?;
            }
        }
        let d_embedded = self.states[0].f_threshold_backward(&d_states, 0)?;
        match (&weights.style, &self.styles) {
            (Some([_, second]), Some([features, hidden])) => {
                let d_hidden =
                    hidden.f_threshold_backward(&d_embedded.f_mm(&second.f_tr()?)?, 0)?;
                gradients.push(hidden.f_tr()?.f_mm(&d_embedded)?);
                gradients.push(features.f_tr()?.f_mm(&d_hidden)?);
            }
            (Some([first, second]), None) => {
                gradients.extend([second.f_zeros_like()?, first.f_zeros_like()?]);
            }
            (None, _) => {}
        }
        gradients.push(transposes.seats.times(&d_embedded)?);
        gradients.push(transposes.table.times(&transposes.spread.times(&d_embedded)?)?);
        gradients.reverse();
        gradients.extend(of_rings.into_iter().rev());
        Ok(gradients)
    }
}
