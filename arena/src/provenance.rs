//! What is behind a result.

use std::collections::BTreeMap;

use peace_env::{Agent, Rules};
use serde::Serialize;

/// The version, rules, seed, agents and models behind a result, so that it can be reproduced.
#[derive(Clone, Debug, Serialize)]
pub struct Provenance {
    version: &'static str,
    rules: Option<Rules>,
    seed: Option<u64>,
    agents: Vec<String>,
    /// The SHA-256 of each model, by the agent or other part that used it.
    models: BTreeMap<String, String>,
}

impl Provenance {
    /// This version, with no agents or models yet.
    pub fn new(rules: Option<Rules>, seed: Option<u64>) -> Self {
        let version = env!("CARGO_PKG_VERSION");
        Self { version, rules, seed, agents: Vec::new(), models: BTreeMap::new() }
    }

    /// Adds `agents` and their models.
    pub fn with_agents<'a>(mut self, agents: impl IntoIterator<Item = &'a dyn Agent>) -> Self {
        for agent in agents {
            self.agents.push(agent.name());
            self.models.extend(agent.model_hash().map(|hash| (agent.name(), hash)));
        }
        self
    }

    /// Adds a model that is no agent's.
    pub fn with_model(mut self, used_by: &str, hash: &str) -> Self {
        self.models.insert(used_by.into(), hash.into());
        self
    }
}
