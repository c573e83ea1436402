//! Peace's policy-and-value networks: the [`Evaluator`] trait, the model file, and fast inference
//! on a CPU.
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

pub mod deepsets;
mod error;
mod evaluations;
mod evaluator;
mod file;
mod kernels;
mod model;
mod observations;
mod outcomes;
mod softmax;
mod styles;

pub use deepsets::{Architecture, Shape};
pub use error::ModelError;
pub use evaluations::{BadEvaluation, Evaluations, MoveLogit};
pub use evaluator::{Evaluator, EvaluatorError};
pub use model::Model;
pub use observations::{Answers, ObservationEvaluator};
pub use softmax::softmax;
pub use styles::Styles;
#[doc(hidden)]
pub use styles::{HABITS, for_each_habits};
