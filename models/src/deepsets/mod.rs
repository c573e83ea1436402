//! The architectures `deepsets`, `deepsets2` and `deepsets3`: permutation-equivariant networks
//! over the seats that are in.
//!
//! This is what it takes to run or train them in another framework: their inputs, as
//! [`DenseInputs`] or [`SparseInputs`], and the [`Tensors`] with their formulas.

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
