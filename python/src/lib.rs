//! `peace_rl._native`: the engine, the agents and the arena, for the Python package to wrap.
//!
//! Nothing here is public to users. `python/peace_rl/_native.pyi` describes it for mypy.

mod agent;
mod arena;
mod callable;
mod config;
mod env;
mod errors;
mod interruptible;
mod model;
mod position;
mod record;
mod records;
mod render;
mod search;
mod selfplay;
mod serve;
mod state;
mod threads;
mod vector;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::{
        agent::{Agent, Opponents},
        arena::{Schedule, over_seeds},
        config::Config,
        env::{Env, step_each},
        errors::{IllegalActionError, shown},
        model::{Model, network_inputs},
        position::Position,
        record::Record,
        records::{RecordFile, fill_arrays, write_lines},
        search::Search,
        selfplay::SelfPlay,
        serve::serve,
        state::State,
        threads::Threads,
        vector::VecEnv,
    };

    /// Runs the command `peace`, and gives its exit status.
    #[pyo3::pyfunction]
    fn command(py: pyo3::Python, words: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| peace_cli::main(words))
    }

    #[pymodule_export]
    const SELFPLAY_FORMAT: &str = peace_selfplay::REMOTE_FORMAT;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
