//! Playing on other machines, which share no files with this one.

use std::io::Write;
use std::sync::Arc;

use peace_agents::AgentSpec;
use peace_env::{Agent, AgentError};
use peace_models::Model;
use serde::{Deserialize, Serialize};

/// An agent's spec together with the contents of its model file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackedAgent {
    /// Without the option `model`.
    pub spec: String,
    /// What that option's file holds.
    pub model: Option<Vec<u8>>,
}

impl PackedAgent {
    /// Reads the model file that `spec` names, if it names one.
    pub fn new(spec: &AgentSpec) -> Result<Self, AgentError> {
        let full = spec.to_string();
        let (name, options) = full.split_once(':').unwrap_or((&full, ""));
        let Some(rest) = options.strip_prefix("model=").filter(|_| spec.exec_command().is_none())
        else {
            return Ok(Self { spec: full, model: None });
        };
        let (file, others) = rest.split_once(',').unwrap_or((rest, ""));
        let model = Some(Model::load(file)?.as_bytes().to_vec());
        Ok(Self { spec: format!("{name}:{others}"), model })
    }

    /// The policy of `model`, without search.
    pub fn policy(model: &Model) -> Self {
        Self { spec: "policy:".into(), model: Some(model.as_bytes().to_vec()) }
    }

    /// Makes the agent. It plays as the original does, but may have another name.
    pub fn unpack(&self) -> Result<Arc<dyn Agent>, AgentError> {
        let Some(model) = &self.model else { return Ok(self.spec.parse::<AgentSpec>()?.build()?) };
        // Going through a file keeps one place that turns specs into agents.
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(model)?;
        let spec = format!("{},model={}", self.spec, file.path().display());
        Ok(spec.parse::<AgentSpec>()?.build()?)
    }
}
