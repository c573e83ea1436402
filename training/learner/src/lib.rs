//! The trainer behind `peace train`. Its interface is the command line, not this library, which
//! may change in any release.

// `println!` panics on a closed pipe.
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod algorithms;
mod args;
mod batch;
mod checkpoint;
mod config;
mod cost;
mod curves;
mod evaluation;
mod folder;
mod growth;
mod learner;
mod loss;
mod metrics;
mod network;
mod optimiser;
mod prefetch;
mod progress;
mod replay;
mod report;
mod run;
mod settings;
mod stand_in;
mod start;
mod state;
mod stop;
mod tensorboard;
mod update;
mod workers;

pub use args::{Args, UsageError};
pub use batch::Batch;
pub use network::{Network, Prediction};
pub use start::train;
