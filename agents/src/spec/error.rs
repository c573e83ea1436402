//! Why a spec gives no agent.

use peace_env::AgentError;

/// Why a spec gives no agent.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages document the variants")]
pub enum SpecError {
    #[error("there is no agent {name:?}; {advice}")]
    UnknownAgent { name: String, advice: String },
    #[error("{agent} has no option {option:?}; {advice}")]
    UnknownOption { agent: String, option: String, advice: String },
    #[error("{0}")]
    Invalid(String),
    #[error("{spec} cannot start: {cause}")]
    Start { spec: String, cause: AgentError },
}
