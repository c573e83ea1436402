//! Specs, and the agents that play with a network.

mod search;
mod spec;
