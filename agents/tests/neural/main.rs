//! Specs, the agents that play with a network, and serving one as a bot.

mod evaluator;
mod finishing;
mod protocol;
mod search;
mod spec;
mod styles;
