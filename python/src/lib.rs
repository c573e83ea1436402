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
mod position;
mod render;
mod selfplay;
mod serve;
mod state;
mod threads;
mod vector;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::{
        agent::Agent,
        arena::Schedule,
        config::Config,
        env::{Env, step_each},
        errors::{IllegalActionError, shown},
        position::Position,
        selfplay::SelfPlay,
        serve::serve,
        state::State,
        threads::Threads,
        vector::VecEnv,
    };

    #[pymodule_export]
    const SELFPLAY_FORMAT: &str = peace_selfplay::REMOTE_FORMAT;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
