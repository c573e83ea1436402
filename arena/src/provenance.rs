//! What is behind a result.

use std::collections::BTreeMap;

use peace_env::{Agent, Rules};
use serde::Serialize;

use crate::report::words::labels;

/// The version, rules, seed, agents and models behind a result, so that it can be reproduced.
#[derive(Clone, Debug, Serialize)]
pub struct Provenance {
    version: &'static str,
    rules: Option<Rules>,
    seed: Option<u64>,
    agents: Vec<String>,
    /// The SHA-256 of each model, by the label of the agent or other part that used it.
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
        let (names, hashes): (Vec<_>, Vec<_>) =
            agents.into_iter().map(|agent| (agent.name(), agent.model_hash())).unzip();
        self.models.extend(labels(&names).zip(hashes).filter_map(|(key, hash)| Some((key, hash?))));
        self.agents.extend(names);
        self
    }

    /// Adds a model that is no agent's.
    pub fn with_model(mut self, used_by: &str, hash: &str) -> Self {
        self.models.insert(used_by.into(), hash.into());
        self
    }
}
