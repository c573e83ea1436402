//! The output of `--json`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use peace_env::{Agent, Rules};
use serde::Serialize;

/// What is behind a result, so that it can be reproduced.
#[derive(Serialize)]
pub(crate) struct Provenance {
    version: &'static str,
    rules: Option<Rules>,
    seed: Option<u64>,
    agents: Vec<String>,
    /// The SHA-256 of each model, by the agent or other part that used it.
    models: BTreeMap<String, String>,
}

impl Provenance {
    pub(crate) fn new(rules: Option<Rules>, seed: Option<u64>) -> Self {
        let version = env!("CARGO_PKG_VERSION");
        Self { version, rules, seed, agents: Vec::new(), models: BTreeMap::new() }
    }

    pub(crate) fn with_agents<'a>(
        mut self,
        agents: impl IntoIterator<Item = &'a dyn Agent>,
    ) -> Self {
        for agent in agents {
            self.agents.push(agent.name());
            self.models.extend(agent.model_hash().map(|hash| (agent.name(), hash)));
        }
        self
    }

    pub(crate) fn with_model(mut self, used_by: &str, hash: &str) -> Self {
        self.models.insert(used_by.into(), hash.into());
        self
    }
}

/// Prints one object: the keys of `provenance`, then those of `result`, which win a clash.
pub(crate) fn print_json(provenance: &Provenance, result: &impl Serialize) -> anyhow::Result<()> {
    let mut object = serde_json::Map::new();
    for part in [serde_json::to_value(provenance)?, serde_json::to_value(result)?] {
        object.extend(serde_json::from_value::<serde_json::Map<_, _>>(part)?);
    }
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&object)?)?)
}
