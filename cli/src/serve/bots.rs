//! The opponents on offer. A request can only pick one of them by name.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use anyhow::Context;
use peace_agents::{AgentSpec, SpecError};
use peace_env::Agent;
use serde::Serialize;

use super::error::{ApiError, ApiResult};
use crate::options::usage;

const BUILT_IN: [(&str, Group, &str); 8] = [
    ("beginner", Group::Level, "Still learning"),
    ("casual", Group::Level, "Good, but slips"),
    ("strong", Group::Level, "Rarely errs"),
    ("champion", Group::Level, "Shows no mercy"),
    ("random", Group::Baseline, "Any legal move"),
    ("greedy", Group::Baseline, "Takes the highest card that it can"),
    ("heuristic", Group::Baseline, "Follows rules of thumb"),
    ("mcts", Group::Baseline, "Plays games out in its head"),
];

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Group {
    Level,
    Baseline,
    Custom,
}

/// The value of `--agent`.
#[derive(Clone)]
pub(super) struct NamedSpec {
    name: String,
    spec: AgentSpec,
}

impl FromStr for NamedSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let (name, spec) = match text.split_once('=') {
            Some((name, spec)) if !name.contains(':') => (Some(name.trim().into()), spec),
            _ => (None, text),
        };
        let spec = spec.parse()?;
        Ok(Self { name: name.unwrap_or_else(|| default_name(&spec)), spec })
    }
}

/// Names go on the page and into records, so they hold no command line and no whole path.
fn default_name(spec: &AgentSpec) -> String {
    let text = spec.to_string();
    match text.split([':', ',']).find_map(|option| option.strip_prefix("model=")).map(Path::new) {
        _ if spec.exec_command().is_some() => "custom".into(),
        // `runs/first/best.safetensors` becomes `first/best`.
        Some(path) => {
            let parts = [path.parent().and_then(Path::file_name), path.file_stem()];
            parts.iter().flatten().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
        }
        None => text,
    }
}

#[derive(Serialize)]
struct Bot {
    name: String,
    group: Group,
    about: &'static str,
    #[serde(skip)]
    agent: Arc<dyn Agent>,
}

#[derive(Serialize)]
pub(super) struct Bots(Vec<Bot>);

impl Bots {
    pub(super) fn new(specs: &[NamedSpec], models: &[PathBuf]) -> anyhow::Result<Self> {
        let mut bots = Self(Vec::new());
        for (name, group, about) in BUILT_IN {
            bots.add(&name.parse()?, group, about)?;
        }
        for spec in specs {
            bots.add(spec, Group::Custom, "Your own bot")?;
        }
        for path in models {
            let spec = format!("search:model={}", path.display()).parse().map_err(usage)?;
            bots.add(&spec, Group::Custom, "Your own model")?;
        }
        Ok(bots)
    }

    fn add(&mut self, bot: &NamedSpec, group: Group, about: &'static str) -> anyhow::Result<()> {
        let NamedSpec { name, spec } = bot;
        if name.is_empty() || self.get(name).is_ok() {
            return Err(usage(format!("{spec} needs a name of its own: use --agent NAME=SPEC")));
        }
        let agent = spec.build().with_context(|| format!("cannot offer the bot {name}"))?;
        self.0.push(Bot { name: name.clone(), group, about, agent });
        Ok(())
    }

    pub(super) fn get(&self, name: &str) -> ApiResult<&dyn Agent> {
        let bot = self.0.iter().find(|bot| bot.name == name).ok_or_else(|| {
            ApiError::invalid(format_args!("this server was not started with the bot {name:?}"))
        })?;
        Ok(bot.agent.as_ref())
    }
}
