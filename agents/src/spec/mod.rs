//! Agents by name, such as `mcts:sims=1000`.

mod error;
mod options;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use peace_env::{Agent, AgentError};
use peace_models::Model;
use serde::{Deserialize, Serialize};

use crate::bot::ExecBot;
use crate::heuristic::HeuristicWithTips;
use crate::levels::{Level, LevelAgent};
use crate::named::Named;
use crate::{Budget, Greedy, Heuristic, Mcts, Policy, Random, Search};
pub use error::SpecError;
use options::{Options, advice, quoted};

const NAMES: [&str; 11] = [
    "random",
    "greedy",
    "heuristic",
    "mcts",
    "policy",
    "search",
    "beginner",
    "casual",
    "strong",
    "champion",
    "exec",
];
const MAX_LENGTH: usize = 8192;
const DEFAULT_MCTS: Budget = Budget::Sims(1000);
const DEFAULT_SEARCH: Budget = Budget::Sims(256);

/// An agent's name and options, spelt the same on the command line, in configurations and in code.
///
/// `Display` gives the full spec, with the default budget written out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct AgentSpec(Kind);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Random,
    Greedy,
    Heuristic,
    HeuristicWithTips,
    Mcts(Budget),
    Policy(Network),
    Search(Network, Budget),
    Level(Level, Network),
    Exec(String),
}

/// The options of an agent that plays with any model.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Network {
    /// Without one, it is the shipped model.
    file: Option<String>,
    adapts: bool,
}

impl Network {
    fn read(options: &Options) -> Result<Self, SpecError> {
        let file = options.get("model").map(String::from);
        Ok(Self { file, adapts: options.flag("adapt")?.unwrap_or(true) })
    }

    fn spec(&self, name: &str, budget: Option<Budget>) -> String {
        let options = [
            self.file.as_ref().map(|file| format!("model={}", quoted(file))),
            budget.map(|budget| budget.to_string()),
            (!self.adapts).then(|| "adapt=false".into()),
        ];
        let options: Vec<_> = options.into_iter().flatten().collect();
        if options.is_empty() { name.into() } else { format!("{name}:{}", options.join(",")) }
    }
}

impl AgentSpec {
    /// Makes the agent, which loads its model or starts its program.
    pub fn build(&self) -> Result<Arc<dyn Agent>, SpecError> {
        self.build_from(None)
    }

    /// Makes a `policy`, `search` or level that plays with `model`, whatever file the spec names.
    pub fn build_with_model(&self, model: Arc<Model>) -> Result<Arc<dyn Agent>, SpecError> {
        match self.network() {
            Some(_) => self.build_from(Some(model)),
            None => Err(SpecError::Invalid(format!(
                "{self} takes no model; policy, search and the levels do"
            ))),
        }
    }

    /// Like [`AgentSpec::build`], as if `model` were the shipped model.
    pub fn build_with_shipped(&self, model: Arc<Model>) -> Result<Arc<dyn Agent>, SpecError> {
        self.build_from(self.model_file().is_none().then_some(model))
    }

    fn build_from(&self, given: Option<Arc<Model>>) -> Result<Arc<dyn Agent>, SpecError> {
        let failed = |cause: AgentError| SpecError::Start { spec: self.to_string(), cause };
        let model = |file: &Option<String>| match (given, file) {
            (Some(model), _) => Ok(model),
            (_, Some(file)) => {
                Model::load(file).map(Arc::new).map_err(|cause| failed(cause.into()))
            }
            _ => Ok(Model::shipped()),
        };
        Ok(match &self.0 {
            Kind::Random => Arc::new(Random),
            Kind::Greedy => Arc::new(Greedy),
            Kind::Heuristic => Arc::new(Heuristic),
            Kind::HeuristicWithTips => Arc::new(HeuristicWithTips),
            Kind::Mcts(budget) => Arc::new(Mcts::new(*budget)),
            Kind::Policy(Network { file, adapts }) => {
                let policy = Policy::new(model(file)?);
                Arc::new(Named(self.to_string(), policy.with_adaptation(*adapts)))
            }
            Kind::Search(Network { file, adapts }, budget) => {
                let search = Search::new(model(file)?, *budget);
                Arc::new(Named(self.to_string(), search.with_adaptation(*adapts)))
            }
            Kind::Level(level, Network { file, adapts }) => {
                let agent = LevelAgent { level: *level, model: model(file)?, adapts: *adapts };
                Arc::new(Named(self.to_string(), agent))
            }
            Kind::Exec(command) => {
                Arc::new(ExecBot::start(command).map_err(|cause| failed(cause.into()))?)
            }
        })
    }

    fn network(&self) -> Option<&Network> {
        match &self.0 {
            Kind::Policy(it) | Kind::Search(it, _) | Kind::Level(_, it) => Some(it),
            _ => None,
        }
    }

    /// The model file that a `policy`, `search` or level names.
    pub fn model_file(&self) -> Option<&str> {
        self.network()?.file.as_deref()
    }

    /// The same spec with another model file, or with `None` the shipped model.
    ///
    /// Its text names any path, in quotes if need be. A spec that takes no model stays as it is.
    pub fn with_model_file(mut self, path: Option<&str>) -> Self {
        if let Kind::Policy(it) | Kind::Search(it, _) | Kind::Level(_, it) = &mut self.0 {
            it.file = path.map(String::from);
        }
        self
    }

    /// The command of an `exec:` spec.
    pub fn exec_command(&self) -> Option<&str> {
        match &self.0 {
            Kind::Exec(command) => Some(command),
            _ => None,
        }
    }
}

impl FromStr for AgentSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        if text.len() > MAX_LENGTH {
            return Err(SpecError::Invalid(format!("a spec has at most {MAX_LENGTH} bytes")));
        }
        let (name, rest) = text.split_once(':').unwrap_or((text, ""));
        let name = name.trim().to_lowercase();
        let options = |known| Options::parse(&name, rest, known);
        Ok(Self(match name.as_str() {
            "random" => options(&["v"])?.version_one(Kind::Random)?,
            "greedy" => options(&["v"])?.version_one(Kind::Greedy)?,
            "heuristic" => match options(&["v"])? {
                options if options.get("v") == Some("2") => Kind::HeuristicWithTips,
                options => options.version_one(Kind::Heuristic)?,
            },
            "mcts" => {
                let options = options(&["sims", "ms", "v"])?;
                options.version_one(Kind::Mcts(options.budget(DEFAULT_MCTS)?))?
            }
            "policy" => Kind::Policy(Network::read(&options(&["model", "adapt"])?)?),
            "search" => {
                let options = options(&["model", "sims", "ms", "adapt"])?;
                Kind::Search(Network::read(&options)?, options.budget(DEFAULT_SEARCH)?)
            }
            "beginner" => Kind::Level(Level::Beginner, Network::read(&options(&["model"])?)?),
            "casual" => Kind::Level(Level::Casual, Network::read(&options(&["model"])?)?),
            "strong" => Kind::Level(Level::Strong, Network::read(&options(&["model", "adapt"])?)?),
            "champion" => {
                Kind::Level(Level::Champion, Network::read(&options(&["model", "adapt"])?)?)
            }
            "exec" => Kind::Exec(command(rest)?),
            _ if name.ends_with(".safetensors") => {
                let advice = format!(
                    "a model plays as policy:model={0} or search:model={0}",
                    quoted(text.trim())
                );
                return Err(SpecError::UnknownAgent { name: text.trim().into(), advice });
            }
            _ => return Err(SpecError::UnknownAgent { advice: advice(&name, &NAMES), name }),
        }))
    }
}

impl fmt::Display for AgentSpec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&match &self.0 {
            Kind::Random => "random".into(),
            Kind::Greedy => "greedy".into(),
            Kind::Heuristic => "heuristic".into(),
            Kind::HeuristicWithTips => HeuristicWithTips.name(),
            Kind::Mcts(budget) => format!("mcts:{budget}"),
            Kind::Policy(network) => network.spec("policy", None),
            Kind::Search(network, budget) => network.spec("search", Some(*budget)),
            Kind::Level(level, network) => network.spec(&level.name(), None),
            Kind::Exec(command) => format!("exec:{command}"),
        })
    }
}

impl TryFrom<String> for AgentSpec {
    type Error = SpecError;

    fn try_from(text: String) -> Result<Self, SpecError> {
        text.parse()
    }
}

impl From<AgentSpec> for String {
    fn from(spec: AgentSpec) -> Self {
        spec.to_string()
    }
}

fn command(text: &str) -> Result<String, SpecError> {
    match peace_host::split_command(text) {
        // A space at its end may be escaped, and then belongs to the last word.
        Some(words) if !words.is_empty() => {
            Ok(if peace_host::split_command(text.trim()) == Some(words) {
                text.trim()
            } else {
                text
            }
            .into())
        }
        Some(_) => Err(SpecError::Invalid("exec needs a command, as in exec:./my-bot".into())),
        None => Err(SpecError::Invalid("the command after exec: has an unclosed quote".into())),
    }
}
