//! Agents that play Peace: baselines, tree search, neural agents and outside bots.
