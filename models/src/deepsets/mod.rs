//! The architecture `deepsets`: a permutation-equivariant network over the seats that are in.
//!
//! This is what it takes to run or train the same network in another framework: its [`Inputs`], and
//! the [`Tensors`] with their formulas.

mod dense;
mod features;
mod inputs;
mod network;
mod shape;

pub use dense::DenseInputs;
pub use features::{Feature, INPUT_VERSION, SEAT_FEATURES, TABLE_FEATURES};
pub use inputs::{Choice, Inputs, MOVE_CLASSES, Row, Span};
pub(crate) use network::Network;
pub use shape::{Shape, Tensor, Tensors};

/// Its name in a model file.
pub(crate) const ARCHITECTURE: &str = "deepsets";
