//! The architectures `deepsets`, `deepsets2` and `deepsets3`: permutation-equivariant networks
//! over the seats that are in.
//!
//! This is what it takes to run or train them in another framework: their inputs, as
//! [`DenseInputs`] or [`SparseInputs`], and the [`Tensors`] with their formulas.
//!
//! # `deepsets`
//!
//! A sparse layer embeds 227 features of the seat and 116 of the table: the cards showing, the
//! piles, who beats whom, who holds the best ranks in play, who would be forced to move, the house
//! rules, and any move that is under way. Each residual block updates a seat's row from itself, the
//! mean of all rows and the mover's row. The value head is a softmax over the rows, and a move's
//! logit comes from the rows of the mover and its target.
//!
//! # `deepsets2`
//!
//! - Once the main pile is gone, only the order of the ranks in play matters. So it reads canonical
//!   ranks, which close the gaps and merge neighbours that one seat alone holds.
//! - A block reads the maximum over all rows in place of the mover's row, which shows each seat its
//!   strongest rival. Its activation is a clamped and squared ReLU.
//! - The policy head has a small hidden layer, and reads 104 features of the move.
//!
//! These were chosen by supervised learning on a million fixed samples. The value loss of
//! `deepsets` was a KL divergence of 0.0227, which half the data would raise by about 0.0034.
//! Canonical ranks took off 0.0007, max pooling 0.0009, the squared ReLU 0.0005, and a smaller
//! initialisation with a higher learning rate 0.0010.
//!
//! # `deepsets3`
//!
//! - A block also reads the seats before and after its own, because much of the late game turns on
//!   who moves next.
//! - A second value head predicts each seat's place, so that a seat which cannot win still has
//!   something to play for.
//! - A small network turns each seat's [`Styles`](crate::Styles) into a vector that is added to its
//!   row. That happens once a move, so it costs a search nothing.
//!
//! The inputs have versions of their own, apart from the environment's observation. A new version
//! only adds features, and an older model or checkpoint loads with zero weights for them.

mod dense;
mod features;
mod inputs;
mod network;
mod shape;
mod sparse;

pub use dense::DenseInputs;
pub use features::{MOVE_FEATURES, SEAT_FEATURES, TABLE_FEATURES};
pub use inputs::MOVE_CLASSES;
pub(crate) use network::{Network, StyleStates};
pub use shape::{Architecture, CLAMP, PolicyHead, RING_RUN, Shape, Tensor, Tensors};
pub use sparse::{Padding, SparseInputs, SparseMatrix};

pub use crate::styles::STYLE_FEATURES;
