//! Peace's policy-and-value network: the model file, and fast inference on a CPU.
//!
//! One [`Model`] plays every table size and house rule, as its weights are shared between seats.
//!
//! ```
//! use peace_env::{Game, Rng, Rules};
//! use peace_models::Model;
//!
//! let game = Game::new(Rules::standard(5)?, Rng::new(1));
//! let chances = Model::shipped().win_chances(game.position());
//! assert_eq!(chances.len(), 5);
//! assert!((chances.iter().sum::<f32>() - 1.0).abs() < 1e-5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod evaluations;
mod features;
mod file;
mod inputs;
mod kernels;
mod model;
mod network;
mod shape;

pub use evaluations::{Evaluations, MoveLogit};
pub use file::ModelError;
pub use model::Model;
pub use shape::Shape;

/// What the trainer needs in order to mirror the network. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::features::{SEAT_FEATURES, TABLE_FEATURES};
    pub use crate::inputs::{Feature, Inputs, MOVE_CLASSES};
    pub use crate::shape::{Tensor, Tensors};
}
